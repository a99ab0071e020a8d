package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/helm"
	"github.com/tsbup/tsbup/internal/steps"
)

// chart is a release that the project wants.
type chart struct {
	ref
	*helm.Package
}

// liveChart is a release as the cluster has it.
type liveChart struct {
	*helm.Status
	// objects has nil for those that are gone.
	objects map[ref]*unstructured.Unstructured
	pods    map[ref]podSummary
}

// chartRef is how an inventory lists a release, which is no object.
func chartRef(namespace, name string) ref { return ref{"helm.sh", kindChart, namespace, name} }

func (r ref) isChart() bool { return r == chartRef(r.Namespace, r.Name) }

// chartOf returns the release that an object says it belongs to.
func chartOf(object *unstructured.Unstructured) ref {
	annotations := object.GetAnnotations()
	return chartRef(annotations["meta.helm.sh/release-namespace"], annotations["meta.helm.sh/release-name"])
}

// readCharts downloads them side by side, and returns them in the file's order.
func readCharts(ctx context.Context, env *config.Environment) ([]chart, error) {
	charts := make([]chart, len(env.Charts))
	group, ctx := errgroup.WithContext(ctx)
	for i, name := range env.ChartNames() {
		group.Go(func() error {
			c := env.Charts[name]
			opened, err := helm.Open(ctx, helm.Source{Chart: c.Chart, Repo: c.Repo, Version: c.Version}, c.Values, c.Set)
			if err != nil {
				return fmt.Errorf("chart %s: %w", name, err)
			}
			charts[i] = chart{chartRef(c.Namespace, name), opened}
			return nil
		})
	}
	return charts, group.Wait()
}

func (o *observer) wantedCharts() []chart {
	charts := slices.Clone(o.charts)
	for i := range charts {
		charts[i].Namespace = cmp.Or(charts[i].Namespace, o.Namespace)
	}
	return charts
}

func (w *wanted) hasChart(r ref) bool {
	return slices.ContainsFunc(w.charts, func(c chart) bool { return c.ref == r })
}

func (o *observer) observeCharts(ctx context.Context, want *wanted, have *observed) (err error) {
	var refs []ref
	for _, c := range want.charts {
		refs = append(refs, c.ref)
	}
	have.charts, err = gather(ctx, refs, func(ctx context.Context, r ref) (liveChart, bool, error) {
		status, refs, err := o.releaseStatus(ctx, o.kube, r)
		if status == nil {
			return liveChart{}, false, err
		}
		objects, err := gather(ctx, refs, func(ctx context.Context, r ref) (*unstructured.Unstructured, bool, error) {
			object, _, err := getObject(ctx, o.kube, r, "")
			return object, true, ignoreUnserved(err)
		})
		if err != nil {
			return liveChart{}, false, err
		}
		pods, err := o.summarizeRollouts(ctx, objects)
		return liveChart{status, objects, pods}, true, err
	})
	return err
}

func (o *observer) summarizeRollouts(ctx context.Context, objects map[ref]*unstructured.Unstructured) (map[ref]podSummary, error) {
	var workloads []*unstructured.Unstructured
	for r, object := range objects {
		if object != nil && r.is(kindDeployment, kindStatefulSet, kindDaemonSet) {
			workloads = append(workloads, object)
		}
	}
	pods, err := listPods(ctx, o.kube, workloads)
	summaries := map[ref]podSummary{}
	for _, workload := range workloads {
		summaries[refOf(workload)] = pods.summarize(workload, o.Booted)
	}
	return summaries, err
}

// releaseStatus returns a release, or nil, and its objects.
func (o Options) releaseStatus(ctx context.Context, c client.Client, r ref) (*helm.Status, []ref, error) {
	release, err := helm.NewClientIn(ctx, o.Config, r.Namespace, r.Name)
	if err != nil {
		return nil, nil, err
	}
	status, err := release.Status()
	if status == nil {
		return nil, nil, err
	}
	var refs []ref
	scopes := scopeCache{kube: c}
	for _, object := range status.Objects {
		// A List has no name, and neither has an object that leaves it to the server.
		if own := refOf(object); own.Name != "" {
			own.Namespace = scopes.namespaceOf(own.groupKind(), cmp.Or(own.Namespace, r.Namespace))
			refs = append(refs, own)
		}
	}
	return status, refs, nil
}

// observeLeftoverCharts adds to recorded a stand-in for each of the releases that a project deployed and that still exists.
func (o *observer) observeLeftoverCharts(ctx context.Context, refs []ref, recorded map[ref]*unstructured.Unstructured) error {
	for _, r := range refs {
		status, _, err := o.releaseStatus(ctx, o.kube, r)
		if err != nil {
			return err
		}
		if status != nil && status.Ours {
			recorded[r] = &unstructured.Unstructured{}
			recorded[r].SetNamespace(r.Namespace)
		}
	}
	return nil
}

// chartWorkloads returns what there is to wait for in the project's releases.
func (a *applier) chartWorkloads() []ref {
	var refs []ref
	for _, live := range a.have.charts {
		for r, object := range live.objects {
			if object != nil && !r.is("PersistentVolumeClaim") {
				refs = append(refs, r)
			}
		}
	}
	return refs
}

// chartStep is for the charts that come before the manifests, or for those that wait for them and the services.
func (a *applier) chartStep(late bool) []step {
	isDue := func(c chartPlan) bool { return late || !c.late }
	name := map[bool]string{false: "charts", true: "dependent charts"}[late]
	wanted := slices.ContainsFunc(a.plan.charts, func(c chartPlan) bool { return c.late == late })
	return []step{{name, wanted, func(ctx context.Context, r steps.Reporter) error {
		for _, plan := range a.plan.charts {
			if !isDue(plan) {
				break
			}
			if err := a.applyChart(ctx, plan, r); err != nil {
				return failure.Hint(fmt.Errorf("chart %s: %w", plan.Name, err), "the release is left as it is; mend the chart or its values, and start again")
			}
		}
		return nil
	}}}
}

func (a *applier) applyChart(ctx context.Context, plan chartPlan, r steps.Reporter) error {
	r.Progress("installing " + plan.Name)
	release, err := helm.NewClientIn(ctx, a.Config, plan.Namespace, plan.Name)
	if err != nil {
		return err
	}
	if err := a.prepareChart(ctx, plan); err != nil {
		return err
	}
	supervisor := a.supervise(ctx, plan, r)
	if plan.change.Action != Repaired {
		err = release.Deploy(ctx, plan.Package, supervisor)
	} else if err = release.Restore(); err == nil {
		err = a.awaitChart(ctx, plan, sortedRefs(a.have.charts[plan.ref].objects), r)
	}
	if err == nil {
		a.did(plan.change)
	}
	return err
}

// prepareChart clears away what the wait for a release would otherwise fail on.
func (a *applier) prepareChart(ctx context.Context, plan chartPlan) error {
	if _, exists := a.have.namespaces[plan.Namespace]; !exists {
		err := a.kube.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: plan.Namespace}})
		if client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("create namespace %s: %w", plan.Namespace, err)
		}
	}
	for _, job := range plan.failedJobs {
		if err := a.deleteObject(ctx, job); err != nil {
			return fmt.Errorf("delete %s, which had failed: %w", refOf(job), err)
		}
	}
	for _, restart := range a.unapplied() {
		if restart.manifest == nil && chartOf(restart.live) == plan.ref {
			if err := a.applyObject(ctx, restart); err != nil {
				return err
			}
			delete(a.applied, restart.ref) // The upgrade may remove it, and then it must not be waited for.
		}
	}
	return nil
}

// supervise has a release waited for as the manifests are, and keeps its data.
func (a *applier) supervise(ctx context.Context, plan chartPlan, r steps.Reporter) helm.Supervisor {
	return helm.Supervisor{
		Await: func(objects []*unstructured.Unstructured) error {
			var refs []ref
			for _, object := range objects {
				refs = append(refs, refOf(object))
			}
			return a.awaitChart(ctx, plan, refs, r)
		},
		Keep: func(object *unstructured.Unstructured) bool {
			if !a.mayHoldData(ctx, refOf(object)) {
				return false
			}
			warning := fmt.Sprintf("%s has left chart %s; that may hold data, so it stays until you delete it with kubectl", refOf(object), plan.Name)
			a.warnOnce(r, warning, warning)
			return true
		},
	}
}

// mayHoldData is also true of an object that owns a claim, and of one of which that cannot be told.
func (a *applier) mayHoldData(ctx context.Context, r ref) bool {
	if holdsData(r) {
		return true
	}
	live, found, err := getObject(ctx, a.kube, r, "")
	if !found {
		return err != nil
	}
	owners, err := listClaimOwners(ctx, a.kube)
	return err != nil || owners[live.GetUID()]
}

// awaitChart leaves claims to the pods that mount them, which may come later.
func (a *applier) awaitChart(ctx context.Context, plan chartPlan, refs []ref, r steps.Reporter) error {
	for _, workload := range refs {
		for _, name := range plan.deletePods[workload] {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: workload.Namespace, Name: name}}
			if err := a.kube.Delete(ctx, pod); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("delete pod %s of %s: %w", name, workload, err)
			}
		}
	}
	refs = slices.DeleteFunc(refs, func(r ref) bool { return !hasReadiness(r) || r.is("PersistentVolumeClaim") })
	return a.await(ctx, a.newMonitor(refs, r), r.Progress)
}

func (a *applier) removeChart(ctx context.Context, leftover removal, r steps.Reporter) error {
	namespace := leftover.object.GetNamespace()
	release, err := helm.NewClientIn(ctx, a.Config, namespace, leftover.Name)
	if err == nil {
		err = release.Remove(ctx, a.supervise(ctx, chartPlan{chart: chart{ref: chartRef(namespace, leftover.Name)}}, r))
	}
	if err != nil {
		return failure.Hint(fmt.Errorf("remove chart %s: %w", leftover.Name, err), "see what it has with: tsbup exec -- helm get all -n %s %s", namespace, leftover.Name)
	}
	return nil
}
