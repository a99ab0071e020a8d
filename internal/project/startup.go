package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/template/compose"
)

// milestones tell the services of one start how far another has come. A failure ends the start, so it has none.
type milestones struct {
	started, ready chan struct{}
	start          func()
}

func newMilestones(names []string) map[string]milestones {
	all := map[string]milestones{}
	for _, name := range names {
		started := make(chan struct{})
		all[name] = milestones{started, make(chan struct{}), sync.OnceFunc(func() { close(started) })}
	}
	return all
}

// inTurn runs ensure once the services that the named one depends on have come far enough.
func (a *applier) inTurn(ctx context.Context, name string, all map[string]milestones, r steps.Reporter, ensure func(context.Context) error) (err error) {
	if c := a.translated[name]; c == nil {
		err = ensure(ctx)
	} else if err = awaitDependencies(ctx, c, all, r); err == nil {
		err = a.ensureContainer(ctx, c, all[name], r, ensure)
	}
	if err == nil {
		all[name].start()
		close(all[name].ready)
	}
	return err
}

func awaitDependencies(ctx context.Context, c *container, all map[string]milestones, r steps.Reporter) error {
	for _, dependency := range c.DependsOn {
		reached := all[dependency.Name].started
		if dependency.Ready {
			reached = all[dependency.Name].ready
		}
		select {
		case <-reached:
			continue
		case <-time.After(time.Second):
			r.Progress("waiting for service " + dependency.Name)
		}
		select {
		case <-reached:
		case <-ctx.Done():
			return fmt.Errorf("waiting for service %s: %w", dependency.Name, ctx.Err())
		}
	}
	return nil
}

func (a *applier) ensureContainer(ctx context.Context, c *container, own milestones, r steps.Reporter, ensure func(context.Context) error) error {
	if a.plan.services[c.Name].settled {
		return a.own(ctx, c, true)
	}
	watched, giveUp := context.WithCancelCause(ctx)
	var lastCrash error
	var watcher sync.WaitGroup
	watcher.Go(func() { lastCrash = a.watchContainer(watched, c, own, r, giveUp) })
	err := ensure(watched)
	if cause := context.Cause(watched); cause != nil && ctx.Err() == nil {
		err = cause
	}
	giveUp(nil)
	if watcher.Wait(); err != nil && ctx.Err() == nil {
		err = errors.Join(err, lastCrash)
	}

	// Without a probe, a pod that is about to crash is ready too.
	if workload := (ref{c.Workload.Group, c.Workload.Kind, a.Namespace, c.Name}); err == nil && !workload.is(kindJob) {
		err = a.await(ctx, a.newMonitor([]ref{workload}, r), r.Progress)
	}
	return cmp.Or(err, a.own(ctx, c, err == nil))
}

// watchContainer follows the service's new pods until ctx ends, and returns their last crash. It reads
// the log at once, since the broker removes what a failed provision has made.
func (a *applier) watchContainer(ctx context.Context, c *container, own milestones, r steps.Reporter, giveUp func(error)) (lastCrash error) {
	changed := kube.Changes(ctx, a.kube, a.Namespace, 250*time.Millisecond, &corev1.PodList{})
	began, read := time.Now(), map[string]bool{}
	for {
		var list corev1.PodList
		_ = a.kube.List(ctx, &list, client.InNamespace(a.Namespace), client.MatchingLabels{compose.LabelService: c.Name}) // The next look may succeed.
		pods := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool {
			return pod.Annotations[compose.AnnotationRevision] != c.Revision || pod.DeletionTimestamp != nil
		})
		for _, crash := range crashesOf(pods, a.Booted) {
			if read[crash.id()] {
				continue
			}
			text := fmt.Sprintf("service %s: %s", c.Name, crash)
			excerpt, found := crash.log(ctx, a.logs)
			if read[crash.id()] = found; excerpt != "" {
				a.warnOnce(r, c.Name+excerpt, text+"; its log ends with:\n"+excerpt)
			}
			lastCrash = errors.New(text)
		}
		for _, pod := range pods {
			for _, status := range pod.Status.ContainerStatuses {
				running := status.State.Running
				if running != nil || status.State.Terminated != nil {
					own.start()
				}
				if running != nil && !status.Ready && c.HealthyWithin > 0 && min(time.Since(began), time.Since(running.StartedAt.Time)) > c.HealthyWithin {
					giveUp(failure.Hint(fmt.Errorf("service %s is unhealthy: its health check has not passed in %s", c.Name, c.HealthyWithin),
						"see its log with: tsbup logs %s; and the check's output with: tsbup exec -- kubectl describe -n %s pod %s", c.Name, a.Namespace, pod.Name))
				}
			}
		}
		select {
		case <-changed:
		case <-time.After(time.Second):
		case <-ctx.Done():
			return lastCrash
		}
	}
}
