package services

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/kube"
)

func TestARepeatedOrderRetriesAFailureUnlessThatWouldApproveSecrets(t *testing.T) {
	for secrets, wantRetries := range []int64{1, 0} {
		instance := &v1beta1.ServiceInstance{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "db"}}
		instance.Spec.ParametersFrom = make([]v1beta1.ParametersFromSource, secrets)
		instance.Status.Conditions = []metav1.Condition{{Type: v1beta1.ConditionFailed, Status: metav1.ConditionTrue}}
		c := &Client{Kube: fake.NewClientBuilder().WithScheme(kube.Scheme()).WithObjects(instance).Build()}
		o := offer{class: &v1beta1.ClusterServiceClass{}, plan: &v1beta1.ClusterServicePlan{}}

		_, err := c.converge(t.Context(), instance, instance.DeepCopy(), o, true)
		if instance.Spec.UpdateRequests != wantRetries || (err == nil) != (wantRetries == 1) {
			t.Errorf("with %d Secrets: %d retries, and error %v", secrets, instance.Spec.UpdateRequests, err)
		}
	}
}
