package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

// deletionTimeout is how long an object may take to go before its successor is given up.
const deletionTimeout = time.Minute

// restartedAt is an annotation of the pod template, apart from kubectl's so that neither undoes the other.
var restartedAt = []string{"spec", "template", "metadata", "annotations", "tsbup.dev/restartedAt"}

// observeObjects has the cluster try each manifest, since only it knows its defaults and its admission.
func (o *observer) observeObjects(ctx context.Context, want *wanted, have *observed) (err error) {
	var refs []ref
	for _, m := range want.objects {
		refs = append(refs, refOf(m.Unstructured))
	}
	have.objects, err = gather(ctx, refs, func(ctx context.Context, r ref) (object liveObject, found bool, err error) {
		m := want.object(r)
		// A write by someone else between the two requests would look like an edit.
		for range 5 {
			if object.live, found, err = getObject(ctx, o.kube, r, m.GroupVersionKind().Version); !found {
				return object, false, ignoreUnserved(err)
			}
			object.applied, object.refusal = write(ctx, client.NewDryRunClient(o.kube), withRecords(m.Unstructured, object.live), object.live)
			if object.refusal != nil {
				object.applied = nil
				break
			}
			if object.applied.GetResourceVersion() == object.live.GetResourceVersion() {
				break
			}
		}
		return object, true, ctx.Err()
	})
	if err != nil {
		return err
	}
	var workloads []*unstructured.Unstructured
	for r, object := range have.objects {
		if followsInputs(r) {
			workloads = append(workloads, object.live)
		}
	}
	pods, err := listPods(ctx, o.kube, workloads)
	have.pods = map[ref]podSummary{}
	for _, workload := range workloads {
		have.pods[refOf(workload)] = pods.summarize(workload, o.Booted)
	}
	return err
}

// ignoreUnserved is for an object whose server may be among the manifests. Applying it waits for that.
func ignoreUnserved(err error) error {
	if awaitsServer(err) {
		return nil
	}
	return err
}

// withRecords returns a copy of a manifest that keeps what earlier starts have noted on live, which may be nil.
func withRecords(manifest, live *unstructured.Unstructured) *unstructured.Unstructured {
	object := manifest.DeepCopy()
	for _, path := range [][]string{{"metadata", "annotations", inputsAnnotation}, restartedAt} {
		if live == nil {
			break
		}
		if value, found, _ := unstructured.NestedString(live.Object, path...); found {
			setText(object, value, path...)
		}
	}
	return object
}

// setText takes a null on its way, as from a bare "annotations:", for an empty mapping.
func setText(object *unstructured.Unstructured, value string, path ...string) {
	fields := object.Object
	for _, key := range path[:len(path)-1] {
		if _, ok := fields[key].(map[string]any); !ok {
			fields[key] = map[string]any{}
		}
		fields = fields[key].(map[string]any)
	}
	fields[path[len(path)-1]] = value
}

// applyManifests applies what does not read a service. What has to wait for an operator is left to the last stage.
func (a *applier) applyManifests(ctx context.Context, r steps.Reporter) error {
	if len(a.manifests) == 0 {
		r.Warning("the manifests hold no object")
	}
	postponed, err := a.applyObjects(ctx, slices.DeleteFunc(a.unapplied(), func(o objectPlan) bool { return o.late }), r)
	hasWorkloads := slices.ContainsFunc(a.want.objects, func(m manifest) bool { return followsInputs(refOf(m.Unstructured)) })
	if len(postponed) > 0 && (hasWorkloads || len(a.plan.charts) > 0 || isWebhookDown(err)) {
		return nil
	}
	return err
}

// unapplied includes a workload whose inputs a later stage has changed since this start applied it.
func (a *applier) unapplied() []objectPlan {
	return slices.DeleteFunc(slices.Clone(a.plan.objects), func(o objectPlan) bool {
		earlier, done := a.applied[o.ref]
		return done && (!o.restart || maps.Equal(o.versions, earlier.versions))
	})
}

// applyObjects gives a new CRD about three seconds to be served, and a new namespace to get its service
// account. It returns the objects that the cluster may take later, with the error of the first.
func (a *applier) applyObjects(ctx context.Context, objects []objectPlan, r steps.Reporter) (postponed []objectPlan, reason error) {
	err := wait.ExponentialBackoffWithContext(ctx, wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Steps: 7}, func(ctx context.Context) (bool, error) {
		objects, reason = a.applyRound(ctx, objects, r)
		return len(objects) == 0 || isWebhookDown(reason), nil
	})
	if !awaitsServer(reason) {
		return nil, cmp.Or(reason, err)
	}
	return objects, reason
}

// applyRound tries each object once. It ends at an error that time will not mend, and then returns no object.
func (a *applier) applyRound(ctx context.Context, objects []objectPlan, r steps.Reporter) (postponed []objectPlan, reason error) {
	for _, object := range objects {
		if object.waitsFor(postponed) {
			postponed = append(postponed, object)
			continue
		}
		r.Progress("applying " + object.ref.String())
		switch err := a.applyObject(ctx, object); {
		case err == nil:
		case awaitsServer(err) || apierrors.IsForbidden(err):
			postponed, reason = append(postponed, object), cmp.Or(reason, err)
		default:
			return nil, err
		}
	}
	return postponed, reason
}

// awaitsServer reports whether an error may pass once an operator runs.
func awaitsServer(err error) bool {
	var undiscovered *apiutil.ErrResourceDiscoveryFailed
	return meta.IsNoMatchError(err) || apierrors.IsNotFound(err) || apierrors.IsServiceUnavailable(err) || errors.As(err, &undiscovered) || isWebhookDown(err)
}

func isWebhookDown(err error) bool {
	return err != nil && (strings.Contains(err.Error(), "failed calling webhook") || strings.Contains(err.Error(), "conversion webhook for"))
}

func (a *applier) applyObject(ctx context.Context, plan objectPlan) error {
	result, err := a.writeObject(ctx, plan)
	if err == nil && plan.scaleUp {
		// Apart from the manifest, so that the project does not come to own the field.
		err = a.kube.Patch(ctx, result, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"replicas": 1}}`)))
	}
	switch {
	case plan.manifest != nil && (apierrors.IsInvalid(err) || meta.IsNoMatchError(err)):
		return plan.manifest.source.Errorf("apply %s: %w", plan.ref, err)
	case err != nil:
		return fmt.Errorf("apply %s: %w", plan.ref, err)
	}
	// An object that could not be tried beforehand may turn out to have been as wanted.
	if plan.changes[0].Action == Updated && result.GetResourceVersion() == plan.live.GetResourceVersion() {
		plan.changes = nil
	}
	a.applied[plan.ref] = plan
	a.did(plan.changes...)

	for _, name := range plan.deletePods {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: plan.ref.Namespace, Name: name}}
		if err := a.kube.Delete(ctx, pod); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete pod %s of %s: %w", name, plan.ref, err)
		}
	}
	return nil
}

// writeObject makes one write of the edit, the restart and the record, so that there is one rollout and no state between.
func (a *applier) writeObject(ctx context.Context, plan objectPlan) (*unstructured.Unstructured, error) {
	live := plan.live
	if plan.replace {
		if err := a.deleteObject(ctx, live); err != nil {
			return nil, err
		}
		live = nil
	}
	var object *unstructured.Unstructured
	if plan.manifest != nil {
		object = withRecords(plan.manifest.Unstructured, live)
	} else {
		object = live.DeepCopy()
	}
	if len(plan.versions) > 0 || len(recordedVersions(object)) > 0 {
		setText(object, plan.versions.String(), "metadata", "annotations", inputsAnnotation)
	}
	if plan.restart {
		setText(object, time.Now().Format(time.RFC3339Nano), restartedAt...)
	}
	if plan.manifest == nil {
		return object, a.kube.Patch(ctx, object, client.MergeFrom(live))
	}
	return write(ctx, a.kube, object, live)
}

// deleteObject returns once the object is gone. Its dependents may still be going.
func (a *applier) deleteObject(ctx context.Context, object *unstructured.Unstructured) error {
	err := a.kube.Delete(ctx, object.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground), client.Preconditions{UID: new(object.GetUID())})
	if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
		return err
	}
	return ready.Await(ctx, a.kube, func(string) {}, ready.Check{Run: func(ctx context.Context) error {
		left, found, err := getObject(ctx, a.kube, refOf(object), object.GroupVersionKind().Version)
		if found && left.GetUID() == object.GetUID() {
			err = fmt.Errorf("it is still being deleted, with the finalizers %q", left.GetFinalizers())
		}
		if err != nil {
			return ready.Stuck(err, deletionTimeout)
		}
		return nil
	}})
}
