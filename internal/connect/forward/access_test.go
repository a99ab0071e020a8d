package forward

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestAUserWhoMayNotForwardIsToldWhichRightIsMissing(t *testing.T) {
	mux, attempts := http.NewServeMux(), make(chan struct{}, 1000)
	mux.HandleFunc(portForwardPath, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			attempts <- struct{}{}
		}
		w.WriteHeader(http.StatusForbidden)
	})
	mux.HandleFunc("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(authorizationv1.SelfSubjectAccessReview{})
	})
	f := forwarderWith(t, mux, webPod("web-0", 8080, corev1.ConditionTrue, nil))

	_, dialErr := f.dial(t.Context(), web)
	for _, err := range []error{f.CheckAccess(t.Context(), web), dialErr} {
		if !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), "create pods/portforward in namespace shop") {
			t.Errorf("got %v", err)
		}
	}
	if len(attempts) != 1 {
		t.Errorf("a refused connection was tried %d times", len(attempts))
	}
}
