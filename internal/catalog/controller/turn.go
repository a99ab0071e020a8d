package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller/operation"
	"github.com/tsbup/tsbup/internal/catalog/parameters"
	"github.com/tsbup/tsbup/internal/osb"
)

// turn is one reconciliation: at most one request to a broker.
type turn struct {
	*driver
	subject
	memo *memo
	// stored is the status as the API server has it.
	stored string
}

// atOnce is the shortest wait that still asks for another turn.
const atOnce = time.Nanosecond

func (t *turn) run(ctx context.Context) (time.Duration, error) {
	action := t.record().Decide(func() bool { return t.drifted(ctx) })
	switch action {
	case operation.Rest:
		t.memo.reset()
		t.record().Rest()
		return 0, t.save(ctx, t.claimStatus)
	case operation.Release:
		return 0, t.setFinalizer(ctx, t.object(), false)
	}
	if quiet := time.Until(t.memo.quietUntil); quiet > 0 {
		return quiet, nil
	}

	wait, err := t.call(ctx, action)
	obstacle, isObstacle := errors.AsType[*obstacle](err)
	switch {
	case errors.Is(err, errOrphaned):
		return 0, t.letGo(ctx, err.Error())
	case isObstacle:
		return t.block(ctx, obstacle)
	}
	return wait, err
}

func (t *turn) call(ctx context.Context, action operation.Action) (time.Duration, error) {
	at, err := t.locate(ctx, action)
	if err != nil {
		return 0, err
	}
	conn, key := t.connections.to(at.broker), client.ObjectKeyFromObject(t.object())
	if !conn.enter(t.object().GetUID(), func() { t.alarm.wake(key) }) {
		return longestPollPause, nil
	}
	defer conn.leave()
	ctx = klog.NewContext(ctx, klog.FromContext(ctx).WithValues("broker", at.broker.GetName()))
	broker, err := t.connect(ctx, at.broker, t.object().GetDeletionTimestamp() != nil)
	if err != nil {
		return 0, err
	}

	wasHeld, limit := t.record().Held(), t.operationTimeout
	var result *osb.Result
	var outcome operation.Outcome
	var failure error
	if action == operation.Poll {
		var progress osb.Progress
		progress, failure = broker.Poll(ctx, at.target, t.record().Token())
		outcome, limit = t.record().OfPoll(progress, failure), at.pollingLimit(limit)
	} else {
		send, err := t.begin(ctx, action, at)
		if err != nil {
			return 0, err
		}
		result = &osb.Result{}
		*result, failure = send(ctx, broker.Client)
		outcome = t.record().OfCall(*result, failure)
	}
	if ctx.Err() != nil {
		return 0, ctx.Err() // The next controller finds the request in the status, and repeats it.
	}

	// The subject's conclusion changes what the record reads, so it is taken before.
	record := t.record()
	outcome = record.Limit(t.conclude(ctx, broker.Client, at, result, outcome), limit, time.Now())
	outcome.Message = t.conceal(ctx, outcome.Message, broker.secrets)
	event := record.Apply(outcome, wasHeld, time.Now())
	if err := t.save(ctx, t.writeStatus); err != nil {
		return 0, err
	}
	t.tell(t.object(), t.memo, event)
	return t.followUp(ctx, at, outcome, failure)
}

// begin stores that a request is under way, so that no crash can hide it, and returns the request.
func (t *turn) begin(ctx context.Context, action operation.Action, at site) (request, error) {
	send, err := t.prepare(ctx, action, at)
	if err != nil {
		return nil, err
	}
	if action != operation.Delete {
		if set, err := t.parameters(ctx); err == nil {
			t.memo.sentSecrets = set.Secrets()
		}
	}
	t.record().Begin(action, time.Now())
	t.memo.pollingSince = time.Time{}
	return send, t.save(ctx, t.claimStatus)
}

// followUp returns the wait before the next turn.
func (t *turn) followUp(ctx context.Context, at site, outcome operation.Outcome, err error) (time.Duration, error) {
	m := t.memo
	failure, failed := errors.AsType[*osb.Error](err)
	if failed && failure.Code == osb.CodeMaintenanceInfoConflict {
		t.relists.request(client.ObjectKeyFromObject(at.broker))
	}
	if !failed || failure.Fault != osb.Unreachable {
		m.outOfReachSince = time.Time{}
	} else if t.stranded(ctx, at.broker) {
		return 0, t.letGo(ctx, outcome.Message)
	}
	if outcome.State == osb.StateInProgress {
		// The memo knows the first second better; the status outlasts a restart.
		pace := func(polled time.Duration) time.Duration { return pollPause(max(polled, t.record().Age(time.Now()))) }
		return m.pause(pace, &m.pollingSince, outcome.RetryAfter), nil
	}
	// A Secret may have changed while the broker worked, and its event is spent.
	switch next := t.record().Decide(func() bool { return t.drifted(ctx) }); {
	case next == operation.Release:
		return 0, t.setFinalizer(ctx, t.object(), false)
	case next == operation.Rest && (outcome.State == osb.StateSucceeded || outcome.Final):
		m.reset()
		return 0, nil
	case outcome.State == osb.StateSucceeded && m.failingSince.IsZero():
		return atOnce, nil
	}
	return m.pause(retryPause, &m.failingSince, outcome.RetryAfter), nil
}

// block reports an obstacle. What removes one is watched, so the wait is only a safety net.
func (t *turn) block(ctx context.Context, o *obstacle) (time.Duration, error) {
	event := t.record().Block(o.Reason, printable(o.Message, maxMessage))
	if err := t.save(ctx, t.claimStatus); err != nil {
		return 0, err
	}
	t.tell(t.object(), t.memo, event)
	if o.Reason == v1beta1.ReasonErrorGettingAuthCredentials {
		if at, err := t.locate(ctx, operation.Delete); err == nil && t.stranded(ctx, at.broker) {
			return 0, t.letGo(ctx, o.Message)
		}
		return t.memo.pause(retryPause, &t.memo.failingSince, 0), nil
	}
	return longestRetryPause, nil
}

// stranded notes that a broker cannot be reached, and reports whether it is going
// with the object's namespace, as its pods and credentials may have already.
// Waiting for it would keep the namespace for ever.
func (t *turn) stranded(ctx context.Context, broker v1beta1.Broker) bool {
	t.memo.outOfReachSince = cmp.Or(t.memo.outOfReachSince, time.Now())
	if broker.GetNamespace() == "" || t.object().GetDeletionTimestamp() == nil || time.Since(t.memo.outOfReachSince) < t.requestTimeout {
		return false
	}
	namespace, err := t.namespace(ctx, t.object().GetNamespace())
	return err == nil && namespace.DeletionTimestamp != nil
}

func (t *turn) letGo(ctx context.Context, why string) error {
	klog.FromContext(ctx).Info("Letting go without the broker's confirmation", "why", why)
	return t.setFinalizer(ctx, t.object(), false)
}

// conceal makes a broker's text fit for a status: it may repeat what it was sent.
func (t *turn) conceal(ctx context.Context, text string, credentials []string) string {
	if text == "" {
		return ""
	}
	present, _ := t.parameters(ctx) // After a restart, this is all that is known of what was sent.
	return printable(parameters.Conceal(text, slices.Concat(t.memo.sentSecrets, present.Secrets(), credentials)...), maxMessage)
}

// save writes the status if it has changed.
func (t *turn) save(ctx context.Context, write func(context.Context, client.Object, any) error) error {
	if t.snapshot() == t.stored {
		return nil
	}
	err := write(ctx, t.object(), t.status())
	t.stored = t.snapshot()
	return err
}

func (t *turn) snapshot() string {
	data, _ := json.Marshal(t.status()) // It came from JSON.
	return string(data)
}
