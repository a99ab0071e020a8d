package services

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// State sums up a broker, an instance or a binding.
type State string

// The values of [State].
const (
	// Pending is for work that is under way, or that will be tried again.
	Pending State = "Pending"
	Ready   State = "Ready"
	// Failed lasts until the object is changed.
	Failed State = "Failed"
	// NotUpdated is for a healthy instance whose last update was refused or failed.
	NotUpdated State = "NotUpdated"
	Deleting   State = "Deleting"
	// Unknown is for an object that the user may not read.
	Unknown State = "Unknown"
)

// Status is how an object is doing, and why.
type Status struct {
	Ready   bool   `json:"ready"`
	State   State  `json:"state"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

func operationStatus(obj metav1.Object, status *v1beta1.OperationStatus) Status {
	seen := max(status.ObservedGeneration, status.ReconciledGeneration) >= obj.GetGeneration()
	switch {
	case obj.GetDeletionTimestamp() != nil:
		return summarize(obj, status.Conditions, seen)
	case status.OrphanMitigationInProgress:
		return mitigationStatus(obj, status, seen)
	case !seen && status.CurrentOperation != "":
		earlier := summarize(obj, status.Conditions, true)
		return Status{State: Pending, Reason: earlier.Reason, Message: earlier.Message + "; the latest change waits for this operation to end"}
	}
	return summarize(obj, status.Conditions, seen)
}

func mitigationStatus(obj metav1.Object, status *v1beta1.OperationStatus, seen bool) Status {
	// The controller takes up a new spec only after the clean-up, so until then the old failure is the news.
	summary := summarize(obj, status.Conditions, true)
	summary.Message += "; clean-up at the broker is under way"
	if cleanup := meta.FindStatusCondition(status.Conditions, v1beta1.ConditionOrphanMitigation); cleanup != nil && cleanup.Reason == v1beta1.ReasonOrphanMitigationFailed {
		summary.Message += ", but its last try failed: " + cleanup.Message
		if !seen {
			summary.Reason = cleanup.Reason
		}
	}
	return summary
}

// retryQueued reports whether obj is an instance that failed, and will be tried again once it is cleaned up.
func retryQueued(obj metav1.Object) bool {
	instance, ok := obj.(*v1beta1.ServiceInstance)
	return ok && instance.Status.OrphanMitigationInProgress && instance.Status.ObservedGeneration < instance.Generation
}

func brokerStatus(broker v1beta1.Broker) Status {
	status := broker.BrokerStatus()
	seen := status.ReconciledGeneration >= broker.GetGeneration()
	if ready := meta.FindStatusCondition(status.Conditions, v1beta1.ConditionReady); ready != nil {
		seen = seen || ready.ObservedGeneration >= broker.GetGeneration()
	}
	return summarize(broker, status.Conditions, seen)
}

// summarize reads conditions, which say nothing of the present spec until the controller has seen it.
func summarize(obj metav1.Object, conditions []metav1.Condition, seen bool) Status {
	status := Status{State: Pending}
	ready := meta.FindStatusCondition(conditions, v1beta1.ConditionReady)
	failed := meta.FindStatusCondition(conditions, v1beta1.ConditionFailed)
	switch {
	case !seen:
	case failed != nil && failed.Status == metav1.ConditionTrue && obj.GetDeletionTimestamp() == nil:
		status = Status{State: Failed, Reason: failed.Reason, Message: failed.Message}
	case ready != nil:
		status.Reason, status.Message = ready.Reason, ready.Message
		if ready.Status == metav1.ConditionTrue {
			status.Ready, status.State = true, Ready
		}
	}
	if obj.GetDeletionTimestamp() != nil {
		if status.Ready {
			status = Status{}
		}
		status.State = Deleting
	}
	return status
}
