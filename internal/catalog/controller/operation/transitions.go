package operation

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/osb"
)

// Event is what a transition has to tell the user. Its reason is empty if nothing.
type Event struct {
	Warning         bool
	Reason, Message string
}

// Dispensable reports whether the event only repeats a status that is well. A mitigation leaves no status.
func (e Event) Dispensable() bool {
	return !e.Warning && e.Reason != v1beta1.ReasonOrphanMitigationSuccessful
}

// CancelWrongMitigation calls off an orphan mitigation that an older version
// began: of an ID that may be in use, or after a mere failure to delete.
func (r Record) CancelWrongMitigation() {
	if r.exists || !r.minted && !r.status.AsyncOpInProgress {
		r.endMitigation()
	}
}

// Begin records that a request is about to be sent. That must be stored first.
func (r Record) Begin(action Action, now time.Time) {
	if r.mitigating() {
		return
	}
	status, reasons := r.status, r.reasons[action]
	retry := status.OperationStartTime != nil && status.ObservedGeneration == r.generation && !status.AsyncOpInProgress
	if !retry { // A retry leaves the last error in view.
		status.OperationStartTime = &metav1.Time{Time: now}
		r.setReady(metav1.ConditionFalse, reasons.inFlight, reasons.doing)
	}
	r.observeGeneration()
	r.stopPolling()
	status.CurrentOperation = reasons.operation
	if action == Create {
		*r.cleanup = v1beta1.CleanupRequired
	}
}

// Apply records the outcome of the request under way, or of a poll of it.
// WasHeld is what [Record.Held] said before [Record.Begin].
func (r Record) Apply(outcome Outcome, wasHeld bool, now time.Time) Event {
	switch {
	case outcome.State == osb.StateInProgress:
		return r.progress(outcome, now)
	case r.mitigating():
		return r.mitigate(outcome)
	case outcome.State == osb.StateSucceeded:
		return r.succeed(outcome)
	}
	return r.fail(outcome, wasHeld, now)
}

// Block records why the broker cannot be called.
func (r Record) Block(reason, message string) Event {
	if r.mitigating() {
		return r.mitigate(Outcome{State: osb.StateFailed, Message: message})
	}
	if r.status.ObservedGeneration != r.generation && !r.status.AsyncOpInProgress {
		r.status.OperationStartTime = nil
	}
	if !r.status.AsyncOpInProgress || r.deleting { // An edit waits for the operation to end.
		r.observeGeneration()
	}
	r.setReady(metav1.ConditionFalse, reason, message)
	return Event{true, reason, message}
}

// Rest records that what blocked a request has gone, along with the need for one.
func (r Record) Rest() {
	if !r.Failed() && !meta.IsStatusConditionTrue(r.status.Conditions, v1beta1.ConditionReady) {
		r.finish()
		r.setReady(metav1.ConditionTrue, r.reasons[Create].succeeded, r.reasons[Create].done)
	}
}

func (r Record) progress(outcome Outcome, now time.Time) Event {
	action := r.Current()
	if !r.status.AsyncOpInProgress {
		r.status.AsyncOpInProgress, r.status.LastOperation = true, outcome.Token
		if !r.mitigating() {
			r.status.OperationStartTime = &metav1.Time{Time: now}
		}
	}
	if !r.mitigating() {
		r.setReady(metav1.ConditionFalse, cmp.Or(outcome.Reason, r.reasons[action].async), cmp.Or(outcome.Message, r.reasons[action].doing))
	}
	return Event{true, outcome.Reason, outcome.Message}
}

func (r Record) succeed(outcome Outcome) Event {
	action, ready := r.Current(), metav1.ConditionTrue
	if action == Delete {
		*r.cleanup, ready = v1beta1.CleanupSucceeded, metav1.ConditionFalse
		r.endMitigation()
	}
	reasons := r.reasons[action]
	event := Event{false, reasons.succeeded, reasons.done}
	if outcome.Partial {
		r.endRequest()
		r.setReady(metav1.ConditionFalse, r.reasons[Update].inFlight, r.reasons[Update].doing)
		return event
	}
	r.finish()
	if outcome.Reason != "" { // A success with a caveat.
		event = Event{true, outcome.Reason, outcome.Message}
	}
	r.setReady(ready, reasons.succeeded, event.Message)
	return event
}

func (r Record) fail(outcome Outcome, wasHeld bool, now time.Time) Event {
	action := r.Current()
	reasons := r.reasons[action]
	event := Event{true, cmp.Or(outcome.Reason, reasons.refused), outcome.Message}
	r.stopPolling()
	r.setReady(metav1.ConditionFalse, event.Reason, event.Message)

	switch {
	case action == Delete:
		// A deletion is never given up: that would forget what the broker holds.
		return event
	case action == Update:
		r.status.CurrentOperation = ""
	case outcome.Orphan && r.minted:
		r.status.OrphanMitigationInProgress = true
		r.set(v1beta1.ConditionOrphanMitigation, metav1.ConditionTrue, reasons.orphaned, outcome.Message)
	case outcome.Harmless && !wasHeld:
		// The broker holds nothing, so the object may be deleted without it.
		r.status.CurrentOperation, *r.cleanup = "", v1beta1.CleanupNotRequired
	}

	if outcome.Final {
		r.finish()
		if r.status.OrphanMitigationInProgress {
			r.status.OperationStartTime = &metav1.Time{Time: now}
		}
		reason := reasons.failed
		if outcome.givenUp {
			reason = v1beta1.ReasonErrorReconciliationRetryTimeout
		}
		r.set(v1beta1.ConditionFailed, metav1.ConditionTrue, reason, outcome.Message)
	}
	return event
}

// mitigate leaves Ready and Failed alone: they say why there was an orphan.
func (r Record) mitigate(outcome Outcome) Event {
	r.stopPolling()
	if outcome.State == osb.StateFailed {
		r.set(v1beta1.ConditionOrphanMitigation, metav1.ConditionTrue, v1beta1.ReasonOrphanMitigationFailed, outcome.Message)
		return Event{true, v1beta1.ReasonOrphanMitigationFailed, outcome.Message}
	}
	r.endMitigation()
	r.status.CurrentOperation, *r.cleanup = "", v1beta1.CleanupSucceeded
	if r.Failed() {
		r.status.OperationStartTime = nil
	}
	return Event{false, v1beta1.ReasonOrphanMitigationSuccessful, "what the failed request left at the broker is deleted"}
}

// mitigating reports whether the DELETE under way is the catalog's idea and not the user's.
func (r Record) mitigating() bool { return r.status.OrphanMitigationInProgress && !r.deleting }

func (r Record) endMitigation() {
	r.status.OrphanMitigationInProgress = false
	meta.RemoveStatusCondition(&r.status.Conditions, v1beta1.ConditionOrphanMitigation)
}

// observeGeneration starts on the present spec. Clients show the last condition, so those about an earlier request go.
func (r Record) observeGeneration() {
	r.status.ObservedGeneration = r.generation
	meta.RemoveStatusCondition(&r.status.Conditions, v1beta1.ConditionFailed)
	meta.RemoveStatusCondition(&r.status.Conditions, v1beta1.ConditionOrphanMitigation)
}

// finish ends the work on the observed generation.
func (r Record) finish() {
	r.endRequest()
	r.status.ReconciledGeneration = r.status.ObservedGeneration
}

func (r Record) endRequest() {
	r.stopPolling()
	r.status.CurrentOperation, r.status.OperationStartTime = "", nil
}

func (r Record) stopPolling() { r.status.AsyncOpInProgress, r.status.LastOperation = false, "" }

func (r Record) setReady(status metav1.ConditionStatus, reason, message string) {
	r.set(v1beta1.ConditionReady, status, reason, message)
}

func (r Record) set(kind string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&r.status.Conditions, metav1.Condition{
		Type: kind, Status: status, Reason: reason, Message: message, ObservedGeneration: r.status.ObservedGeneration,
	})
}
