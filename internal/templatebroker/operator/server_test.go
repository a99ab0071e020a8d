//go:build integration

package operator_test

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

func TestThereIsOneTemplateBrokerAndEveryFieldHasADefault(t *testing.T) {
	spec := get[v1alpha1.TemplateBroker](t, "", name).Spec
	if len(spec.Components) != 3 || !slices.Equal(spec.TemplateNamespaces, []string{"templates", "openshift"}) {
		t.Errorf("got the defaults %+v", spec)
	}
	if err := env.Client.Create(t.Context(), &v1alpha1.TemplateBroker{ObjectMeta: metav1.ObjectMeta{Name: "second"}}); !apierrors.IsInvalid(err) {
		t.Errorf("a second TemplateBroker got %v", err)
	}
}

func TestTheBrokersPodsMeetTheRestrictedSecurityStandard(t *testing.T) {
	namespace := env.Namespace(t)
	edit(t, "", namespace, func(n *corev1.Namespace) { n.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
	must(t, env.Client.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}))
	spec := get[appsv1.DaemonSet](t, name, name).Spec.Template.Spec
	must(t, env.Client.Create(t.Context(), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: spec}))
	if !*spec.Containers[0].SecurityContext.ReadOnlyRootFilesystem {
		t.Error("the root is writable")
	}
}

func TestDeletedObjectsAreMadeAgain(t *testing.T) {
	comesBack[appsv1.DaemonSet](t, name, name)
	comesBack[corev1.Service](t, name, name)
	comesBack[corev1.ConfigMap](t, name, name)
	comesBack[corev1.Secret](t, name, name+"-client")
	comesBack[v1beta1.ClusterServiceBroker](t, "", name)
	testenv.Eventually(t, ready)
}

func comesBack[T any, P pointer[T]](t *testing.T, namespace, name string) {
	t.Helper()
	old := get[T, P](t, namespace, name)
	must(t, env.Client.Delete(t.Context(), old))
	await(t, namespace, name, func(obj P) bool { return obj.GetUID() != old.GetUID() })
}

func TestEditsAreUndoneButARestartIsNot(t *testing.T) {
	const restartedAt = "kubectl.kubernetes.io/restartedAt"
	edit(t, name, name, func(d *appsv1.DaemonSet) {
		d.Spec.Template.Annotations[restartedAt] = "now"
		d.Spec.Template.Spec.NodeSelector = map[string]string{"no": "node"}
		d.Spec.Template.Spec.Containers[0].Image = "other"
	})
	await(t, name, name, func(d *appsv1.DaemonSet) bool {
		pod := d.Spec.Template
		return pod.Annotations[restartedAt] == "now" && pod.Spec.NodeSelector == nil && pod.Spec.Containers[0].Image == "tsbup:test"
	})

	address := get[corev1.Service](t, name, name).Spec.ClusterIP
	edit(t, name, name, func(s *corev1.Service) { s.Spec.Type = corev1.ServiceTypeNodePort })
	await(t, name, name, func(s *corev1.Service) bool {
		return s.Spec.Type == corev1.ServiceTypeClusterIP && s.Spec.ClusterIP == address
	})
	testenv.Eventually(t, ready)
}

func TestTheBrokerFollowsTheSpecAndIsNotReadyUntilItHas(t *testing.T) {
	before := get[appsv1.DaemonSet](t, name, name).Spec.Template.Annotations["tsbup.dev/config"]
	configure(t, v1alpha1.TemplateBrokerSpec{Image: "tsbup:next", LogLevel: 3, NodeSelector: map[string]string{"pool": "a"}, TemplateNamespaces: []string{"team"}})
	await(t, "", name, func(b *v1alpha1.TemplateBroker) bool {
		return b.Status.ObservedGeneration == b.Generation && meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionReady).Reason == "RollingOut"
	})

	pod := get[appsv1.DaemonSet](t, name, name).Spec.Template
	if c := pod.Spec.Containers[0]; c.Image != "tsbup:next" || !slices.Contains(c.Args, "--v=3") || pod.Spec.NodeSelector["pool"] != "a" {
		t.Errorf("got the pod %+v", pod.Spec)
	}
	if text := get[corev1.ConfigMap](t, name, name).Data["config.yaml"]; !strings.Contains(text, "- team") || pod.Annotations["tsbup.dev/config"] == before {
		t.Errorf("the pods do not restart with the new namespaces: %s", text)
	}
	testenv.Eventually(t, ready)
}

func TestComponentsThatAreLeftOutAreRemoved(t *testing.T) {
	configure(t, v1alpha1.TemplateBrokerSpec{Components: []v1alpha1.Component{}})
	awaitNothingLeft(t)
	testenv.Eventually(t, ready)
}

func TestDeletingTheTemplateBrokerRemovesEverything(t *testing.T) {
	must(t, env.Client.Delete(t.Context(), get[v1alpha1.TemplateBroker](t, "", name)))
	awaitNothingLeft(t)
	must(t, env.Client.Create(t.Context(), &v1alpha1.TemplateBroker{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	testenv.Eventually(t, ready)
}

func awaitNothingLeft(t *testing.T) {
	t.Helper()
	awaitGone[appsv1.DaemonSet](t, name, name)
	awaitGone[corev1.Service](t, name, name)
	awaitGone[corev1.ConfigMap](t, name, name)
	awaitGone[corev1.Secret](t, name, name+"-client")
	awaitGone[v1beta1.ClusterServiceBroker](t, "", name)
	awaitGone[templatev1.Template](t, "templates", "postgresql")
}
