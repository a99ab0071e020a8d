package operator

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
)

// DeployServer does the operator's first piece of work. It is for whoever installs
// the operator, so that the broker's pod can start beside the operator's and not after it.
func (o *Options) DeployServer(ctx context.Context, c client.Client, broker *v1alpha1.TemplateBroker) error {
	_, err := (&reconciler{Options: *o, live: c}).ensureServer(ctx, broker)
	return err
}

// RemoveStarters deletes the starter templates that no user has changed. It is for whoever
// uninstalls the operator, which may be gone before it has seen its TemplateBroker go.
func RemoveStarters(ctx context.Context, c client.Client) error {
	return (&reconciler{live: c}).removeStarters(ctx, &v1alpha1.TemplateBroker{})
}
