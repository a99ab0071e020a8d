package translate

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tsbup/tsbup/internal/template/kinds"
)

// labelDeploymentConfig is on every pod of a DeploymentConfig, and Services rely on it.
const labelDeploymentConfig = "deploymentconfig"

// deployment returns the Deployment for config, and the Jobs for its post hook.
func (t *translator) deployment(config *kinds.DeploymentConfig) []object {
	d := &appsv1.Deployment{
		TypeMeta:   typeMeta(appsv1.SchemeGroupVersion, "Deployment"),
		ObjectMeta: config.ObjectMeta,
		Spec:       config.Spec.DeploymentSpec,
	}
	params := t.strategy(config.Spec.Strategy, &d.Spec)
	if config.Kind == "DeploymentConfig" {
		adoptPods(d)
	}

	triggers := map[string]trigger{}
	for _, each := range config.Spec.Triggers {
		if change := each.ImageChange; change != nil {
			for _, name := range change.ContainerNames {
				triggers[name] = trigger{From: change.From}
			}
		}
	}
	t.workload(d, triggers)
	return append([]object{d}, t.hooks(d, params, config.Spec.Strategy.Resources)...)
}

// adoptPods labels and selects d's pods as a DeploymentConfig would.
func adoptPods(d *appsv1.Deployment) {
	pods := &d.Spec.Template.ObjectMeta
	if d.Spec.Selector == nil || len(d.Spec.Selector.MatchLabels)+len(d.Spec.Selector.MatchExpressions) == 0 {
		d.Spec.Selector = &metav1.LabelSelector{MatchLabels: pods.Labels}
	}
	// The template's own value of the label stays, since its Services select by that one.
	own := labels.Set{labelDeploymentConfig: Label(d.Name, maxLabel)}
	if value, ok := labels.Merge(d.Spec.Selector.MatchLabels, pods.Labels)[labelDeploymentConfig]; ok {
		own[labelDeploymentConfig] = value
	} else if len(d.Name) <= maxLabel {
		own[labelDeploymentConfig] = d.Name
	}
	d.Spec.Selector.MatchLabels = labels.Merge(d.Spec.Selector.MatchLabels, own)
	pods.Labels = labels.Merge(d.Spec.Selector.MatchLabels, pods.Labels)
	pods.Name = ""
}

// strategy sets spec's strategy, and returns the parameters that apply to it.
func (t *translator) strategy(from kinds.Strategy, spec *appsv1.DeploymentSpec) kinds.StrategyParams {
	params, unused := from.Rolling, from.Recreate
	spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType, RollingUpdate: from.RollingUpdate}
	switch from.Type {
	case appsv1.RecreateDeploymentStrategyType:
		params, unused = unused, params
		spec.Strategy = appsv1.DeploymentStrategy{Type: from.Type}
	case "", "Rolling", appsv1.RollingUpdateDeploymentStrategyType:
		if params.MaxSurge != nil || params.MaxUnavailable != nil {
			spec.Strategy.RollingUpdate = &params.RollingUpdateDeployment
		}
	default:
		t.note("strategy %s has no equivalent: the Deployment uses a rolling update", from.Type)
	}
	if unused.Pre != nil || unused.Mid != nil || unused.Post != nil {
		t.note("the hooks of the strategy that is not in use are left out")
	}
	if timeout := params.TimeoutSeconds; timeout != nil && *timeout > spec.MinReadySeconds {
		spec.ProgressDeadlineSeconds = timeout
	}
	return params
}
