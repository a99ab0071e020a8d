package expose

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"k8s.io/client-go/util/jsonpath"
)

// maxPaths bounds the paths in one expression, each of which may visit the whole object.
const maxPaths = 32

// Quote returns an expression that evaluates to text.
func Quote(text string) string { return strings.ReplaceAll(text, "{", `{"{"}`) }

// bracketedKey matches the start of a path, up to a step such as ['key'].
var bracketedKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^{}"]*?\['[^'\\]*'\]`) })

// evaluate runs a JSONPath template on object, whose binary fields are []byte.
// Its errors quote nothing but a path, since an expression and what it finds may both hold a password.
func evaluate(expression string, object map[string]any, encodeBytes bool) (text string, err error) {
	// The JSONPath library takes the dot in ['tls.crt'] for a step.
	expression = bracketedKey().ReplaceAllStringFunc(expression, func(match string) string {
		path, key, _ := strings.Cut(match, "['")
		return path + "['" + strings.ReplaceAll(key, ".", `\.`)
	})
	parsed, err := jsonpath.Parse("", expression)
	path := jsonpath.New("").AllowMissingKeys(true)
	if err != nil || path.Parse(expression) != nil {
		return "", errors.New("not a JSONPath template")
	}
	if err := checkSteps(parsed.Root); err != nil {
		return "", err
	}
	if countPaths(parsed.Root) > maxPaths {
		return "", fmt.Errorf("more than the limit of %d paths", maxPaths)
	}
	results, err := path.FindResults(object)
	if err != nil || len(results) != len(parsed.Root.Nodes) {
		return "", explainMisfit(parsed.Root.Nodes, object)
	}

	parts := make([]part, len(results))
	for i, found := range results {
		if len(found) > 1 {
			return "", fmt.Errorf("the path finds %d values, not one", len(found))
		}
		parts[i].literal = parsed.Root.Nodes[i].Type() == jsonpath.NodeText
		if len(found) == 0 {
			err = explainEmpty(parsed.Root.Nodes[i], object)
		} else {
			parts[i].text, err = scalar(found[0].Interface(), encodeBytes)
		}
		if err != nil {
			return "", err
		}
	}
	return join(parts), nil
}

// checkSteps refuses the steps that multiply results, whose cost a template's author could make exponential.
func checkSteps(node jsonpath.Node) error {
	var children []jsonpath.Node
	switch node := node.(type) {
	case *jsonpath.IdentifierNode, *jsonpath.RecursiveNode, *jsonpath.UnionNode:
		return errors.New("a path leads to one value, without range, .. or a union")
	case *jsonpath.ListNode:
		children = node.Nodes
	case *jsonpath.FilterNode:
		children = []jsonpath.Node{node.Left, node.Right}
	}
	for _, child := range children {
		if err := checkSteps(child); err != nil {
			return err
		}
	}
	return nil
}

// countPaths counts the actions of a template that do more than quote text.
func countPaths(root *jsonpath.ListNode) (count int) {
	for _, node := range root.Nodes {
		if action, ok := node.(*jsonpath.ListNode); ok && (len(action.Nodes) != 1 || action.Nodes[0].Type() != jsonpath.NodeText) {
			count++
		}
	}
	return count
}

func scalar(value any, encodeBytes bool) (string, error) {
	switch value := value.(type) {
	case []byte:
		if encodeBytes {
			return base64.StdEncoding.EncodeToString(value), nil
		}
		return string(value), nil
	case map[string]any, []any, nil:
		return "", errors.New("the path finds a list, a mapping or null, not a value")
	default:
		return fmt.Sprint(value), nil
	}
}

// part is a stretch of an expression's result: its own text, or a value that it found.
type part struct {
	text    string
	literal bool
}

// join concatenates parts. If the literal ones spell scheme://…@host/…, the
// values are percent-encoded, except in the host, so that any password makes a valid URL.
func join(parts []part) string {
	var outline strings.Builder
	for _, p := range parts {
		if p.literal {
			outline.WriteString(p.text)
		}
	}
	_, rest, _ := strings.Cut(outline.String(), "://")
	authority, _, _ := strings.Cut(rest, "/")
	start := outline.Len() - len(rest)
	at, end := start+strings.LastIndex(authority, "@"), start+len(authority)

	var text strings.Builder
	position := 0
	for _, p := range parts {
		switch {
		case p.literal:
			position += len(p.text)
		case at >= start && position >= start && (position <= at || position > end):
			p.text = strings.ReplaceAll(url.QueryEscape(p.text), "+", "%20")
		}
		text.WriteString(p.text)
	}
	return text.String()
}
