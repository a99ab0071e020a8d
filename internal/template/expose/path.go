package expose

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/jsonpath"

	"github.com/tsbup/tsbup/internal/template/kinds"
	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// PathError is a path that finds nothing.
type PathError struct {
	Path, Reason string
	// Certain is false if the cluster may yet add what the path looks for.
	Certain bool
}

func (e *PathError) Error() string { return fmt.Sprintf("the path {%s} %s", e.Path, e.Reason) }

// explainEmpty says why a path found nothing in object. It returns nil for a field
// that the kind has and that is not set, such as a Route's path, which is empty text.
func explainEmpty(path jsonpath.Node, object map[string]any) error {
	steps, ok := path.(*jsonpath.ListNode)
	if !ok {
		return nil
	}
	at := kinds.Shape((&unstructured.Unstructured{Object: object}).GroupVersionKind())
	var missing *PathError
	for i, step := range steps.Nodes {
		prefix := &jsonpath.ListNode{Nodes: steps.Nodes[:i+1]}
		switch step := step.(type) {
		case *jsonpath.FieldNode:
			kind := at.Kind()
			next, known := at.Field(step.Value)
			if !known || kind != shape.Any && kind != shape.Struct && kind != shape.Map {
				return &PathError{pathText(path), fmt.Sprintf("finds nothing: there is no field %q", step.Value), true}
			}
			if kind == shape.Map && missing == nil && !finds(prefix, object) {
				missing = &PathError{pathText(path), fmt.Sprintf("finds nothing: there is no key %q", step.Value), hasOwnData(steps.Nodes[0], object)}
			}
			at = next
		case *jsonpath.FilterNode:
			if missing == nil && !finds(prefix, object) {
				// Other fields than the name may get a default.
				missing = &PathError{pathText(path), "finds nothing: no item matches", pathText(step.Left) == ".name"}
			}
			at = at.Item()
		default:
			at = at.Item()
		}
	}
	if missing == nil {
		return nil
	}
	return missing
}

// hasOwnData reports whether step leads to data that the template gives, and not a controller or a Job.
func hasOwnData(step jsonpath.Node, object map[string]any) bool {
	field, ok := step.(*jsonpath.FieldNode)
	if !ok {
		return false
	}
	data, _ := object[field.Value].(map[string]any)
	return len(data) > 0 && field.Value != "metadata" && field.Value != "spec" && field.Value != "status"
}

// explainMisfit names the first of paths that cannot be followed in object.
func explainMisfit(paths []jsonpath.Node, object map[string]any) error {
	for _, path := range paths {
		if _, err := find(path, object); err != nil && path.Type() != jsonpath.NodeText {
			text := pathText(path)
			return &PathError{text, "does not fit the object", strings.HasPrefix(text, ".spec.ports")}
		}
	}
	return &PathError{Path: "...", Reason: "does not fit the object"}
}

func finds(path jsonpath.Node, object map[string]any) bool {
	found, _ := find(path, object)
	return found
}

func find(path jsonpath.Node, object map[string]any) (found bool, err error) {
	query := jsonpath.New("").AllowMissingKeys(true)
	if err := query.Parse("{" + pathText(path) + "}"); err != nil {
		return false, err
	}
	results, err := query.FindResults(object)
	return err == nil && len(results) > 0 && len(results[0]) > 0, err
}

// pathText spells a path again, since the parser does not keep its source.
func pathText(node jsonpath.Node) string {
	switch node := node.(type) {
	case *jsonpath.ListNode:
		var text strings.Builder
		for _, step := range node.Nodes {
			text.WriteString(pathText(step))
		}
		return text.String()
	case *jsonpath.FieldNode:
		return "." + strings.ReplaceAll(node.Value, ".", `\.`)
	case *jsonpath.ArrayNode:
		if node.Params[1].Derived {
			return fmt.Sprintf("[%d]", node.Params[0].Value)
		}
		return "[*]"
	case *jsonpath.FilterNode:
		if node.Operator == "exists" {
			return "[?(@" + pathText(node.Left) + ")]"
		}
		return "[?(@" + pathText(node.Left) + node.Operator + pathText(node.Right) + ")]"
	case *jsonpath.TextNode:
		return fmt.Sprintf("%q", node.Text)
	case *jsonpath.IntNode:
		return fmt.Sprint(node.Value)
	case *jsonpath.FloatNode:
		return fmt.Sprint(node.Value)
	case *jsonpath.BoolNode:
		return fmt.Sprint(node.Value)
	}
	return ".*"
}
