package parameters

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"k8s.io/apimachinery/pkg/runtime"
)

// Check returns an error that names each parameter that breaks the schema.
// Without a schema that can be used, the broker alone is the judge.
func (s Set) Check(schema *runtime.RawExtension) error {
	var problems []string
	for _, violation := range violations(compile(schema), s.Values) {
		problems = append(problems, s.describe(violation)...)
	}
	if len(problems) == 0 {
		return nil
	}
	slices.Sort(problems)
	return errors.New(strings.Join(slices.Compact(problems), "; "))
}

// ForUpdate returns the set without the parameters that the update schema
// forbids and that are as the broker accepted them: those were for the
// provision alone. A forbidden one that has changed stays, for [Set.Check] to find.
func (s Set) ForUpdate(schema, accepted *runtime.RawExtension) Set {
	before, _ := decode(raw(accepted))
	kept := Set{maps.Clone(s.Values), s.secret}
	for _, violation := range violations(compile(schema), s.Values) {
		for _, name := range forbidden(violation) {
			// What a Secret held before is not recorded, so a change cannot be told.
			if old, ok := before[name]; ok && (old == Redacted || reflect.DeepEqual(old, s.Values[name])) {
				delete(kept.Values, name)
			}
		}
	}
	return kept
}

// forbidden returns the top-level parameters that a violation rules out whatever their value.
func forbidden(violation *jsonschema.ValidationError) []string {
	switch k := violation.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		if len(violation.InstanceLocation) == 0 {
			return k.Properties
		}
	case *kind.FalseSchema:
		if len(violation.InstanceLocation) == 1 {
			return violation.InstanceLocation
		}
	}
	return nil
}

func compile(schema *runtime.RawExtension) *jsonschema.Schema {
	const url = "urn:parameters"
	document, err := decode(raw(schema))
	if err != nil || len(document) == 0 {
		return nil
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft4)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // A broker's $ref gets to read no file and no URL.
	if compiler.AddResource(url, document) != nil {
		return nil
	}
	compiled, err := compiler.Compile(url)
	if err != nil || !affordable(compiled) {
		return nil
	}
	return compiled
}

// violations returns the innermost errors, which name a parameter and a rule.
func violations(schema *jsonschema.Schema, values map[string]any) []*jsonschema.ValidationError {
	if schema == nil {
		return nil
	}
	var leaves []*jsonschema.ValidationError
	var visit func(*jsonschema.ValidationError)
	visit = func(err *jsonschema.ValidationError) {
		if len(err.Causes) == 0 {
			leaves = append(leaves, err)
		}
		for _, cause := range err.Causes {
			visit(cause)
		}
	}
	if err, invalid := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); invalid {
		visit(err)
	}
	return leaves
}

func (s Set) describe(violation *jsonschema.ValidationError) []string {
	at := violation.InstanceLocation
	each := func(names []string, problem string) (problems []string) {
		for _, name := range names {
			problems = append(problems, fmt.Sprintf("parameter %q %s", strings.Join(append(slices.Clone(at), name), "."), problem))
		}
		return problems
	}
	if len(at) > 0 && s.secret.Has(at[0]) { // The library's message would quote the value.
		rule := strings.Join(violation.ErrorKind.KeywordPath(), ".")
		return []string{fmt.Sprintf("parameter %q, from a Secret, breaks the schema's rule %q", at[0], rule)}
	}
	switch k := violation.ErrorKind.(type) {
	case *kind.Required:
		return each(k.Missing, "is required")
	case *kind.AdditionalProperties:
		return each(k.Properties, "is not allowed")
	}
	if rule := bound(violation.ErrorKind); rule != "" && len(at) > 0 {
		return []string{fmt.Sprintf("parameter %q %s", strings.Join(at, "."), rule)}
	}
	problem := violation.ErrorKind.LocalizedString(message.NewPrinter(language.English))
	if len(at) == 0 {
		return []string{"parameters: " + problem}
	}
	return []string{fmt.Sprintf("parameter %q: %s", strings.Join(at, "."), problem)}
}

// bound puts a range in plain words. The library's read as if only its end would do.
func bound(violation jsonschema.ErrorKind) string {
	decimal := func(number *big.Rat) string {
		digits, _ := number.FloatPrec()
		return number.FloatString(digits)
	}
	switch k := violation.(type) {
	case *kind.Minimum:
		return "must be at least " + decimal(k.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + decimal(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(k.Want)
	case *kind.MinLength:
		return fmt.Sprintf("must have %d or more characters", k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("must have %d or fewer characters", k.Want)
	case *kind.MinItems:
		return fmt.Sprintf("must have %d or more items", k.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("must have %d or fewer items", k.Want)
	case *kind.MinProperties:
		return fmt.Sprintf("must have %d or more keys", k.Want)
	case *kind.MaxProperties:
		return fmt.Sprintf("must have %d or fewer keys", k.Want)
	}
	return ""
}

// maxSubschemas limits a schema's size with its references written out. A few
// lines of references can stand for more rules than could ever be checked.
const maxSubschemas = 20_000

// affordable reports whether a schema is within the limit, which one that refers to itself is not.
func affordable(root *jsonschema.Schema) bool {
	pending := []*jsonschema.Schema{root}
	add := func(children ...any) {
		for _, child := range children {
			switch child := child.(type) {
			case *jsonschema.Schema:
				if child != nil {
					pending = append(pending, child)
				}
			case []*jsonschema.Schema:
				pending = append(pending, child...)
			}
		}
	}
	for visited := 0; len(pending) > 0; visited++ {
		s := pending[0]
		pending = pending[1:]
		if visited+len(pending) > maxSubschemas || s.RecursiveRef != nil || s.DynamicRef != nil {
			return false
		}
		add(s.Ref, s.Not, s.AllOf, s.AnyOf, s.OneOf, s.If, s.Then, s.Else,
			s.PropertyNames, s.AdditionalProperties, s.UnevaluatedProperties,
			s.Contains, s.Items, s.AdditionalItems, s.PrefixItems, s.Items2020, s.UnevaluatedItems,
			slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.PatternProperties)), slices.Collect(maps.Values(s.DependentSchemas)))
		add(slices.Collect(maps.Values(s.Dependencies))...)
	}
	return true
}
