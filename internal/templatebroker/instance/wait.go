package instance

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/template"
)

const (
	// provisionTimeout is how long a pod may fail to start. It may need another
	// that is slow, or an image that the user is about to load.
	provisionTimeout = 5 * time.Minute
	// updateTimeout is short, because the user cannot correct an update before it has ended.
	updateTimeout = 30 * time.Second
)

// wait ends the operation once all objects are ready. Those that have to come
// after the others, such as a deployment's post hook, are made on the way.
func (r *run) wait(ctx context.Context) error {
	last, first := partition(r.record.Objects, template.AfterReady)
	if done, err := r.await(ctx, first); !done {
		return err
	}
	for _, obj := range last {
		if err := r.put(ctx, obj); err != nil {
			return err
		}
	}
	if done, err := r.await(ctx, last); !done {
		return err
	}
	if err := r.keepClaims(ctx); err != nil {
		return err
	}
	setSucceeded(r.instance)
	return nil
}

// await reports whether objects are ready. If not, it tells of the one that is worst off.
func (r *run) await(ctx context.Context, objects []*unstructured.Unstructured) (bool, error) {
	op := r.instance.Status.Operation
	checker := ready.Checker{User: r.user, Cluster: r.own, Since: op.StartTime.Time}
	if time.Since(op.StartTime.Time) > provisionTimeout {
		checker.Since = time.Time{} // An old pod that is still there is not going to be replaced.
	}
	var worst ready.Verdict
	for _, obj := range objects {
		if !ready.Applies(obj) || !template.Awaited(obj) {
			continue
		}
		object := idOf(obj)
		live, err := fetch(ctx, r.user, refTo(obj))
		switch {
		case apierrors.IsNotFound(err) && object.is("Job"):
			continue // A Job may delete itself when it is done.
		case apierrors.IsNotFound(err), err == nil && !owns(r.instance, live):
			return false, refuse(Invalid, "%s was deleted before it was ready", object)
		case err != nil:
			return false, userError(err, "wait for", object)
		}
		verdict, err := checker.Check(ctx, live)
		if err != nil {
			return false, err
		}
		if verdict.State > worst.State {
			worst, r.blocker = verdict, live
		}
	}
	if worst.State == ready.Ready {
		return true, nil
	}

	if shouldGiveUp(op.Type, worst.State, time.Since(op.StartTime.Time)) {
		return false, refuse(Invalid, "%s failed: %s", idOf(r.blocker), worst.Detail)
	}
	setWaiting(r.instance, r.record.redact("waiting for "+idOf(r.blocker).String()+": "+worst.Detail))
	return false, nil
}

// shouldGiveUp reports whether to give up on an object that is in the given state after so long.
func shouldGiveUp(op templatev1.OperationType, state ready.State, elapsed time.Duration) bool {
	switch {
	case state == ready.Failed:
		return true
	case op == templatev1.OperationUpdate:
		// At first, a doomed pod may be the one that the update is replacing.
		return state >= ready.Blocked && elapsed > updateTimeout
	}
	return state == ready.Doomed || state == ready.Blocked && elapsed > provisionTimeout
}
