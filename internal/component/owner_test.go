package component

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/tsbup/tsbup/internal/kube"
)

func clusterWith(objects ...client.Object) *Cluster {
	return &Cluster{Client: fake.NewClientBuilder().WithScheme(kube.Scheme()).WithObjects(objects...).Build()}
}

func TestWhatTheUserHasIsNotTakenOver(t *testing.T) {
	defaultClass := &networkingv1.IngressClass{ObjectMeta: metav1.ObjectMeta{
		Name: "nginx", Annotations: map[string]string{networkingv1.AnnotationIsDefaultIngressClass: "true"},
	}}
	for want, theirs := range map[string]client.Object{
		"namespace registry":           &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "registry"}},
		"already announces a registry": hostingConfigMap(),
		"default IngressClass, nginx":  defaultClass,
		"already serves":               &apiregistrationv1.APIService{ObjectMeta: metav1.ObjectMeta{Name: "v1beta1.metrics.k8s.io"}},
	} {
		c := clusterWith(theirs)
		if err := c.CheckNames(t.Context(), Settings{Components: Names(All())}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if err := c.CheckNames(t.Context(), Settings{Components: Names(Defaults())}, nil); err != nil {
			t.Errorf("with the optional components off: %v", err)
		}
	}

	beside := Settings{Components: []string{ingressName}, Set: []string{"ingress.defaultClass=false"}}
	if err := clusterWith(defaultClass).CheckNames(t.Context(), beside, nil); err != nil {
		t.Error(err)
	}
}

func TestWhatTheUserHasIsNotRemoved(t *testing.T) {
	theirs := []client.Object{&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "registry"}}, hostingConfigMap()}
	c := clusterWith(theirs...)
	if err := c.removeNamespace(t.Context(), registry(), impatient(func() {})); err != nil {
		t.Error(err)
	}
	if err := withdrawRegistry(t.Context(), c, Settings{}, impatient(func() {})); err != nil {
		t.Error(err)
	}
	for _, object := range theirs {
		if owner, err := c.ownerOf(t.Context(), object); owner != another {
			t.Errorf("%s is gone: %v", object.GetName(), err)
		}
	}
}
