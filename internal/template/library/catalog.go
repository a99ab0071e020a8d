package library

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	tsbupv1alpha1 "github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/failure"
)

const (
	catalogTimeout  = 2 * time.Minute
	catalogInterval = 50 * time.Millisecond
)

// awaitCatalog returns once the catalog has fetched the broker's classes: after
// this call began, if changed is set. The operator asks for a fetch too, but only
// a request of our own is known to come after our writes.
func awaitCatalog(ctx context.Context, c client.Client, changed bool) error {
	var broker v1beta1.ClusterServiceBroker
	key := client.ObjectKey{Name: tsbupv1alpha1.TemplateBrokerName}
	err := retry.RetryOnConflict(wait.Backoff{Steps: 20, Duration: 10 * time.Millisecond, Jitter: 1}, func() error {
		if err := c.Get(ctx, key, &broker); err != nil || !changed {
			return err
		}
		broker.Spec.RelistRequests++
		return c.Update(ctx, &broker)
	})
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) || apierrors.IsForbidden(err) {
		return nil // The broker is not registered, or the user must leave this to the operator.
	}

	wanted := broker.Generation
	if err == nil {
		err = wait.PollUntilContextTimeout(ctx, catalogInterval, catalogTimeout, true, func(ctx context.Context) (bool, error) {
			err := c.Get(ctx, key, &broker)
			return broker.Status.ReconciledGeneration >= wanted, err
		})
	}
	if err != nil {
		return failure.Hint(fmt.Errorf("wait for the catalog to list the templates: %w", err), "see why with: tsbup describe broker %s", key.Name)
	}
	return nil
}
