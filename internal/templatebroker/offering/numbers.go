package offering

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/kinds"
	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// leastMemory is less than any container starts in. A limit below it has lost its unit.
const leastMemory = "1Mi"

type number template.Number

var (
	reference = regexp.MustCompile(`^\$\{(?:\{(\w+)\}\}|(\w+)\}([KMGTPE]i|[mkMGTPE])?)$`)

	// The places that have bounds, as paths with no list indexes.
	countPath     = regexp.MustCompile(`^(\.spec\.jobTemplate)?\.spec\.(replicas|minReplicas|maxReplicas|parallelism|completions|backoffLimit)$`)
	storagePath   = regexp.MustCompile(`^(\.spec\.volumeClaimTemplates)?\.spec\.resources\.requests\.storage$`)
	resourcesPath = regexp.MustCompile(`\.(?:containers|initContainers)\.resources\.(limits|requests)\.`)
)

// numbers returns, by parameter, the places in t's objects that take only a quantity or a whole number.
func numbers(t *templatev1.Template) map[string][]number {
	found := numberSet{}
	objects, _ := template.Objects(t) // The verdict on t reports what cannot be read.
	for _, object := range objects {
		found.search(object.Object, kinds.Shape(object.GroupVersionKind()), "", nil)
	}
	return found
}

type numberSet map[string][]number

// search visits value, whose place has shape s. Resources are those of the container that it is in, if any.
func (found numberSet) search(value any, s shape.Shape, path string, resources map[string]any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found.search(item, s.Item(), path, resources)
		}
	case map[string]any:
		if strings.HasSuffix(path, ".resources") {
			resources = value
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			// The status is left out of what is created.
			if field, _ := s.Field(key); field != (shape.Shape{}) && path+key != "status" {
				found.search(value[key], field, path+"."+key, resources)
			}
		}
	case string:
		name, n := referenceIn(value)
		switch {
		case name == "":
			return
		case shape.Is[resource.Quantity](s):
			n.boundQuantity(path, resources)
		case s.Kind() == shape.Integer && n.Unit == "":
			n.boundInteger(path, s)
		default:
			return
		}
		if !slices.Contains(found[name], n) {
			found[name] = append(found[name], n)
		}
	}
}

// referenceIn returns the parameter that text consists of, if there is one, and how it is written.
func referenceIn(text string) (string, number) {
	match := reference.FindStringSubmatch(text)
	if match == nil {
		return "", number{}
	}
	return cmp.Or(match[1], match[2]), number{JSON: match[1] != "", Unit: match[3]}
}

func (n *number) boundInteger(path string, s shape.Shape) {
	n.Kind = "integer"
	if countPath.MatchString(path) {
		n.Minimum = "0"
	}
	if !s.Holds(math.MaxInt32 + 1) {
		n.Maximum = strconv.Itoa(math.MaxInt32)
	}
}

func (n *number) boundQuantity(path string, resources map[string]any) {
	n.Kind = "quantity"
	if storagePath.MatchString(path) {
		n.Minimum = "1"
	}
	at := resourcesPath.FindStringSubmatchIndex(path)
	if at == nil {
		return
	}
	side, name := path[at[2]:at[3]], path[at[1]:]
	n.Minimum = "0"
	if side == "requests" {
		n.Maximum = literal(resources, "limits", name)
		return
	}
	if name == "memory" {
		n.Minimum, n.OrZero = leastMemory, true // A limit of 0 is none.
	}
	if request := literal(resources, "requests", name); request != "" && request != "0" {
		n.Minimum, n.OrZero = request, false
	}
	request, _, _ := unstructured.NestedString(resources, "requests", name)
	if other, written := referenceIn(request); written.Unit == "" {
		n.AtLeast = other
	}
}

// literal returns the value at a path in fields, unless it depends on a parameter.
func literal(fields map[string]any, path ...string) string {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	if text := fmt.Sprint(value); value != nil && !strings.Contains(text, "$") {
		return strings.TrimSpace(text)
	}
	return ""
}
