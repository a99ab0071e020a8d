package services

import (
	"context"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/kube"
)

func TestARepeatedOrderRetriesAFailureUnlessThatWouldApproveSecrets(t *testing.T) {
	for secrets, wantRetries := range []int64{1, 0} {
		instance := &v1beta1.ServiceInstance{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "db"}}
		instance.Spec.ParametersFrom = make([]v1beta1.ParametersFromSource, secrets)
		instance.Status.Conditions = []metav1.Condition{{Type: v1beta1.ConditionFailed, Status: metav1.ConditionTrue}}
		c := &Client{Kube: fake.NewClientBuilder().WithScheme(kube.Scheme()).WithObjects(instance).Build()}
		o := offer{class: &v1beta1.ClusterServiceClass{}, plan: &v1beta1.ClusterServicePlan{}}

		_, err := c.converge(t.Context(), instance, instance.DeepCopy(), o, true, false)
		if instance.Spec.UpdateRequests != wantRetries || (err == nil) != (wantRetries == 1) {
			t.Errorf("with %d Secrets: %d retries, and error %v", secrets, instance.Spec.UpdateRequests, err)
		}
	}
}

func TestAnOrderThatLosesARaceTakesUpTheWinners(t *testing.T) {
	class := &v1beta1.ClusterServiceClass{ObjectMeta: metav1.ObjectMeta{Name: "db"}}
	class.Spec.ExternalName, class.Spec.ExternalID, class.Spec.Bindable = "db", "db", true
	plan := &v1beta1.ClusterServicePlan{ObjectMeta: metav1.ObjectMeta{Name: "small"}}
	plan.Spec.ExternalName, plan.Spec.ClusterServiceClassRef.Name = "small", "db"
	class.Labels, plan.Labels = lookup.Labels(class), lookup.Labels(plan)
	overtaken := interceptor.Funcs{Create: func(ctx context.Context, c client.WithWatch, obj client.Object, _ ...client.CreateOption) error {
		if err := c.Create(ctx, obj.DeepCopyObject().(client.Object)); err != nil {
			t.Errorf("the winner's %T: %v", obj, err)
		}
		return c.Create(ctx, obj)
	}}
	c := &Client{Kube: fake.NewClientBuilder().WithScheme(kube.Scheme()).WithObjects(class, plan).WithInterceptorFuncs(overtaken).Build(), Namespace: "ns", NoWait: true}

	if instance, err := c.Provision(t.Context(), Order{Name: "db", Class: "db", Bind: true}); err != nil || len(instance.Bindings) != 1 {
		t.Errorf("got %+v, %v", instance, err)
	}
}
