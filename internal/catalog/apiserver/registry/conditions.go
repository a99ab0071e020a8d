package registry

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// summarizeOperation keeps Stalled in step with Failed, and before it, since clients show the last condition.
func summarizeOperation(status *v1beta1.OperationStatus) {
	meta.RemoveStatusCondition(&status.Conditions, v1beta1.ConditionStalled)
	if i := slices.IndexFunc(status.Conditions, func(c metav1.Condition) bool { return c.Type == v1beta1.ConditionFailed }); i >= 0 {
		stalled := status.Conditions[i]
		stalled.Type = v1beta1.ConditionStalled
		status.Conditions = slices.Insert(status.Conditions, i, stalled)
	}
	status.LastConditionState = v1beta1.LastConditionState(status.Conditions)
}

// readyGeneration returns the generation that the condition Ready is about, or 0 if there is none.
func readyGeneration(conditions []metav1.Condition) int64 {
	if ready := meta.FindStatusCondition(conditions, v1beta1.ConditionReady); ready != nil {
		return ready.ObservedGeneration
	}
	return 0
}
