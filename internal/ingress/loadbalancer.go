package ingress

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Unclaimed reports whether a Service is a load balancer that names no class and has no address yet.
func Unclaimed(service *corev1.Service) bool {
	return isClassless(service) && len(service.Status.LoadBalancer.Ingress) == 0
}

// Claimed reports whether a Service is a load balancer whose address is this machine.
func Claimed(service *corev1.Service) bool {
	addresses := service.Status.LoadBalancer.Ingress
	return isClassless(service) && len(addresses) == 1 && addresses[0].Hostname == Domain
}

func isClassless(service *corev1.Service) bool {
	return service.Spec.Type == corev1.ServiceTypeLoadBalancer && service.Spec.LoadBalancerClass == nil && service.DeletionTimestamp == nil
}

// loadBalancerReconciler gives an address to each load balancer that lacks one.
type loadBalancerReconciler struct{ client client.Client }

func (r loadBalancerReconciler) Reconcile(ctx context.Context, service *corev1.Service) (reconcile.Result, error) {
	if !Unclaimed(service) {
		return reconcile.Result{}, nil
	}
	// With 127.0.0.1 in place of the name, kube-proxy would take over those ports of each node's own loopback.
	service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: Domain}}
	return reconcile.Result{}, client.IgnoreNotFound(r.client.Status().Update(ctx, service))
}
