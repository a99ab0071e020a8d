package connect

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/kube"
)

// rewatchInterval is the pause before a watch that was refused is tried again.
const rewatchInterval = 2 * time.Second

// watchNamespace returns a channel that is ready whenever the namespace may have changed.
func watchNamespace(ctx context.Context, opts Options) (<-chan struct{}, error) {
	c, err := kube.NewClient(opts.Config)
	if err != nil {
		return nil, err
	}
	return kube.Changes(ctx, c, opts.Namespace, rewatchInterval, &v1beta1.ServiceBindingList{}, &corev1.ServiceList{}, &networkingv1.IngressList{}), nil
}
