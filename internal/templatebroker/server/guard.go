package server

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/templatebroker/config"
)

const (
	// admissionTTL is how long a caller whose token or right was revoked may still get in.
	admissionTTL  = 10 * time.Second
	maxAdmissions = 256
)

// guard has the API server authenticate and authorize each caller.
type guard struct {
	reviews  client.Writer
	admitted *cache.LRUExpireCache
}

func newGuard(reviews client.Writer) *guard {
	return &guard{reviews, cache.NewLRUExpireCache(maxAdmissions)}
}

// admit refuses a caller whom RBAC does not allow the request's method on the broker's path.
func (g *guard) admit(ctx context.Context, r *http.Request) error {
	token := tokenOf(r)
	if token == "" {
		return &refusal{status: http.StatusUnauthorized, text: "the broker needs a token of the cluster's"}
	}
	verb := strings.ToLower(r.Method)
	key := sha256.Sum256([]byte(verb + " " + token))
	if _, ok := g.admitted.Get(key); ok {
		return nil
	}

	who := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
	if err := g.reviews.Create(ctx, who); err != nil {
		return fmt.Errorf("authenticate the caller: %w", err)
	}
	if !who.Status.Authenticated {
		return &refusal{status: http.StatusUnauthorized, text: "the cluster does not accept the token"}
	}
	user := who.Status.User
	may := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:                  user.Username,
		UID:                   user.UID,
		Groups:                user.Groups,
		Extra:                 map[string]authorizationv1.ExtraValue{},
		NonResourceAttributes: &authorizationv1.NonResourceAttributes{Verb: verb, Path: config.BasePath + "/v2"},
	}}
	for name, values := range user.Extra {
		may.Spec.Extra[name] = authorizationv1.ExtraValue(values)
	}
	if err := g.reviews.Create(ctx, may); err != nil {
		return fmt.Errorf("authorize the caller: %w", err)
	}
	if !may.Status.Allowed {
		return &refusal{status: http.StatusForbidden, text: fmt.Sprintf("%s may not %s %s/*", user.Username, verb, config.BasePath)}
	}
	g.admitted.Add(key, struct{}{}, admissionTTL)
	return nil
}

// tokenOf also takes a token as the password of basic authentication, which is
// all that some platforms can send.
func tokenOf(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}
