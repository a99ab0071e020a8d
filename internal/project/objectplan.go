package project

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Kinds, for [ref.is].
const (
	kindDeployment  = "Deployment.apps"
	kindStatefulSet = "StatefulSet.apps"
	kindDaemonSet   = "DaemonSet.apps"
	kindJob         = "Job.batch"
	kindPod         = "Pod"
)

// followsInputs reports whether an object can be made to start its pods anew. Those of a CronJob always are.
func followsInputs(r ref) bool {
	return r.is(kindDeployment, kindStatefulSet, kindDaemonSet, kindJob, kindPod)
}

// liveObject is an object of the manifests as the cluster has it.
type liveObject struct {
	live *unstructured.Unstructured
	// applied is what applying the manifest would make of it, unless there is a refusal.
	applied *unstructured.Unstructured
	refusal error
}

// objectPlan is what to do to one object.
type objectPlan struct {
	ref     ref
	changes []Change
	// manifest is nil for a workload that is only restarted, and live for an object that is new.
	manifest *manifest
	live     *unstructured.Unstructured
	// late is for a workload that waits for the services.
	late bool
	// needs are the Secrets and ConfigMaps that have to be applied first.
	needs []ref

	versions versions
	// restart rolls its pods, and replace deletes it first.
	restart, replace bool
	// scaleUp gives it the one replica that it would have if it were new.
	scaleUp bool
	// deletePods are those that would sit out a back-off, or hold up a rollout.
	deletePods []string
	// pods are those from before the change.
	pods podSummary
}

func (w *wanted) object(r ref) *manifest {
	for i := range w.objects {
		if m := &w.objects[i]; m.GetName() == r.Name && refOf(m.Unstructured) == r {
			return m
		}
	}
	return nil
}

func (p *planner) planObjects() {
	for i := range p.want.objects {
		if plan := p.planObject(&p.want.objects[i]); len(plan.changes) > 0 {
			p.objects = append(p.objects, plan)
		}
	}
}

func (p *planner) planObject(m *manifest) objectPlan {
	r := refOf(m.Unstructured)
	have, pods, inputs := p.have.objects[r], p.have.pods[r], p.inputsOf(m.Unstructured)
	plan := objectPlan{ref: r, manifest: m, live: have.live, pods: pods}
	add := func(action Action, detail string) { plan.changes = append(plan.changes, p.change(action, r, detail)) }
	for _, in := range inputs {
		_, isProjects := p.want.services[in.Name]
		plan.late = plan.late || in.Kind == kindService && isProjects
		plan.needs = append(plan.needs, in.ref)
	}
	if have.live == nil || have.live.GetDeletionTimestamp() != nil {
		_, plan.versions = p.follow(nil, inputs)
		plan.replace = have.live != nil
		add(Created, "")
		return plan
	}

	var why string
	why, plan.versions = p.follow(have.live, inputs)
	edited := ""
	switch {
	case r.is(kindJob) && apierrors.IsInvalid(have.refusal) && strings.Contains(have.refusal.Error(), "field is immutable"):
		why = "its manifest changed"
	case have.refusal != nil:
		edited = "its manifest"
		if !awaitsServer(have.refusal) {
			p.obstacles = append(p.obstacles, fmt.Sprintf("the cluster refuses %s: %v", r, have.refusal))
		}
	default:
		edited = enumerate(changedFields(have.live, have.applied))
		// A manifest with nothing but a name leaves no trace of who applied it.
		if edited == "" && !appliedByProject(have.live) && appliedByProject(have.applied) {
			edited = "taken into the project"
		}
	}

	// A Job or a Pod cannot be restarted, only made again.
	if r.is(kindJob, kindPod) {
		if why == "" && (pods.failed || pods.crashLoop) {
			why = "it had failed"
		}
		plan.replace = why != ""
		switch {
		case plan.replace && r.is(kindJob):
			add(Rerun, why)
		case plan.replace:
			add(Restarted, why)
		case edited != "":
			add(Updated, edited)
		}
		return plan
	}

	if edited != "" {
		add(Updated, edited)
	}
	if plan.scaleUp = r.is(kindDeployment, kindStatefulSet) && staysScaledToZero(m.Unstructured, have.applied); plan.scaleUp {
		add(Repaired, "it was scaled to 0")
	}
	if plan.restart = why != ""; plan.restart {
		add(Restarted, why)
	} else if pods.crashLoop && edited == "" {
		// Its cause may be mended by now, and the kubelet would wait for up to five minutes.
		add(Restarted, "it kept crashing")
	}
	// A StatefulSet does not replace a pod that is not ready.
	if pods.crashLoop && !plan.restart || r.is(kindStatefulSet) {
		plan.deletePods = pods.unready
	}
	return plan
}

// staysScaledToZero reports whether applying a manifest would leave it with no pod, though it does not ask for that.
func staysScaledToZero(manifest, applied *unstructured.Unstructured) bool {
	if applied == nil {
		return false
	}
	asked, _, _ := unstructured.NestedFieldNoCopy(manifest.Object, "spec", "replicas")
	replicas, found, _ := unstructured.NestedInt64(applied.Object, "spec", "replicas")
	return asked == nil && found && replicas == 0
}

func (o *observer) observeWorkloads(ctx context.Context, want *wanted, have *observed) error {
	if len(want.images)+len(want.charts) == 0 {
		return nil
	}
	var kinds []ref
	for _, namespace := range want.namespaces() {
		for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
			kinds = append(kinds, ref{Kind: kind, Namespace: namespace})
		}
	}
	lists, err := gather(ctx, kinds, func(ctx context.Context, kind ref) (list unstructured.UnstructuredList, _ bool, _ error) {
		list.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind(kind.Kind + "List"))
		if err := o.kube.List(ctx, &list, client.InNamespace(kind.Namespace)); err != nil {
			return list, false, fmt.Errorf("list the %ss of namespace %s: %w", kind.Kind, kind.Namespace, err)
		}
		return list, true, nil
	})
	for _, kind := range kinds {
		for _, workload := range lists[kind].Items {
			have.workloads = append(have.workloads, &workload)
		}
	}
	return err
}

// planOutsiders restarts what runs one of the project's images but comes from elsewhere, such as a chart.
// What has left the manifests, or is in another project's, is not among them.
func (p *planner) planOutsiders() {
	for _, workload := range p.have.workloads {
		r := refOf(workload)
		if appliedByProject(workload) || p.want.object(r) != nil || workload.GetDeletionTimestamp() != nil || p.have.recorded[chartOf(workload)] != nil {
			continue
		}
		inputs := p.imageInputs(workload)
		if p.want.hasChart(chartOf(workload)) {
			inputs = p.chartInputs(workload)
		}
		late := slices.ContainsFunc(inputs, func(in input) bool { return in.Kind != kindImage })
		if why, next := p.follow(workload, inputs); why != "" {
			p.objects = append(p.objects, objectPlan{ref: r, changes: []Change{p.change(Restarted, r, why)}, live: workload, versions: next, restart: true, late: late})
		}
	}
}

// waitsFor reports whether the object needs any of the others.
func (o objectPlan) waitsFor(others []objectPlan) bool {
	return slices.ContainsFunc(others, func(other objectPlan) bool { return slices.Contains(o.needs, other.ref) })
}
