package translate

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tsbup/tsbup/internal/template/kinds"
	"github.com/tsbup/tsbup/internal/yamlfile"
	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// maxValues bounds a template as a file is bounded. Parameters and annotations can
// add values to those of the file, and two bytes of JSON can be hundreds in a Go type.
const maxValues = yamlfile.MaxValues

// decode returns raw in today's version and in its Go type, or as it is if its
// kind has none. It returns nil after reporting a problem.
func (t *translator) decode(raw *unstructured.Unstructured) object {
	t.upgrade(raw)
	delete(raw.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "selfLink", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(raw.Object, "metadata", field)
	}
	if prefix := raw.GetGenerateName(); raw.GetName() == "" && prefix != "" {
		raw.SetName(prefix + nameSuffix(t.Instance+strconv.Itoa(len(t.named))))
		raw.SetGenerateName("")
	}

	typed, ok := kinds.New(raw.GroupVersionKind()).(object)
	if !ok {
		return raw
	}
	s, problems := shape.Of(typed), len(t.Problems)
	switch typed.(type) {
	case *kinds.ImageStream, *kinds.ImageStreamTag:
		// A stream is left out whole, so its other fields need no notes of their own.
		defer func(notes int) { t.Notes = t.Notes[:notes] }(len(t.Notes))
	}
	if t.conform(raw.Object, s, ""); len(t.Problems) > problems || t.values > maxValues {
		return nil
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, typed); err != nil {
		t.problem(fmt.Sprint("is not a valid ", raw.GetKind()), "check the types of its fields")
		return nil
	}
	if !t.annotationsFit(typed) {
		return nil
	}
	return typed
}

// annotationsFit applies the API server's limit early, since translation parses some annotations.
func (t *translator) annotationsFit(o object) bool {
	fit := validation.ValidateAnnotationsSize(o.GetAnnotations()) == nil
	if !fit {
		t.problem(fmt.Sprintf("its annotations are larger than Kubernetes' limit of %d KiB", validation.TotalAnnotationSizeLimitB>>10), "")
	}
	return fit
}

// conform returns value as s wants it, or nil to leave it out. Substitution
// makes text of every parameter, and servers used to ignore unknown fields.
func (t *translator) conform(value any, s shape.Shape, path string) any {
	if t.values++; t.values > maxValues {
		return nil
	}
	want := s.Kind()
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		if want == shape.Struct || want == shape.Map {
			return t.conformFields(value, s, path)
		}
	case []any:
		if want == shape.List {
			for i, item := range value {
				value[i] = t.conform(item, s.Item(), fmt.Sprintf("%s[%d]", path, i))
			}
			return slices.DeleteFunc(value, func(item any) bool { return item == nil })
		}
	default:
		return t.conformScalar(value, s, path)
	}
	switch {
	case want == shape.Any:
		return value
	case !isEmpty(value):
		t.problem(fmt.Sprintf("%s must be %s", path, want), "")
	}
	return nil
}

func (t *translator) conformFields(fields map[string]any, s shape.Shape, path string) map[string]any {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		value, place := fields[key], strings.TrimPrefix(path+"."+key, ".")
		delete(fields, key)
		field, known := s.Field(key)
		if !known {
			keys := s.Keys()
			i := slices.IndexFunc(keys, func(k string) bool { return strings.EqualFold(k, key) })
			if i < 0 || fields[keys[i]] != nil {
				if !isEmpty(value) {
					t.note("%s is left out: Kubernetes has no such field", place)
				}
				continue
			}
			t.note("%s is taken as %s", place, keys[i])
			key = keys[i]
			field, _ = s.Field(key)
		}
		if value == nil && s.Kind() == shape.Map {
			value = ""
		}
		if value = t.conform(value, field, place); value != nil {
			fields[key] = value
		}
	}
	return fields
}

func (t *translator) conformScalar(value any, s shape.Shape, path string) any {
	text, want := fmt.Sprint(value), s.Kind().String()
	trimmed := strings.TrimSpace(text)
	switch kind := s.Kind(); {
	case kind == shape.String && !shape.Is[[]byte](s):
		return text
	case t.pending(text):
		return nil
	case kind == shape.String:
		if _, err := base64.StdEncoding.DecodeString(text); err != nil {
			t.problem(path+" is not base64", "put plain text under stringData")
		}
		return text
	case trimmed == "":
		return nil // An optional parameter that was not given.
	case shape.Is[intstr.IntOrString](s):
		if number, err := strconv.ParseInt(trimmed, 10, 32); err == nil {
			return number
		}
		return text
	case shape.Is[resource.Quantity](s):
		if _, ok := kinds.ParseQuantity(trimmed); ok {
			return trimmed
		}
		want = "a quantity, such as 512Mi"
	case kind == shape.Integer:
		if number, err := strconv.ParseInt(trimmed, 10, 64); err == nil && s.Holds(number) {
			return number
		}
	case kind == shape.Boolean:
		if flag, ok := shape.ParseBool(trimmed); ok {
			return flag
		}
	case kind == shape.Any, kind == shape.Number:
		return value
	}
	t.problem(fmt.Sprintf("%s must be %s", path, want), "")
	return nil
}

// isEmpty reports whether value says nothing, so that leaving it out changes nothing.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false
}
