package project

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

const (
	retryInterval = 250 * time.Millisecond
	// Once an operator's pods are ready, it gets definitionTimeout to add its kinds, and webhookTimeout to answer.
	definitionTimeout = 5 * time.Second
	webhookTimeout    = 30 * time.Second
)

// finishWorkloads applies what has waited for the services or for an operator, and waits for all workloads.
func (a *applier) finishWorkloads(ctx context.Context, r steps.Reporter) error {
	postponed, err := a.applyObjects(ctx, a.unapplied(), r)
	if len(postponed) > 0 {
		err = a.applyWhenServed(ctx, postponed, r)
	}
	if err != nil {
		return err
	}
	err = a.await(ctx, a.newMonitor(a.workloads(), r), r.Progress)
	a.stale = false // No stage is left to plan for.
	return err
}

// applyWhenServed keeps trying while the other workloads start, since one of them may in turn need what it applies.
func (a *applier) applyWhenServed(ctx context.Context, objects []objectPlan, r steps.Reporter) error {
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer cancel()
	others, ended := a.newMonitor(a.workloads(), r), make(chan error, 1)
	group.Go(func() { ended <- a.await(ctx, others, r.Progress) })

	var reason error
	var readyAt time.Time
	err := wait.PollUntilContextCancel(ctx, retryInterval, false, func(ctx context.Context) (bool, error) {
		if objects, reason = a.applyRound(ctx, objects, r); len(objects) == 0 {
			return true, nil
		}
		select {
		case err := <-ended:
			if readyAt = time.Now(); err != nil {
				return true, err
			}
		default:
		}
		timeout := definitionTimeout
		if isWebhookDown(reason) {
			timeout = webhookTimeout
		}
		return !readyAt.IsZero() && time.Since(readyAt) > timeout, nil
	})
	return errors.Join(err, reason)
}

// workloads returns the objects to wait for that are as the project wants them by now.
func (a *applier) workloads() []ref {
	refs := slices.AppendSeq(a.chartWorkloads(), maps.Keys(a.applied))
	for _, m := range a.want.objects {
		refs = append(refs, refOf(m.Unstructured))
	}
	pending := a.unapplied()
	return sortRefs(slices.DeleteFunc(refs, func(r ref) bool {
		return !hasReadiness(r) || slices.ContainsFunc(pending, func(o objectPlan) bool { return o.ref == r })
	}))
}

func (a *applier) newMonitor(refs []ref, r steps.Reporter) *monitor {
	m := &monitor{kube: a.kube, logs: a.logs, show: func(key, text string) { a.warnOnce(r, key, text) }}
	for _, workload := range refs {
		before := a.applied[workload].pods
		m.trackers = append(m.trackers, &tracker{ref: workload, booted: a.Booted, wasCrashing: before.crashing, crashedAfter: before.crashedAfter})
	}
	return m
}

func (a *applier) await(ctx context.Context, m *monitor, progress func(string)) error {
	if len(m.trackers) == 0 {
		return nil
	}
	return ready.Await(ctx, a.kube, progress, m.check())
}

// showCrashes shows, until stop is called, those of the workloads that this start has already
// applied. It is for a step that waits for something else, so it never fails.
func (a *applier) showCrashes(ctx context.Context, r steps.Reporter) (stop func()) {
	refs := slices.DeleteFunc(slices.Collect(maps.Keys(a.applied)), func(r ref) bool { return !hasReadiness(r) })
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	group.Go(func() { _ = a.await(ctx, a.newMonitor(refs, r), func(string) {}) })
	return func() {
		cancel()
		group.Wait()
	}
}
