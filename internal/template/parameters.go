package template

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template/expression"
	"github.com/tsbup/tsbup/internal/template/translate"
)

// maxInstanceLabel leaves room in a DNS label for the suffixes that templates and controllers add.
const maxInstanceLabel = 40

// partError is an error in one item of a template's "parameters" or "objects".
type partError struct {
	list  string
	index int
	error
}

func (e partError) Unwrap() error { return e.error }

// resolveParameters settles the value of each parameter, and reports all that is wrong with them at once.
func resolveParameters(t *templatev1.Template, options Options, random io.Reader) (values, generated map[string]string, err error) {
	if len(t.Parameters) > MaxParameters {
		return nil, nil, fmt.Errorf("%d parameters are more than the limit of %d", len(t.Parameters), MaxParameters)
	}
	values, generated = map[string]string{}, map[string]string{}
	var errs []error
	for i, p := range slices.Backward(t.Parameters) {
		if _, redeclared := values[p.Name]; redeclared {
			continue
		}
		value, made, err := parameterValue(t, p, options, random)
		switch {
		case !isName(p.Name):
			err = fmt.Errorf("parameter name %q must consist of letters, digits and underscores", p.Name)
		case err != nil:
			err = fmt.Errorf("parameter %s: %w", p.Name, err)
		case len(value) > MaxParameterSize:
			err = fmt.Errorf("parameter %s is larger than the limit of %d KiB", p.Name, MaxParameterSize>>10)
		case p.Required && value == "":
			err = failure.Hint(fmt.Errorf("parameter %s is required", p.Name), "give it with: -p %s=VALUE", p.Name)
		}
		if err != nil {
			errs = append(errs, partError{"parameters", i, err})
		}
		if values[p.Name] = value; made {
			generated[p.Name] = value
		}
	}
	slices.Reverse(errs)

	if !options.IgnoreUnknown {
		known := slices.Sorted(maps.Keys(values))
		for _, name := range slices.Sorted(maps.Keys(options.Parameters)) {
			if _, ok := values[name]; !ok && len(errs) < MaxParameters {
				errs = append(errs, UnknownParameter(name, known))
			}
		}
	}
	return values, generated, errors.Join(errs...)
}

// parameterValue returns p's value, and whether it was made rather than given or declared.
func parameterValue(t *templatev1.Template, p templatev1.Parameter, options Options, random io.Reader) (value string, made bool, err error) {
	if value, ok := options.Parameters[p.Name]; ok {
		return value, false, nil
	}
	if value, ok := options.Generated[p.Name]; ok {
		return value, true, nil
	}
	switch {
	case p.Name == InstanceNameParameter(t) && options.InstanceName != "":
		return translate.Label(options.InstanceName, maxInstanceLabel), true, nil
	case p.Value != "" || p.Generate == "":
		return p.Value, false, nil
	case p.Generate != "expression":
		return "", false, fmt.Errorf(`unknown generator %q: the only one is "expression"`, p.Generate)
	}
	if value, err = expression.Generate(p.From, random); err != nil {
		return "", false, fmt.Errorf("generate from %.100s: %w", p.From, err)
	}
	return value, true, nil
}

// UnknownParameter returns the error for a given name that is none of the known ones.
func UnknownParameter(name string, known []string) error {
	if len(known) == 0 {
		return failure.Usagef("unknown parameter %q: there are no parameters", name)
	}
	return failure.Suggest(failure.Usagef("unknown parameter %q: the known ones are %s", name, strings.Join(known, ", ")), name, known)
}

func isName(text string) bool { return text != "" && nameLength(text) == len(text) }

// nameLength returns the length of the parameter name that text starts with.
func nameLength(text string) int {
	return len(text) - len(strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"))
}

// Number is what Kubernetes asks of a parameter in one of the places where a
// template puts it. Parameters are text, for which JSON schema has no bounds.
// docs/template-broker.md describes the fields, under "x-numbers".
type Number struct {
	// Kind is "quantity" or "integer".
	Kind string `json:"kind"`
	// Unit follows the value, as in ${SIZE}Gi.
	Unit string `json:"unit,omitempty"`
	// JSON means that the value is read as JSON first, as in ${{COUNT}}.
	JSON bool `json:"json,omitempty"`
	// Required means that the value cannot be left empty.
	Required bool   `json:"required,omitempty"`
	Minimum  string `json:"minimum,omitempty"`
	Maximum  string `json:"maximum,omitempty"`
	// OrZero allows 0 in spite of Minimum.
	OrZero bool `json:"orZero,omitempty"`
	// AtLeast names a parameter whose value is a further minimum.
	AtLeast string `json:"atLeast,omitempty"`
}
