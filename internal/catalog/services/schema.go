package services

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tsbup/tsbup/internal/catalog/parameters"
)

// Parameter is a top-level property of a plan's JSON schema.
type Parameter struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	// Type is a type of JSON schema, or empty if the schema names none.
	Type string `json:"type,omitempty"`
	// Default is the operator's, or else the broker's.
	Default any   `json:"default,omitempty"`
	Choices []any `json:"choices,omitempty"`
	// Required is true if an order must give a value.
	Required bool `json:"required,omitempty"`
	// Generated is true if the broker makes a value up when none is given.
	Generated bool `json:"generated,omitempty"`
	// Secret is true if its value should not be shown unasked.
	Secret bool `json:"secret,omitempty"`
	// Numeric is true if its text has to be a quantity or a whole number.
	Numeric bool `json:"numeric,omitempty"`
}

// schema is what forms and flags need of a JSON schema, with an operator's defaults for it.
type schema struct {
	Properties           map[string]property `json:"properties"`
	Required             []string            `json:"required"`
	AdditionalProperties any                 `json:"additionalProperties"`
	PatternProperties    map[string]any      `json:"patternProperties"`

	raw      *runtime.RawExtension
	defaults map[string]any
	// order lists the properties that come first, since JSON keeps no order.
	order []string
}

type property struct {
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Type        typeList `json:"type"`
	Default     any      `json:"default"`
	Enum        []any    `json:"enum"`
	Format      string   `json:"format"`
	WriteOnly   bool     `json:"writeOnly"`
	Generated   bool     `json:"x-generated"`
	Numbers     []number `json:"x-numbers"`
}

// typeList is JSON schema's "type", which is one name or several.
type typeList []string

func (t *typeList) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*t = typeList{one}
	} else if json.Unmarshal(data, (*[]string)(t)) != nil {
		*t = nil
	}
	*t = slices.DeleteFunc(*t, func(name string) bool { return name == "null" })
	return nil
}

// newSchema reads a schema, which may be absent. Later defaults are merged over earlier ones.
func newSchema(raw *runtime.RawExtension, defaults ...*runtime.RawExtension) schema {
	s := decodeLoosely[schema](raw)
	s.raw, s.defaults = raw, map[string]any{}
	if s.Properties == nil {
		s.Properties = map[string]property{}
	}
	var merged *runtime.RawExtension
	for _, layer := range defaults {
		merged = parameters.Defaults(merged, layer)
	}
	maps.Copy(s.defaults, decodeLoosely[map[string]any](merged))
	return s
}

// parameters lists the properties in the broker's order, or else the required ones first.
func (s schema) parameters(showSecrets bool) []Parameter {
	var list []Parameter
	for name, p := range s.Properties {
		parameter := Parameter{
			Name: name, Title: p.Title, Description: p.Description, Type: cmp.Or(p.Type...),
			Default: p.Default, Choices: p.Enum, Generated: p.Generated, Secret: s.secret(name), Numeric: len(p.Numbers) > 0,
		}
		if value, ok := s.defaults[name]; ok {
			parameter.Default, parameter.Generated = s.redact(name, value, showSecrets), false
		}
		parameter.Required = parameter.Default == nil && slices.Contains(s.Required, name)
		list = append(list, parameter)
	}
	rank := func(p Parameter) int {
		switch i := slices.Index(s.order, p.Name); {
		case i >= 0:
			return i
		case p.Required:
			return len(s.order)
		}
		return len(s.order) + 1
	}
	slices.SortFunc(list, func(a, b Parameter) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Name, b.Name)) })
	return list
}

// open reports whether the schema may take parameters that it does not list.
func (s schema) open() bool {
	allowed, isBool := s.AdditionalProperties.(bool)
	return !isBool || allowed || len(s.PatternProperties) > 0
}
