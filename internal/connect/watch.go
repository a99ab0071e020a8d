package connect

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/kube"
)

// rewatchInterval is the pause before a watch that ended, or was refused, is tried again.
const rewatchInterval = 2 * time.Second

// watchNamespace returns a channel that is ready whenever a new survey might differ from the last.
func watchNamespace(ctx context.Context, opts Options) (<-chan struct{}, error) {
	c, err := kube.NewClient(opts.Config)
	if err != nil {
		return nil, err
	}
	changed := make(chan struct{}, 1)
	for _, list := range []client.ObjectList{&v1beta1.ServiceBindingList{}, &corev1.ServiceList{}, &networkingv1.IngressList{}} {
		// A new watch starts with an event for each object, so nothing is missed between two.
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			watch, err := c.Watch(ctx, list, client.InNamespace(opts.Namespace))
			if err != nil {
				return
			}
			defer watch.Stop()
			for range watch.ResultChan() {
				select {
				case changed <- struct{}{}:
				default:
				}
			}
		}, rewatchInterval)
	}
	return changed, nil
}
