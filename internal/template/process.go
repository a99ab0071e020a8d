package template

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template/kinds"
	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// Process fills in t's parameters, as "oc process" does. Its errors are usage
// errors, and quote no parameter's value.
func Process(t *templatev1.Template, options Options) (*Result, error) {
	return process(t, options, rand.Reader, false)
}

func process(t *templatev1.Template, options Options, random io.Reader, translating bool) (*Result, error) {
	values, generated, err := resolveParameters(t, options, random)
	if err != nil {
		return nil, failure.Usage(err)
	}
	objects, err := Objects(t)
	if err != nil {
		return nil, failure.Usage(err)
	}
	if len(t.ObjectLabels) > MaxLabels {
		return nil, failure.Usagef("%d labels are more than the limit of %d", len(t.ObjectLabels), MaxLabels)
	}

	s := &substituter{values: values, translating: translating}
	result := &Result{Values: values, Generated: generated, Message: s.text(t.Message), Objects: objects}
	for _, object := range objects {
		namespace := object.GetNamespace()
		object.Object = s.fields(object.Object, kinds.Shape(object.GroupVersionKind()))
		if gvk := object.GroupVersionKind(); kinds.Qualify(gvk) != gvk {
			object.SetGroupVersionKind(kinds.Qualify(gvk))
		}

		// A fixed namespace is where the object was exported from. One from a parameter is meant.
		fixed := namespace != "" && !s.refers(namespace)
		if fixed {
			result.Notes = append(result.Notes, Note{
				Object:  object.GetKind() + "/" + object.GetName(),
				Message: fmt.Sprintf("namespace %q is left out", namespace),
				Hint:    "to choose an object's namespace, write it as ${PARAMETER}",
			})
		}
		if fixed || object.GetNamespace() == "" {
			unstructured.RemoveNestedField(object.Object, "metadata", "namespace")
		}
		for key, value := range t.ObjectLabels {
			s.count(len(key) + len(value))
			mapping(mapping(object.Object, "metadata"), "labels")[s.label(key)] = s.label(value)
		}
		if s.err != nil {
			break
		}
	}
	if s.err != nil {
		return nil, failure.Usage(s.err)
	}
	return result, nil
}

// Objects decodes t's objects, with no parameter filled in. The items of a List take its place.
func Objects(t *templatev1.Template) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	var add func(value any) error
	add = func(value any) error {
		fields, _ := value.(map[string]any)
		object := &unstructured.Unstructured{Object: fields}
		switch items, isList := fields["items"].([]any); {
		case value == nil:
		case fields == nil:
			return fmt.Errorf("must be %s", shape.Map)
		case object.GetKind() == "":
			return errors.New("has no kind")
		case isList && strings.HasSuffix(object.GetKind(), "List"):
			for _, item := range items {
				if err := add(item); err != nil {
					return err
				}
			}
		case len(objects) == MaxObjects:
			return fmt.Errorf("is past the limit of %d objects", MaxObjects)
		default:
			if object.GetAPIVersion() == "" {
				object.SetAPIVersion("v1")
			}
			objects = append(objects, object)
		}
		return nil
	}
	for i, raw := range t.Objects {
		var value any
		var err error
		if len(raw.Raw) > 0 {
			err = kjson.Unmarshal(raw.Raw, &value)
		}
		if err == nil {
			err = add(value)
		}
		if err != nil {
			return nil, partError{"objects", i, fmt.Errorf("objects[%d] %w", i, err)}
		}
	}
	return objects, nil
}

// mapping returns the mapping at key, putting one there if there is none.
func mapping(parent map[string]any, key string) map[string]any {
	child, ok := parent[key].(map[string]any)
	if !ok {
		child = map[string]any{}
		parent[key] = child
	}
	return child
}

// NameParameters returns the parameters that decide the name of one of t's
// rendered objects: those to change when that name is taken.
func NameParameters(t *templatev1.Template, options Options, kind, name string) []string {
	options.IgnoreUnknown = true
	values, _, _ := resolveParameters(t, options, fixedRandom())
	objects, _ := Objects(t)
	s := &substituter{values: values}

	// Translation may have changed the kind, or derived the name from another.
	var best string
	bestScore := 0
	for _, object := range objects {
		score := 0
		switch rendered := s.label(object.GetName()); {
		case rendered == name && object.GetKind() == kind:
			score = 3
		case rendered == name:
			score = 2
		case strings.HasPrefix(name, rendered+"-"):
			score = 1
		}
		if score > bestScore {
			best, bestScore = object.GetName(), score
		}
	}
	var names []string
	for name := range values {
		if strings.Contains(best, "${"+name+"}") || best == "${{"+name+"}}" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
