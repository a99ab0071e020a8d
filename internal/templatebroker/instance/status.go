package instance

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

// The reasons of a TemplateInstance's conditions.
const (
	reasonWaiting = "Waiting"
	reasonCreated = "Created"
	reasonFailed  = "Failed"
)

// maxMessageLength is in bytes. The API server's messages can quote whole objects.
const maxMessageLength = 2000

func begin(instance *templatev1.TemplateInstance, op templatev1.OperationType, phase templatev1.Phase, user templatev1.Requester) {
	instance.Spec.Requester = user
	instance.Status.Operation = templatev1.Operation{Type: op, Phase: phase, StartTime: metav1.Now().Rfc3339Copy()}
	setWaiting(instance, "starting to "+verb(instance))
}

func verb(instance *templatev1.TemplateInstance) string {
	return strings.ToLower(string(instance.Status.Operation.Type))
}

func running(instance *templatev1.TemplateInstance) bool {
	phase := instance.Status.Operation.Phase
	return phase != templatev1.PhaseSucceeded && phase != templatev1.PhaseFailed
}

func busy(instance *templatev1.TemplateInstance) error {
	return refuse(Busy, "the instance's %s is still in progress", verb(instance))
}

// usable refuses an instance that cannot be bound or updated now.
func usable(instance *templatev1.TemplateInstance, class string) error {
	op := instance.Status.Operation
	switch {
	case instance.Annotations[annotationClass] != class:
		return refuse(Invalid, "the instance is not of the service %s", class)
	case running(instance):
		return busy(instance)
	case op.Type == templatev1.OperationProvision && op.Phase == templatev1.PhaseFailed:
		return refuse(Invalid, "the instance failed to provision")
	}
	return nil
}

func setWaiting(instance *templatev1.TemplateInstance, message string) {
	setCondition(instance, templatev1.ConditionReady, metav1.ConditionFalse, reasonWaiting, message)
}

func setSucceeded(instance *templatev1.TemplateInstance) {
	instance.Status.Operation.Phase = templatev1.PhaseSucceeded
	setCondition(instance, templatev1.ConditionReady, metav1.ConditionTrue, reasonCreated, "")
}

func setFailed(instance *templatev1.TemplateInstance, message string) {
	instance.Status.Operation.Phase = templatev1.PhaseFailed
	setCondition(instance, templatev1.ConditionReady, metav1.ConditionFalse, reasonFailed, message)
}

func setCondition(instance *templatev1.TemplateInstance, conditionType string, status metav1.ConditionStatus, reason, message string) {
	if len(message) > maxMessageLength {
		message = strings.ToValidUTF8(message[:maxMessageLength], "") + "..."
	}
	meta.SetStatusCondition(&instance.Status.Conditions, metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: message})
}

func message(instance *templatev1.TemplateInstance, conditionType string) string {
	if condition := meta.FindStatusCondition(instance.Status.Conditions, conditionType); condition != nil {
		return condition.Message
	}
	return ""
}
