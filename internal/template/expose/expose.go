// Package expose reads a binding's credentials from an instance's objects, as
// their template.openshift.io/expose-KEY annotations direct.
package expose

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	plainPrefix  = "template.openshift.io/expose-"
	base64Prefix = "template.openshift.io/base64-expose-"
)

// maxSize is what a Secret can hold, and so a binding.
const maxSize = 1 << 20

var errTooLarge = errors.New("the exposed values are larger than the limit of 1 MiB")

// Key returns the binding key that an annotation exposes, if it is one that does.
func Key(annotation string) (string, bool) {
	if key, ok := strings.CutPrefix(annotation, plainPrefix); ok {
		return key, true
	}
	return strings.CutPrefix(annotation, base64Prefix)
}

// Contributes reports whether [Credentials] reads object.
func Contributes(object *unstructured.Unstructured) bool {
	switch object.GroupVersionKind().GroupKind().String() {
	case "Service":
		return true
	case "Secret", "ConfigMap", "Ingress.networking.k8s.io":
		return len(annotations(object)) > 0
	}
	return false
}

// Credentials returns what objects expose, with a Service's host and port where they expose none.
func Credentials(objects []*unstructured.Unstructured) (map[string]string, error) {
	credentials := map[string]string{}
	var services []*unstructured.Unstructured
	size := 0
	for _, object := range objects {
		if !Contributes(object) {
			continue
		}
		if object.GetKind() == "Service" {
			services = append(services, object)
		}
		values, err := Values(object)
		if err != nil {
			return nil, fmt.Errorf("%s/%s: %w", object.GetKind(), object.GetName(), err)
		}
		for _, annotation := range slices.Sorted(maps.Keys(values)) {
			key, _ := Key(annotation)
			if _, taken := credentials[key]; taken {
				return nil, fmt.Errorf("%s/%s: key %q is exposed twice", object.GetKind(), object.GetName(), key)
			}
			if size += len(values[annotation]); size > maxSize {
				return nil, errTooLarge
			}
			credentials[key] = values[annotation]
		}
	}
	if len(services) > 0 {
		addAddress(credentials, slices.MinFunc(services, func(a, b *unstructured.Unstructured) int { return rank(a) - rank(b) }))
	}
	return credentials, nil
}

// Values returns the value of each of object's exposing annotations.
func Values(object *unstructured.Unstructured) (map[string]string, error) {
	values, view := map[string]string{}, viewOf(object)
	expressions, size := object.GetAnnotations(), 0
	for _, annotation := range annotations(object) {
		value, err := evaluate(expressions[annotation], view, strings.HasPrefix(annotation, base64Prefix))
		if err != nil {
			return nil, fmt.Errorf("annotation %s: %w", annotation, err)
		}
		if size += len(value); size > maxSize {
			return nil, errTooLarge
		}
		values[annotation] = value
	}
	return values, nil
}

func annotations(object *unstructured.Unstructured) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(object.GetAnnotations())), func(annotation string) bool {
		_, ok := Key(annotation)
		return !ok
	})
}

// viewOf returns object as expressions see it.
func viewOf(object *unstructured.Unstructured) map[string]any {
	view := object.DeepCopy().Object
	switch object.GetKind() {
	case "Secret":
		data := decoded(view["data"])
		plain, _, _ := unstructured.NestedStringMap(view, "stringData") // A Secret that was not stored yet.
		for key, text := range plain {
			data[key] = []byte(text)
		}
		view["data"], view["stringData"] = data, data
	case "ConfigMap":
		view["binaryData"] = decoded(view["binaryData"])
	case "Service":
		if headless(object) {
			view["spec"].(map[string]any)["clusterIP"] = host(object)
		}
	}
	return view
}

func decoded(field any) map[string]any {
	encoded, _ := field.(map[string]any)
	data := make(map[string]any, len(encoded))
	for key, value := range encoded {
		text, _ := value.(string)
		data[key], _ = base64.StdEncoding.DecodeString(text) // The API server has validated it.
	}
	return data
}

// rank is lowest for the Service that clients are most likely meant to use.
func rank(service *unstructured.Unstructured) int {
	switch {
	case len(annotations(service)) > 0:
		return 0
	case !headless(service):
		return 1
	}
	return 2
}

func addAddress(credentials map[string]string, service *unstructured.Unstructured) {
	if _, ok := credentials["host"]; !ok {
		credentials["host"] = host(service)
	}
	// The Service's port is of no use with the host of something else.
	name, _, _ := strings.Cut(credentials["host"], ".")
	if _, ok := credentials["port"]; ok || name != service.GetName() && credentials["host"] != clusterIP(service) {
		return
	}
	if port, err := evaluate("{.spec.ports[0].port}", service.Object, false); err == nil && port != "" {
		credentials["port"] = port
	}
}

func host(service *unstructured.Unstructured) string {
	return service.GetName() + "." + service.GetNamespace() + ".svc"
}

func clusterIP(service *unstructured.Unstructured) string {
	ip, _, _ := unstructured.NestedString(service.Object, "spec", "clusterIP")
	return ip
}

func headless(service *unstructured.Unstructured) bool { return clusterIP(service) == "None" }
