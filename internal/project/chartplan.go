package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tsbup/tsbup/internal/kube/helm"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

// chartPlan is what to do to one release.
type chartPlan struct {
	chart
	change Change
	// late is for a chart that waits for the manifests and the services, and for those after it in the file.
	late       bool
	failedJobs []*unstructured.Unstructured
	// deletePods has, by workload, those that would sit out a back-off or hold up a rollout.
	deletePods map[ref][]string
}

func (p *planner) planCharts() {
	late := false
	for _, c := range p.want.charts {
		if c.Stale != nil {
			p.warnf("chart %s is the copy of an earlier start: %v", c.Name, c.Stale)
		}
		plan, live := chartPlan{chart: c, deletePods: map[ref][]string{}}, p.have.charts[c.ref]
		var damage []string
		for _, r := range sortedRefs(live.objects) {
			switch object := live.objects[r]; {
			case object == nil && !r.is(kindJob, kindPod): // Those may be deleted as soon as they have ended.
				damage = append(damage, r.String()+" was gone")
			case object != nil && r.is(kindJob) && judge(object, nil).State == ready.Failed:
				damage, plan.failedJobs = append(damage, r.String()+" had failed"), append(plan.failedJobs, object)
			case object != nil && live.wasScaledToZero(object):
				damage = append(damage, r.String()+" was scaled to 0")
			case live.pods[r].crashLoop:
				damage, plan.deletePods[r] = append(damage, r.String()+" kept crashing"), live.pods[r].unready
			case r.is(kindStatefulSet):
				plan.deletePods[r] = live.pods[r].unready
			}
		}
		if live.Status == nil {
			plan.change = p.change(Created, c.ref, c.Chart+" "+c.Version)
		} else if why := whyUpgrade(c.Content, live.Status); why != "" {
			plan.change = p.change(Updated, c.ref, why)
		} else if len(damage) > 0 {
			plan.change = p.change(Repaired, c.ref, enumerate(damage))
		} else {
			continue
		}
		late = late || p.readsProject(c)
		plan.late = late
		p.charts = append(p.charts, plan)
	}
}

// wasScaledToZero reports whether an object has no replica, though the release gives it some.
func (c liveChart) wasScaledToZero(object *unstructured.Unstructured) bool {
	if replicas, found, _ := unstructured.NestedInt64(object.Object, "spec", "replicas"); !found || replicas > 0 || !refOf(object).is(kindDeployment, kindStatefulSet) {
		return false
	}
	return slices.ContainsFunc(c.Objects, func(wanted *unstructured.Unstructured) bool {
		replicas, _, _ := unstructured.NestedNumberAsFloat64(wanted.Object, "spec", "replicas")
		return wanted.GetKind() == object.GetKind() && wanted.GetName() == object.GetName() && replicas > 0
	})
}

// whyUpgrade returns nothing for a release that is as wanted.
func whyUpgrade(want helm.Content, have *helm.Status) string {
	var reasons []string
	switch {
	case want.Chart != have.Chart || want.Version != have.Version:
		reasons = append(reasons, have.Chart+" "+have.Version+" to "+strings.TrimPrefix(want.Chart+" ", have.Chart+" ")+want.Version)
	case have.Files != "" && have.Files != want.Files:
		reasons = append(reasons, "its files")
	}
	if want.Values != have.Values {
		reasons = append(reasons, "its values")
	}
	switch {
	case have.State == helm.Interrupted:
		reasons = append(reasons, "its last revision was interrupted")
	case have.State == helm.Failed:
		reasons = append(reasons, "its last revision had failed")
	case !have.Ours:
		reasons = append(reasons, "taken into the project")
	case have.Files == "":
		reasons = append(reasons, "it was changed with helm")
	}
	return strings.Join(reasons, ", ")
}

// readsProject reports whether a chart's pods or hooks need a Secret or a ConfigMap that comes from a service or the manifests.
func (p *planner) readsProject(c chart) bool {
	if len(p.want.services)+len(p.want.objects) == 0 {
		return false
	}
	objects, _ := c.Preview(c.Namespace, c.Name) // Its installation says what is wrong with it.
	return slices.ContainsFunc(objects, func(object *unstructured.Unstructured) bool {
		object.SetNamespace(cmp.Or(object.GetNamespace(), c.Namespace))
		return slices.ContainsFunc(sortedRefs(configsOf(object)), p.isProjects)
	})
}

func (p *planner) isProjects(config ref) bool {
	_, isService := p.want.services[p.serviceOf(config)]
	return isService || p.want.object(config) != nil
}

// chartInputs returns what a chart's workload follows. Its chart decides what to do about the chart's own Secrets and ConfigMaps.
func (p *planner) chartInputs(workload *unstructured.Unstructured) []input {
	return slices.DeleteFunc(p.inputsOf(workload), func(in input) bool {
		return in.Kind != kindImage && in.Kind != kindService && !p.isProjects(in.ref)
	})
}

func (p *plan) chartChanges(late bool) []Change {
	var changes []Change
	for _, c := range p.charts {
		if c.late == late {
			changes = append(changes, c.change)
		}
	}
	return changes
}

func sortedRefs[V any](m map[ref]V) []ref { return slices.SortedFunc(maps.Keys(m), compareRefs) }
