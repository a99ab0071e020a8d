package operation

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"k8s.io/utils/ptr"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/osb"
)

// Outcome is what a broker's answer means for the request under way.
type Outcome struct {
	State osb.State
	// Token names an operation that has just begun.
	Token string
	// Reason, if set, replaces the usual one for the state.
	Reason, Message string
	// RetryAfter is how long the broker asked to be left alone, if it did.
	RetryAfter time.Duration

	// Final means that a failed request is not to be sent again.
	Final bool
	// Orphan means that the broker may be left with something half made.
	Orphan bool
	// Harmless means that the broker is known to be unchanged.
	Harmless bool
	// Unusable means that the instance takes no new bindings.
	Unusable bool
	// Partial means that a request has succeeded, and the spec asks for more than it did.
	Partial bool

	// givenUp means that time ran out.
	givenUp bool
}

// OfCall returns the outcome of the request under way, which ended with result or err.
func (r Record) OfCall(result osb.Result, err error) Outcome {
	failure, failed := errors.AsType[*osb.Error](err)
	switch {
	case !failed && result.Async:
		return Outcome{State: osb.StateInProgress, Token: result.Operation, RetryAfter: result.RetryAfter}
	case !failed:
		return Outcome{State: osb.StateSucceeded}
	}
	outcome := Outcome{
		State: osb.StateFailed, Message: failure.Error(), RetryAfter: failure.RetryAfter,
		Final: failure.Final(), Orphan: failure.LeavesOrphan(), Harmless: failure.Harmless(), Unusable: !ptr.Deref(failure.InstanceUsable, true),
	}
	if failure.Status == 0 {
		outcome.Reason = r.reasons[r.Current()].unanswered
	}
	return outcome
}

// OfPoll returns the outcome of a poll that ended with progress or err.
func (r Record) OfPoll(progress osb.Progress, err error) Outcome {
	deleting := r.Current() == Delete
	failure, failed := errors.AsType[*osb.Error](err)
	switch {
	case !failed && progress.State == osb.StateFailed:
		return Outcome{
			State: osb.StateFailed, Message: cmp.Or(progress.Description, "the broker says that the operation failed, and not why"),
			RetryAfter: progress.RetryAfter, Final: true, Orphan: true, Unusable: !ptr.Deref(progress.InstanceUsable, true),
		}
	case !failed:
		return Outcome{State: progress.State, Message: progress.Description, RetryAfter: progress.RetryAfter}
	case failure.Status == http.StatusGone && deleting:
		return Outcome{State: osb.StateSucceeded}
	case failure.Status == http.StatusBadRequest, failure.Status == http.StatusNotFound && deleting:
		return Outcome{State: osb.StateFailed, Reason: v1beta1.ReasonErrorPollingLastOperation, Message: failure.Error(), Final: true, Orphan: true}
	}
	// Any other answer says nothing about the operation, which goes on.
	return Outcome{State: osb.StateInProgress, Reason: v1beta1.ReasonErrorPollingLastOperation, Message: failure.Error(), RetryAfter: failure.RetryAfter}
}

// Limit gives up on an outcome that would need more waiting, once the request
// has been under way for longer than limit.
func (r Record) Limit(outcome Outcome, limit time.Duration, now time.Time) Outcome {
	switch {
	case r.Age(now) < limit:
	case outcome.State == osb.StateInProgress && r.status.AsyncOpInProgress:
		outcome.State, outcome.Reason, outcome.Orphan = osb.StateFailed, v1beta1.ReasonAsyncOperationTimeout, true
		outcome.Final, outcome.givenUp = true, true
		outcome.Message = fmt.Sprintf("not finished after %s: %s", limit, cmp.Or(outcome.Message, string(osb.StateInProgress)))
	case outcome.State == osb.StateFailed && !outcome.Final && r.Current() != Delete:
		outcome.Final, outcome.givenUp = true, true
		outcome.Message = fmt.Sprintf("given up after %s: %s", limit, outcome.Message)
	}
	return outcome
}
