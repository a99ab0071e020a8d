package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/broker/readiness"
	"github.com/tsbup/tsbup/internal/failure"
)

const (
	// A workload's news is in its pods as much as in itself, so it is polled.
	pollInterval = 200 * time.Millisecond
	// podPatience covers the kubelet's first retries, by which a pod that
	// started before its Secret or its database gets over that.
	podPatience = time.Minute
)

func (a *applier) awaitWorkloads(ctx context.Context, r Reporter) error {
	for _, object := range a.awaited {
		if !readiness.Applies(object) {
			continue
		}
		err := a.await(ctx, object, r)
		if errors.Is(err, context.Canceled) {
			return err
		}
		if err != nil {
			return failure.Hint(fmt.Errorf("%s is not ready: %w", describe(object), err),
				"look closer with: tsbup exec -- kubectl describe -n %s %s", object.GetNamespace(), describe(object))
		}
	}
	return nil
}

func (a *applier) await(ctx context.Context, object *unstructured.Unstructured, r Reporter) error {
	var (
		checker    = readiness.Checker{User: a.kube, Cluster: a.kube}
		waitingFor string
		stuckSince time.Time
	)
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		if err := a.kube.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			if object.GetKind() == "Job" { // It may be deleted as soon as it has ended.
				err = client.IgnoreNotFound(err)
			}
			return true, err
		}
		verdict, err := checker.Check(ctx, object)
		if err != nil || verdict.State == readiness.Ready {
			return true, err
		}
		stuck := verdict.State == readiness.Stuck
		if stuck {
			stuckSince = cmp.Or(stuckSince, time.Now())
		}
		if verdict.State == readiness.Failed || stuck && time.Since(stuckSince) > podPatience {
			return false, errors.New(verdict.Detail)
		}
		if verdict.Detail != waitingFor {
			waitingFor = verdict.Detail
			r.Progress(describe(object) + ": " + waitingFor)
		}
		return false, nil
	})
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("the time is up, and %s", cmp.Or(waitingFor, "it has not been looked at"))
	}
	return err
}
