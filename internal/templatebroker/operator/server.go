package operator

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/templatebroker/config"
)

// annotationRestartedAt is how `kubectl rollout restart` asks for new pods.
const annotationRestartedAt = "kubectl.kubernetes.io/restartedAt"

func (r *reconciler) ensureServer(ctx context.Context, broker *v1alpha1.TemplateBroker) (state, error) {
	text := config.Config{TemplateNamespaces: broker.Spec.TemplateNamespaces}.Encode()
	configMap := &corev1.ConfigMap{ObjectMeta: r.named(name)}
	if err := r.put(ctx, broker, configMap, func() { configMap.Data = map[string]string{configFile: text} }); err != nil {
		return state{}, fmt.Errorf("write the ConfigMap: %w", err)
	}

	// The API server keeps the addresses that it gave out when an update leaves them empty.
	service := &corev1.Service{ObjectMeta: r.named(name)}
	if err := r.put(ctx, broker, service, func() {
		service.Spec = corev1.ServiceSpec{
			Selector: selectorLabels(),
			Ports:    []corev1.ServicePort{{Name: portName, Port: 443, TargetPort: intstr.FromString(portName)}},
		}
	}); err != nil {
		return state{}, fmt.Errorf("write the Service: %w", err)
	}

	daemonSet, err := r.putDaemonSet(ctx, broker, r.daemonSetSpec(broker.Spec, text))
	if err != nil {
		return state{}, fmt.Errorf("write the DaemonSet: %w", err)
	}
	return serving(daemonSet), nil
}

func (r *reconciler) putDaemonSet(ctx context.Context, broker *v1alpha1.TemplateBroker, spec appsv1.DaemonSetSpec) (*appsv1.DaemonSet, error) {
	daemonSet := &appsv1.DaemonSet{ObjectMeta: r.named(name)}
	var otherSelector bool
	err := r.put(ctx, broker, daemonSet, func() {
		otherSelector = daemonSet.Spec.Selector != nil && !equality.Semantic.DeepEqual(daemonSet.Spec.Selector, spec.Selector)
		if at, ok := daemonSet.Spec.Template.Annotations[annotationRestartedAt]; ok {
			metav1.SetMetaDataAnnotation(&spec.Template.ObjectMeta, annotationRestartedAt, at)
		}
		daemonSet.Spec = spec
	})
	if otherSelector {
		// A selector cannot be updated. The deletion's event brings the new DaemonSet.
		return &appsv1.DaemonSet{}, r.deleteAsSeen(ctx, daemonSet)
	}
	return daemonSet, err
}

// serving needs every pod to be current, or a relist might reach an old one,
// but only one to be ready, so that a slow node does not hold up the cluster.
func serving(daemonSet *appsv1.DaemonSet) state {
	status := daemonSet.Status
	switch {
	case status.ObservedGeneration == 0 || status.ObservedGeneration < daemonSet.Generation:
		return state{false, "RollingOut", "the broker's DaemonSet has not been acted on yet"}
	case status.DesiredNumberScheduled == 0:
		return state{false, "NoNode", "no node matches the broker's nodeSelector"}
	case status.UpdatedNumberScheduled < status.DesiredNumberScheduled:
		return state{false, "RollingOut", fmt.Sprintf("%d of %d broker pods are up to date", status.UpdatedNumberScheduled, status.DesiredNumberScheduled)}
	}
	message := fmt.Sprintf("%d of %d broker pods are ready", status.NumberReady, status.DesiredNumberScheduled)
	if status.NumberReady == 0 {
		return state{false, "NoReadyPod", message}
	}
	return state{true, "Serving", message}
}

func (r *reconciler) removeServer(ctx context.Context, _ *v1alpha1.TemplateBroker) error {
	return r.drop(ctx,
		&appsv1.DaemonSet{ObjectMeta: r.named(name)},
		&corev1.Service{ObjectMeta: r.named(name)},
		&corev1.ConfigMap{ObjectMeta: r.named(name)},
	)
}
