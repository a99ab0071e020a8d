package instance

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tsbup/tsbup/internal/template"
)

// annotationRevision is on the pods of a workload that an update has restarted.
const annotationRevision = "tsbup.dev/revision"

// restartReaders has a workload replace its pods if an update changes a
// ConfigMap or a Secret that they read, since most programs read them once.
// With jobs set, it marks the Jobs that read them as changed too.
func restartReaders(r *record, revision string, jobs bool) {
	changed := func(object id) bool {
		wanted := lookUp(r.Objects, object)
		return wanted != nil && !template.CreateOnly(wanted) && !reflect.DeepEqual(wanted, lookUp(r.Previous, object))
	}
	annotation := []string{"spec", "template", "metadata", "annotations", annotationRevision}
	for _, obj := range r.Objects {
		previous := lookUp(r.Previous, idOf(obj))
		if previous == nil || !idOf(obj).is("Deployment", "StatefulSet", "DaemonSet", "Job") {
			continue
		}
		value, _, _ := unstructured.NestedString(previous.Object, annotation...)
		if reads(obj.Object, changed) && (jobs || !idOf(obj).is("Job")) {
			value = revision
		}
		if value != "" {
			_ = unstructured.SetNestedField(obj.Object, value, annotation...) // The API server reports a malformed spec.
		}
	}
}

// reads reports whether anything within value refers to a ConfigMap or a Secret that matches.
func reads(value any, matches func(id) bool) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return reads(item, matches) })
	case map[string]any:
		for key, field := range value {
			if object, ok := reference(key, field); ok && matches(object) || reads(field, matches) {
				return true
			}
		}
	}
	return false
}

func reference(key string, field any) (object id, ok bool) {
	switch key {
	case "configMap", "configMapRef", "configMapKeyRef":
		object.Kind = "ConfigMap"
	case "secret", "secretRef", "secretKeyRef":
		object.Kind = "Secret"
	default:
		return id{}, false
	}
	fields, _ := field.(map[string]any)
	if object.name, ok = fields["secretName"].(string); !ok {
		object.name, ok = fields["name"].(string)
	}
	return object, ok
}
