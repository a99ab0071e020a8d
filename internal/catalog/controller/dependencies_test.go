package controller

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

func TestOnlyWhatIsAwaitedEndsABackOff(t *testing.T) {
	const ownBroker = onBrokerOf + "/shop/db"
	for reason, want := range map[string]string{
		v1beta1.ReasonReferencesNonexistentServiceClass: onCatalog,
		v1beta1.ReasonReferencesDeletedServicePlan:      onCatalog,
		v1beta1.ReasonErrorWithParameters:               onCatalog,
		v1beta1.ReasonDeprovisionCallFailed:             ownBroker,
		v1beta1.ReasonErrorCallingProvision:             ownBroker,
		v1beta1.ReasonUnbindCallFailed:                  ownBroker,
		v1beta1.ReasonErrorGettingAuthCredentials:       ownBroker,
	} {
		status := v1beta1.OperationStatus{Conditions: []metav1.Condition{{Type: v1beta1.ConditionReady, Status: metav1.ConditionFalse, Reason: reason}}}
		instance := &v1beta1.ServiceInstance{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "db"}}
		binding := &v1beta1.ServiceBinding{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "app"}}
		instance.Status.OperationStatus, binding.Status.OperationStatus, binding.Spec.InstanceRef.Name = status, status, "db"
		for _, obj := range []client.Object{instance, binding} {
			got := slices.DeleteFunc(dependencies(obj), func(on string) bool { return on != onCatalog && on != ownBroker })
			if !slices.Equal(got, []string{want}) {
				t.Errorf("a %T with the reason %s waits for %q, want %q", obj, reason, got, want)
			}
		}
	}
}
