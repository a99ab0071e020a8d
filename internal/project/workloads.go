package project

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

// podTimeout covers the kubelet's first retries, by which a pod that
// started before its Secret or its database gets over that.
const podTimeout = time.Minute

func (a *applier) awaitWorkloads(ctx context.Context, r steps.Reporter) error {
	var checks []ready.Check
	for _, object := range a.awaited {
		if ready.Applies(object) {
			checks = append(checks, a.isReady(object))
		}
	}
	return ready.Await(ctx, a.kube, r.Progress, checks...)
}

func (a *applier) isReady(object *unstructured.Unstructured) ready.Check {
	ofItsKind := &unstructured.UnstructuredList{}
	ofItsKind.SetGroupVersionKind(object.GroupVersionKind().GroupVersion().WithKind(object.GetKind() + "List"))
	return ready.Check{Namespace: object.GetNamespace(), Watch: []client.ObjectList{ofItsKind, &corev1.PodList{}}, Run: func(ctx context.Context) error {
		verdict, err := a.judge(ctx, object.DeepCopy())
		if err != nil {
			verdict = ready.Verdict{State: ready.Blocked, Detail: err.Error()}
		}
		reason := failure.Hint(fmt.Errorf("%s is not ready: %s", describe(object), verdict.Detail),
			"look closer with: tsbup exec -- kubectl describe -n %s %s", object.GetNamespace(), describe(object))
		switch verdict.State {
		case ready.Ready:
			return nil
		case ready.Blocked:
			return ready.Stuck(reason, podTimeout)
		case ready.Doomed, ready.Failed:
			return ready.Stuck(reason, 0)
		default:
			return reason
		}
	}}
}

func (a *applier) judge(ctx context.Context, object *unstructured.Unstructured) (ready.Verdict, error) {
	switch err := a.kube.Get(ctx, client.ObjectKeyFromObject(object), object); {
	case apierrors.IsNotFound(err) && object.GetKind() == "Job": // It may be deleted as soon as it has ended.
		return ready.Verdict{State: ready.Ready}, nil
	case apierrors.IsNotFound(err):
		return ready.Verdict{State: ready.Failed, Detail: "it has been deleted"}, nil
	case err != nil:
		return ready.Verdict{}, err
	}
	return (&ready.Checker{User: a.kube, Cluster: a.kube}).Check(ctx, object)
}
