package services

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/kube"
)

func TestOnlyAnUpdateThatChangesNothingRaisesUpdateRequests(t *testing.T) {
	instance := &v1beta1.ServiceInstance{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "db"}}
	c := &Client{Kube: fake.NewClientBuilder().WithScheme(kube.Scheme()).WithObjects(instance).Build()}
	resize := func() { instance.Spec.Parameters = encode(map[string]any{"size": 2}) }
	for _, step := range []struct {
		what string
		edit func()
		want int64
	}{
		{"a new parameter", resize, 0},
		{"a new plan", func() { instance.Spec.ClusterServicePlanExternalName = "big" }, 0},
		{"the same parameter", resize, 1},
	} {
		if err := c.revise(t.Context(), instance, step.edit); err != nil || instance.Spec.UpdateRequests != step.want {
			t.Errorf("after %s: got %d, %v; want %d", step.what, instance.Spec.UpdateRequests, err, step.want)
		}
	}
}
