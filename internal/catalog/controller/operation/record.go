// Package operation is the Open Service Broker protocol as a state machine,
// the same for instances and bindings. It has no cluster and no broker in it:
// [Record.Decide] says what to do next, and [Record.Apply] records what came of it.
//
// All of the state is in the object's status, and is stored before the broker
// is called. Whatever a crash cuts short is asked again, as the protocol allows.
package operation

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// Action is the next thing to do for an instance or binding.
type Action string

// The values of [Action].
const (
	// Rest waits for the user.
	Rest Action = "Rest"
	// Create provisions or binds.
	Create Action = "Create"
	// Update changes an instance, or fetches a binding's credentials again.
	Update Action = "Update"
	// Delete deprovisions or unbinds, also as orphan mitigation.
	Delete Action = "Delete"
	// Poll asks about the operation that the broker is working on.
	Poll Action = "Poll"
	// Fetch gets the credentials of a binding whose operation has succeeded.
	Fetch Action = "Fetch"
	// Release removes the finalizer.
	Release Action = "Release"
)

// Record is a view of an instance or binding. Its methods change the object's status.
type Record struct {
	status  *v1beta1.OperationStatus
	cleanup *v1beta1.CleanupStatus
	reasons reasons

	generation int64
	deleting   bool
	// exists means that the broker has confirmed the creation.
	exists bool
	// unconfirmed means that the last request has not succeeded.
	unconfirmed bool
	// minted means that the ID was made for this very object. Any other, such as
	// one from a backup, may name something in use, and is never orphan-mitigated.
	minted bool
	// awaitingCredentials means that polling has ended, and only a fetch is left.
	awaitingCredentials bool
}

// OfInstance returns the record of an instance.
func OfInstance(instance *v1beta1.ServiceInstance) Record {
	status := &instance.Status
	return Record{
		status: &status.OperationStatus, cleanup: &status.DeprovisionStatus, reasons: instanceReasons,
		generation: instance.Generation, deleting: instance.DeletionTimestamp != nil,
		exists: status.ExternalProperties != nil, unconfirmed: status.InProgressProperties != nil,
		minted: instance.Spec.ExternalID == string(instance.UID),
	}
}

// OfBinding returns the record of a binding.
func OfBinding(binding *v1beta1.ServiceBinding) Record {
	status := &binding.Status
	return Record{
		status: &status.OperationStatus, cleanup: &status.UnbindStatus, reasons: bindingReasons,
		generation: binding.Generation, deleting: binding.DeletionTimestamp != nil,
		exists: status.ExternalProperties != nil, unconfirmed: status.InProgressProperties != nil,
		minted: binding.Spec.ExternalID == string(binding.UID), awaitingCredentials: status.AwaitingCredentials,
	}
}

// Decide returns the next action. Drifted reports whether something outside
// the object, a Secret, calls for a new request; it is asked only if that matters.
func (r Record) Decide(drifted func() bool) Action {
	switch {
	case r.deleting && !r.Held():
		return Release
	case r.status.AsyncOpInProgress && r.awaitingCredentials && !r.deleting:
		return Fetch
	case r.status.AsyncOpInProgress && (!r.deleting || r.Current() == Delete):
		return Poll
	case r.deleting || r.status.OrphanMitigationInProgress:
		return Delete
	case r.settled() && !drifted():
		return Rest
	case r.exists:
		return Update
	}
	return Create
}

// settled reports whether work on the present spec has ended, well or badly.
func (r Record) settled() bool {
	if r.generation != r.status.ReconciledGeneration || r.status.CurrentOperation != "" {
		return false
	}
	return r.Failed() || r.exists && !r.unconfirmed
}

// Current returns the request that is under way: Create, Update or Delete.
func (r Record) Current() Action {
	switch {
	case r.status.OrphanMitigationInProgress || r.status.CurrentOperation == r.reasons[Delete].operation:
		return Delete
	case r.exists:
		return Update
	}
	return Create
}

// Held reports whether the broker may hold the instance or binding, and so is owed a DELETE.
func (r Record) Held() bool {
	return *r.cleanup == v1beta1.CleanupRequired || *r.cleanup == v1beta1.CleanupFailed
}

// Mitigated reports whether the broker was asked for the instance or binding before, and has since deleted it.
func (r Record) Mitigated() bool { return *r.cleanup == v1beta1.CleanupSucceeded }

// Failed reports whether the last request was given up.
func (r Record) Failed() bool {
	return meta.IsStatusConditionTrue(r.status.Conditions, v1beta1.ConditionFailed)
}

// Token returns the broker's name for the operation to poll.
func (r Record) Token() string { return r.status.LastOperation }

// Age returns how long the request has been under way, at least.
func (r Record) Age(now time.Time) time.Duration {
	if r.status.OperationStartTime == nil {
		return 0
	}
	return max(now.Sub(r.status.OperationStartTime.Time)-time.Second, 0) // A stored time has lost its fraction of a second.
}
