package operator

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
)

// RemoveStarters deletes the starter templates that no user has changed. It is for whoever
// uninstalls the operator, which may be gone before it has seen its TemplateBroker go.
func RemoveStarters(ctx context.Context, c client.Client) error {
	return (&reconciler{live: c}).removeStarters(ctx, &v1alpha1.TemplateBroker{})
}
