package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller/operation"
	"github.com/tsbup/tsbup/internal/catalog/parameters"
	"github.com/tsbup/tsbup/internal/osb"
)

// reconciliation is one run of a [reconciler] for one resource: at most one request to a broker.
type reconciliation struct {
	*reconciler
	resource
	state *retryState
	// stored is the status as the API server has it.
	stored string
}

// atOnce is the shortest wait that still asks for another reconciliation.
const atOnce = time.Nanosecond

func (r *reconciliation) run(ctx context.Context) (time.Duration, error) {
	r.record().CancelWrongMitigation()
	action := r.record().Decide(func() bool { return r.drifted(ctx) })
	switch action {
	case operation.Rest:
		r.state.reset()
		r.record().Rest()
		return 0, r.save(ctx)
	case operation.Release:
		return 0, r.setFinalizer(ctx, r.object(), false)
	}
	if quiet := time.Until(r.state.notBefore); quiet > 0 {
		return quiet, nil
	}

	wait, err := r.call(ctx, action)
	blocker, isBlocked := errors.AsType[*blockedError](err)
	switch {
	case errors.Is(err, errOrphaned):
		return 0, r.abandon(ctx, err.Error())
	case isBlocked:
		return r.block(ctx, blocker)
	}
	return wait, err
}

func (r *reconciliation) call(ctx context.Context, action operation.Action) (time.Duration, error) {
	target, err := r.locate(ctx, action)
	if err != nil {
		return 0, err
	}
	conn, key := r.connections.to(target.broker), client.ObjectKeyFromObject(r.object())
	if !conn.acquire(r.object().GetUID(), func() { r.requeues.wake(key) }) {
		return maxPollDelay, nil
	}
	defer conn.release()
	releaseWorker(ctx)
	ctx = klog.NewContext(ctx, klog.FromContext(ctx).WithValues("broker", target.broker.GetName()))
	broker, err := r.connect(ctx, target.broker, r.object().GetDeletionTimestamp() != nil)
	if err != nil {
		return 0, err
	}

	wasHeld, limit := r.record().Held(), r.operationTimeout
	var result *osb.Result
	var outcome operation.Outcome
	var failure error
	switch action {
	case operation.Poll:
		outcome, failure = r.poll(ctx, broker.Client, target)
		limit = target.pollingLimit(limit)
	case operation.Fetch:
		outcome.State = osb.StateSucceeded // The binding fetches as it concludes.
	default:
		repeated := wasHeld || r.record().Mitigated()
		send, err := r.begin(ctx, action, target)
		if err != nil {
			return 0, err
		}
		result = &osb.Result{}
		*result, failure = send(ctx, broker.Client)
		outcome = r.record().OfCall(*result, failure)
		if action == operation.Create && repeated && osb.IsConflict(failure) {
			result, outcome = r.resolveConflict(ctx, broker.Client, target, outcome, wasHeld)
		}
	}
	if ctx.Err() != nil {
		return 0, ctx.Err() // The next controller finds the request in the status, and repeats it.
	}

	// The resource's conclusion changes what the record reads, so it is taken before.
	record := r.record()
	outcome = record.Limit(r.conclude(ctx, broker.Client, target, result, outcome), limit, time.Now())
	outcome.Message = r.redact(ctx, outcome.Message, broker.secrets)
	event := record.Apply(outcome, wasHeld, time.Now())
	if err := r.saveAnswer(ctx); err != nil {
		return 0, err
	}
	r.recordEvent(r.object(), r.state, event)
	return r.followUp(ctx, target, outcome, failure)
}

func (r *reconciliation) poll(ctx context.Context, broker *osb.Client, target brokerTarget) (operation.Outcome, error) {
	progress, err := broker.Poll(ctx, target.Target, r.record().Token())
	return r.record().OfPoll(progress, err), err
}

// resolveConflict finds out what a 409 to a repeated provision or bind means. Many
// brokers give that for an ID that they have, so the first request may have worked.
func (r *reconciliation) resolveConflict(ctx context.Context, broker *osb.Client, target brokerTarget, conflict operation.Outcome, wasHeld bool) (*osb.Result, operation.Outcome) {
	conflict.Orphan, conflict.Harmless = true, false
	if !wasHeld { // The last operation was the mitigation, so a poll would tell of that.
		return nil, conflict
	}
	// Without its credentials, a binding is of no use.
	if target.BindingID == "" || target.retrievable() {
		if polled, err := r.poll(ctx, broker, target); err == nil {
			return nil, polled
		}
	}
	if target.retrievable() {
		if fetched, err := broker.Fetch(ctx, target.Target); err == nil {
			return &fetched, operation.Outcome{State: osb.StateSucceeded}
		}
	}
	conflict.Final = false
	return nil, conflict
}

// begin stores that a request is under way, so that no crash can hide it, and returns the request.
func (r *reconciliation) begin(ctx context.Context, action operation.Action, target brokerTarget) (request, error) {
	send, err := r.prepare(ctx, action, target)
	if err != nil {
		return nil, err
	}
	if action != operation.Delete {
		if set, err := r.parameters(ctx); err == nil {
			r.state.sentSecrets = set.Secrets()
		}
	}
	r.record().Begin(action, time.Now())
	r.state.pollingSince = time.Time{}
	return send, r.save(ctx)
}

// followUp returns the wait before the next reconciliation.
func (r *reconciliation) followUp(ctx context.Context, target brokerTarget, outcome operation.Outcome, err error) (time.Duration, error) {
	failure, failed := errors.AsType[*osb.Error](err)
	if failed && failure.Code == osb.CodeMaintenanceInfoConflict {
		r.relists.request(client.ObjectKeyFromObject(target.broker))
	}
	if !failed || failure.Fault != osb.Unreachable {
		r.state.unreachableSince = time.Time{}
	} else if r.stranded(ctx, target.broker) {
		return 0, r.abandon(ctx, outcome.Message)
	}
	if outcome.State == osb.StateInProgress {
		// The retry state knows the first second better; the status outlasts a restart.
		backoff := func(polled time.Duration) time.Duration { return pollDelay(max(polled, r.record().Age(time.Now()))) }
		return r.state.nextDelay(backoff, &r.state.pollingSince, outcome.RetryAfter), nil
	}
	// A Secret may have changed while the broker worked, and its event is spent.
	switch next := r.record().Decide(func() bool { return r.drifted(ctx) }); {
	case next == operation.Release:
		return 0, r.setFinalizer(ctx, r.object(), false)
	case next == operation.Rest && (outcome.State == osb.StateSucceeded || outcome.Final):
		r.state.reset()
		return 0, nil
	case outcome.Partial, outcome.State == osb.StateSucceeded && r.state.failingSince.IsZero():
		return atOnce, nil
	}
	return r.state.nextDelay(retryDelay, &r.state.failingSince, outcome.RetryAfter), nil
}

// block reports why the broker cannot be called. What changes that is watched, so the wait is only a safety net.
func (r *reconciliation) block(ctx context.Context, blocker *blockedError) (time.Duration, error) {
	// A binding is often made along with its instance, and then a short wait is no news.
	if blocker.Reason == v1beta1.ReasonErrorInstanceNotReady {
		if quiet := newsAfter - time.Since(r.state.firstSeen); quiet > 0 {
			return quiet, nil
		}
	}
	event := r.record().Block(blocker.Reason, printable(blocker.Message, maxMessage))
	if err := r.save(ctx); err != nil {
		return 0, err
	}
	r.recordEvent(r.object(), r.state, event)
	if blocker.Reason == v1beta1.ReasonErrorGettingAuthCredentials {
		if target, err := r.locate(ctx, operation.Delete); err == nil && r.stranded(ctx, target.broker) {
			return 0, r.abandon(ctx, blocker.Message)
		}
		return r.state.nextDelay(retryDelay, &r.state.failingSince, 0), nil
	}
	return maxRetryDelay, nil
}

// stranded notes that a broker cannot be reached, and reports whether it is going
// with the object's namespace, as its pods and credentials may have already.
// Waiting for it would keep the namespace for ever.
func (r *reconciliation) stranded(ctx context.Context, broker v1beta1.Broker) bool {
	r.state.unreachableSince = cmp.Or(r.state.unreachableSince, time.Now())
	if broker.GetNamespace() == "" || r.object().GetDeletionTimestamp() == nil || time.Since(r.state.unreachableSince) < r.requestTimeout {
		return false
	}
	namespace, err := r.namespace(ctx, r.object().GetNamespace())
	return err == nil && namespace.DeletionTimestamp != nil
}

func (r *reconciliation) abandon(ctx context.Context, why string) error {
	klog.FromContext(ctx).Info("Letting go without the broker's confirmation", "why", why)
	return r.setFinalizer(ctx, r.object(), false)
}

// redact makes a broker's text fit for a status: it may repeat what it was sent.
func (r *reconciliation) redact(ctx context.Context, text string, credentials []string) string {
	if text == "" {
		return ""
	}
	present, _ := r.parameters(ctx) // After a restart, this is all that is known of what was sent.
	return printable(parameters.RedactText(text, slices.Concat(r.state.sentSecrets, present.Secrets(), credentials)...), maxMessage)
}

// save writes the status if it has changed.
func (r *reconciliation) save(ctx context.Context) error {
	if r.snapshot() == r.stored {
		return nil
	}
	err := r.updateStatus(ctx, r.object())
	r.stored = r.snapshot()
	return err
}

// saveAnswer is save for what a broker has said. A patch costs the API server more, so it is kept for a conflict.
func (r *reconciliation) saveAnswer(ctx context.Context) error {
	err := r.save(ctx)
	if apierrors.IsConflict(err) {
		err = r.overwriteStatus(ctx, r.object(), r.status())
		r.stored = r.snapshot()
	}
	return err
}

func (r *reconciliation) snapshot() string {
	data, _ := json.Marshal(r.status()) // It came from JSON.
	return string(data)
}
