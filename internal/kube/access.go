package kube

import (
	"context"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// User is someone whom the cluster has authenticated.
type User struct {
	Username, UID string
	Groups        []string
	Extra         map[string][]string
}

// Allowed asks the cluster whether user may do something now.
func Allowed(ctx context.Context, c client.Writer, user User, to authorizationv1.ResourceAttributes) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:               user.Username,
		UID:                user.UID,
		Groups:             user.Groups,
		Extra:              map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &to,
	}}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = values
	}
	if err := c.Create(ctx, review); err != nil {
		return false, fmt.Errorf("review the access of %s: %w", user.Username, err)
	}
	return review.Status.Allowed, nil
}
