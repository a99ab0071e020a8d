package registry

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// The objects are as a version stored them that had none of these fields.
func TestAReadCompletesTheStatusForOtherClients(t *testing.T) {
	ready := metav1.Condition{Type: v1beta1.ConditionReady, Status: metav1.ConditionFalse, ObservedGeneration: 3}
	failed := metav1.Condition{Type: v1beta1.ConditionFailed, Status: metav1.ConditionTrue, Reason: "Refused", Message: "no disks"}
	stalled := metav1.Condition{Type: v1beta1.ConditionStalled, Status: metav1.ConditionTrue, Reason: "Refused", Message: "no disks"}
	check := func(got, want any) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	of := func(r rules) strategy { return strategy{kind: kind{rules: r}} }

	instances := &v1beta1.ServiceInstanceList{Items: make([]v1beta1.ServiceInstance, 2)}
	instances.Items[0].Status.Conditions, instances.Items[1].Status.Conditions = []metav1.Condition{ready, failed}, []metav1.Condition{ready, stalled}
	of(instanceRules()).summarize(instances)
	check(instances.Items[0].Status.Conditions, []metav1.Condition{ready, stalled, failed})
	check(instances.Items[0].Status.LastConditionState, v1beta1.ConditionFailed)
	check(instances.Items[1].Status.Conditions, []metav1.Condition{ready})

	binding := &v1beta1.ServiceBinding{Spec: v1beta1.ServiceBindingSpec{SecretName: "login"}}
	of(bindingRules()).summarize(binding)
	check(binding.Status.Binding == nil, true)
	binding.Status.ExternalProperties = &v1beta1.PropertiesState{}
	of(bindingRules()).summarize(binding)
	check(binding.Status.Binding, &v1beta1.LocalObjectReference{Name: "login"})

	broker := &v1beta1.ServiceBroker{Status: v1beta1.ServiceBrokerStatus{Conditions: []metav1.Condition{ready}}}
	name := &v1alpha1.PlanName{Status: v1alpha1.NameStatus{Conditions: []metav1.Condition{ready}}}
	class := &v1beta1.ServiceClass{ObjectMeta: metav1.ObjectMeta{Generation: 3}}
	of(brokerRules()).summarize(broker)
	of(planNameRules()).summarize(name)
	of(classRules()).summarize(class)
	check([]int64{broker.Status.ObservedGeneration, name.Status.ObservedGeneration, class.Status.ObservedGeneration}, []int64{3, 3, 3})
}
