package translate

import (
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/tsbup/tsbup/internal/template/kinds"
)

// These held a pod's init containers before those had a field. Nothing reads them today.
const (
	annotationBetaInit  = "pod.beta.kubernetes.io/init-containers"
	annotationAlphaInit = "pod.alpha.kubernetes.io/init-containers"
)

// upgrade moves raw to today's version of its kind, and rewrites the fields whose form has changed.
func (t *translator) upgrade(raw *unstructured.Unstructured) {
	old := raw.GroupVersionKind()
	current := kinds.Current(old)
	if current != old {
		raw.SetGroupVersionKind(current)
		t.note("%s becomes %s", old.GroupVersion(), current.GroupVersion())
	}
	spec := child(raw.Object, "spec")
	if spec == nil {
		return
	}
	for _, pod := range []map[string]any{raw.Object, child(spec, "template"), child(child(child(spec, "jobTemplate"), "spec"), "template")} {
		t.upgradeInitContainers(pod)
	}
	switch current.GroupKind().String() {
	case "Service":
		if isEmpty(spec["clusterIP"]) {
			move(spec, "portalIP", spec, "clusterIP")
		}
	case "DeploymentConfig.apps.openshift.io", "Deployment.apps":
		if selector := child(spec, "selector"); len(selector) > 0 && selector["matchLabels"] == nil && selector["matchExpressions"] == nil {
			delete(selector, "matchLabels")
			delete(selector, "matchExpressions")
			spec["selector"] = map[string]any{"matchLabels": selector}
		}
	case "Ingress.networking.k8s.io":
		upgradeIngress(spec)
	case "HorizontalPodAutoscaler.autoscaling":
		upgradeAutoscaler(spec, old.Version)
	}
}

// upgradeInitContainers takes a pod's init containers out of their annotation.
func (t *translator) upgradeInitContainers(pod map[string]any) {
	annotations, spec := child(child(pod, "metadata"), "annotations"), child(pod, "spec")
	for _, annotation := range []string{annotationBetaInit, annotationAlphaInit} {
		text, _ := annotations[annotation].(string)
		if text == "" || spec == nil {
			continue
		}
		delete(annotations, annotation)
		var containers []any
		switch {
		case !isEmpty(spec["initContainers"]): // Servers of that time wrote both forms.
		case kjson.Unmarshal([]byte(text), &containers) != nil:
			t.problem("annotation "+annotation+" is not a JSON list of containers", "write them under initContainers")
		default:
			spec["initContainers"] = containers
			t.note("annotation %s becomes initContainers", annotation)
		}
	}
}

func upgradeIngress(spec map[string]any) {
	move(spec, "backend", spec, "defaultBackend")
	upgradeBackend(child(spec, "defaultBackend"))
	for _, rule := range children(spec, "rules") {
		for _, path := range children(child(rule, "http"), "paths") {
			if path["pathType"] == nil {
				path["pathType"] = "ImplementationSpecific"
			}
			upgradeBackend(child(path, "backend"))
		}
	}
}

func upgradeBackend(backend map[string]any) {
	if backend["serviceName"] == nil {
		return
	}
	port, key := map[string]any{}, "number"
	if name, ok := backend["servicePort"].(string); ok {
		if _, err := strconv.Atoi(name); err != nil {
			key = "name"
		}
	}
	service := map[string]any{"port": port}
	move(backend, "servicePort", port, key)
	move(backend, "serviceName", service, "name")
	backend["service"] = service
}

func upgradeAutoscaler(spec map[string]any, version string) {
	move(spec, "scaleRef", spec, "scaleTargetRef")
	move(child(spec, "cpuUtilization"), "targetPercentage", spec, "targetCPUUtilizationPercentage")
	if target := child(spec, "scaleTargetRef"); target["kind"] == "DeploymentConfig" || target["kind"] == "Deployment" {
		target["apiVersion"], target["kind"] = "apps/v1", "Deployment"
	}
	if version != "v2beta1" {
		return
	}
	for _, metric := range children(spec, "metrics") {
		for _, kind := range []string{"resource", "containerResource", "pods", "object", "external"} {
			if source := child(metric, kind); source != nil {
				upgradeMetric(source)
			}
		}
	}
}

func upgradeMetric(source map[string]any) {
	move(source, "target", source, "describedObject")
	if metric := (map[string]any{}); move(source, "metricName", metric, "name") {
		move(source, "selector", metric, "selector")
		move(source, "metricSelector", metric, "selector")
		source["metric"] = metric
	}
	target := map[string]any{}
	switch {
	case move(source, "targetAverageUtilization", target, "averageUtilization"):
		target["type"] = "Utilization"
	case move(source, "targetAverageValue", target, "averageValue"), move(source, "averageValue", target, "averageValue"):
		target["type"] = "AverageValue"
	case move(source, "targetValue", target, "value"):
		target["type"] = "Value"
	}
	source["target"] = target
}

// move moves a field, and reports whether there was one.
func move(from map[string]any, oldKey string, to map[string]any, newKey string) bool {
	value, ok := from[oldKey]
	if ok {
		delete(from, oldKey)
		to[newKey] = value
	}
	return ok
}

// child returns the mapping at key, or nil.
func child(parent map[string]any, key string) map[string]any {
	mapping, _ := parent[key].(map[string]any)
	return mapping
}

// children returns the mappings in the list at key.
func children(parent map[string]any, key string) []map[string]any {
	items, _ := parent[key].([]any)
	var mappings []map[string]any
	for _, item := range items {
		if mapping, ok := item.(map[string]any); ok {
			mappings = append(mappings, mapping)
		}
	}
	return mappings
}
