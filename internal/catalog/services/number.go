package services

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/kinds"
)

// number is an item of a property's "x-numbers".
type number template.Number

// checkNumbers joins a [ParameterError] for each of the changed values that the broker would refuse
// as a number. Others are the rest of the request's, so far as they are known.
func (s schema) checkNumbers(changed, others map[string]any) error {
	values := map[string]any{}
	maps.Copy(values, others)
	maps.Copy(values, changed)
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, n := range s.Properties[name].Numbers {
			_, self := changed[name]
			if _, floor := changed[n.AtLeast]; !self && !floor {
				continue
			}
			if problem := n.problem(Text(values[name]), values); problem != "" {
				errs = append(errs, &ParameterError{name, problem})
				break
			}
		}
	}
	return errors.Join(errs...)
}

// withDefaults returns values over the broker's defaults.
func (s schema) withDefaults(values ...map[string]any) map[string]any {
	all := map[string]any{}
	for name, p := range s.Properties {
		if p.Default != nil {
			all[name] = p.Default
		}
	}
	for _, layer := range values {
		maps.Copy(all, layer)
	}
	return all
}

// problem says what is wrong with text, or nothing.
func (n number) problem(text string, values map[string]any) string {
	if text == "" && n.Required {
		return "must not be empty"
	}
	var parsed any
	if n.JSON && kjson.Unmarshal([]byte(text), &parsed) == nil {
		if text = fmt.Sprint(parsed); parsed == nil {
			return ""
		}
	}
	if strings.TrimSpace(text) == "" {
		return "" // The field is left out.
	}
	text = strings.TrimSpace(text + n.Unit)
	value, isQuantity := kinds.ParseQuantity(text)
	switch _, err := strconv.ParseInt(text, 10, 64); {
	case n.Kind == "integer" && err != nil:
		return "must be a whole number"
	case n.Kind == "quantity" && !isQuantity && n.Unit != "":
		return "must be a number of " + n.Unit + ", without the unit"
	case n.Kind == "quantity" && !isQuantity:
		return "must be a quantity, such as 2, 512Mi or 5Gi"
	case !isQuantity: // A kind that a later broker has added.
		return ""
	}

	if least, ok := kinds.ParseQuantity(n.Minimum); ok && value.Cmp(least) < 0 && (!n.OrZero || !value.IsZero()) {
		return "must be at least " + n.Minimum
	}
	if most, ok := kinds.ParseQuantity(n.Maximum); ok && value.Cmp(most) > 0 {
		return "must be at most " + n.Maximum
	}
	if least, ok := kinds.ParseQuantity(Text(values[n.AtLeast])); ok && value.Cmp(least) < 0 {
		return "must be at least as much as " + n.AtLeast
	}
	return ""
}
