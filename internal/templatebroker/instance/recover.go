package instance

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
)

// recoverRecord stands in for a record whose Secret is gone. The platform knows
// the given parameters. A generated value is read back from the instance's
// objects, or else left out, so that the update generates another.
func (m *Manager) recoverRecord(ctx context.Context, instance *templatev1.TemplateInstance, change Change) (*record, error) {
	user, err := m.as(change.User)
	if err != nil {
		return nil, err
	}
	options := Change{Template: &instance.Spec.Template, Streams: change.Streams}.options(instance, &record{Parameters: change.Parameters})
	maps.DeleteFunc(options.Parameters, func(name, _ string) bool { return !declares(&instance.Spec.Template, name) })

	// Where a fresh value lands shows where the lost one is.
	trial, err := m.render(instance.DeepCopy(), options)
	if err != nil {
		return nil, err
	}
	var lost []string
	for _, name := range slices.Sorted(maps.Keys(trial.Generated)) {
		value := trial.Generated[name]
		if name != template.InstanceNameParameter(&instance.Spec.Template) {
			if value, err = readBack(ctx, user, instance, trial.Objects, value); err != nil {
				return nil, err
			}
		}
		if value != "" {
			options.Generated[name] = value
		} else if declares(change.Template, name) && !template.Renewable(change.Template, name) {
			lost = append(lost, name)
		}
	}
	if len(lost) > 0 && slices.ContainsFunc(trial.Objects, holdsData) {
		return nil, refuse(Invalid, "the generated %s went with the instance's Secrets, and the data, which is intact, may depend on it: "+
			"give the old value, or a new one if the server takes it when it starts, with `tsbup update %s -n %s -p %s=VALUE`",
			strings.Join(lost, " and "), instance.Spec.InstanceName, instance.Namespace, strings.Join(lost, "=VALUE -p "))
	}

	r, err := m.render(instance.DeepCopy(), options)
	if err != nil {
		return nil, err
	}
	r.Generated = options.Generated
	return r, nil
}

// readBack returns what a live Secret or ConfigMap has in the place where objects have value, or "".
func readBack(ctx context.Context, user client.Reader, instance *templatev1.TemplateInstance, objects []*unstructured.Unstructured, value string) (string, error) {
	if slices.ContainsFunc(objects, func(obj *unstructured.Unstructured) bool { return !editable(obj) && mentions(obj, value) }) {
		// Any editor can write what is read here, and it would be used with the requester's rights.
		return "", nil
	}
	for _, obj := range objects {
		if !idOf(obj).is("Secret", "ConfigMap") || !mentions(obj, value) {
			continue
		}
		live, err := fetch(ctx, user, refTo(obj))
		switch {
		case apierrors.IsNotFound(err), err == nil && !owns(instance, live):
			continue
		case err != nil:
			return "", userError(err, "read", idOf(obj))
		}
		stored := entries(live, "data")
		for key, text := range entries(obj, "data") {
			if text == value && stored[key] != "" {
				return stored[key], nil
			}
		}
		for key, text := range entries(obj, "stringData") {
			if plain, _ := base64.StdEncoding.DecodeString(stored[key]); text == value && len(plain) > 0 {
				return string(plain), nil
			}
		}
	}
	return "", nil
}

// editable reports whether obj is of a kind that the role edit may write.
func editable(obj *unstructured.Unstructured) bool {
	return idOf(obj).is("Secret", "ConfigMap", "Service", "Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob")
}

func mentions(obj *unstructured.Unstructured, value string) bool {
	// Both came from JSON.
	document, _ := json.Marshal(obj.Object)
	quoted, _ := json.Marshal(value)
	return strings.Contains(string(document), string(quoted[1:len(quoted)-1]))
}

func entries(obj *unstructured.Unstructured, field string) map[string]string {
	values, _, _ := unstructured.NestedStringMap(obj.Object, field)
	return values
}
