package services

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tsbup/tsbup/internal/catalog/parameters"
	"github.com/tsbup/tsbup/internal/failure"
)

// ParameterError is what is wrong with one parameter. It never holds the value.
type ParameterError struct {
	Name, Problem string
}

func (e *ParameterError) Error() string { return fmt.Sprintf("parameter %s %s", e.Name, e.Problem) }

// typed returns values with each in the type that the schema gives it, since
// flags, files and forms only have text. The error joins a [ParameterError] for
// each value that has no such reading, or no place in the schema.
func (s schema) typed(values map[string]any) (map[string]any, error) {
	typed := make(map[string]any, len(values))
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(values)) {
		p, known := s.Properties[name]
		if !known && !s.open() {
			errs = append(errs, failure.Suggest(&ParameterError{name, "is unknown"}, name, slices.Sorted(maps.Keys(s.Properties))))
			continue
		}
		value, ok := p.read(values[name])
		if !ok {
			errs = append(errs, &ParameterError{name, "must be " + p.expected()})
		}
		typed[name] = value
	}
	return typed, failure.Usage(errors.Join(errs...))
}

// complete is [schema.typed] for all of a request's parameters, unless some come from Secrets.
func (s schema) complete(values map[string]any, othersInSecrets bool) (map[string]any, error) {
	typed, err := s.typed(values)
	if othersInSecrets {
		return typed, cmp.Or(err, failure.Usage(s.checkNumbers(typed, nil)))
	}
	chosen := maps.Clone(s.defaults)
	maps.Copy(chosen, typed)
	errs := []error{err, s.checkNumbers(chosen, s.withDefaults())}
	for _, name := range s.Required {
		_, given := values[name]
		switch {
		case given || s.defaults[name] != nil:
		case s.Properties[name].Default != nil:
			// To a validator, a default does not make up for a required value.
			typed[name] = s.Properties[name].Default
		default:
			errs = append(errs, &ParameterError{name, "is required"})
		}
	}
	return typed, failure.Usage(cmp.Or(errors.Join(errs...), s.validate(typed)))
}

// validate runs the check that the controller will, so that a mistake leaves no instance behind.
func (s schema) validate(values map[string]any) error {
	set, err := parameters.Assemble(encode(s.defaults), encode(values), nil)
	if err == nil {
		err = set.Check(s.raw)
	}
	if err == nil {
		return nil
	}
	var errs []error
	for i, problem := range strings.Split(err.Error(), `; parameter "`) {
		problem, named := strings.CutPrefix(problem, `parameter "`)
		path, rule, _ := strings.Cut(problem, `"`)
		name, inner, _ := strings.Cut(path, ".")
		switch {
		case i == 0 && !named:
			errs = append(errs, errors.New(problem))
		case s.secret(name) || s.secret(inner): // The rule may quote the value.
			errs = append(errs, &ParameterError{name, "does not meet the plan's schema"})
		case inner == "" && strings.HasPrefix(rule, " must "):
			errs = append(errs, &ParameterError{name, rule[1:]})
		default:
			errs = append(errs, &ParameterError{name, "is not valid: " + strings.TrimLeft(inner+rule, ": ")})
		}
	}
	return errors.Join(errs...)
}

// read returns value as the property wants it, and whether there is such a reading.
func (p property) read(value any) (any, bool) {
	text, isText := value.(string)
	if !isText {
		encoded, err := json.Marshal(value)
		if err != nil || value == nil {
			return value, err == nil
		}
		text = string(encoded)
	}
	if len(p.Enum) > 0 {
		if i := slices.IndexFunc(p.Enum, func(choice any) bool { return Text(choice) == text }); i >= 0 {
			return p.Enum[i], true
		}
		return value, false
	}
	parsed := value
	if isText {
		parsed = parseJSON(text)
	}
	switch kind := jsonType(parsed); {
	case len(p.Type) == 0, isText && slices.Contains(p.Type, "string"):
		return value, true
	case slices.Contains(p.Type, kind), kind == "integer" && slices.Contains(p.Type, "number"):
		return parsed, true
	case slices.Contains(p.Type, "string"):
		return text, kind != "object" && kind != "array"
	case kind == "number" && slices.Contains(p.Type, "integer"):
		// Spreadsheets and some serializers write 2 as 2.0.
		whole, fraction, _ := strings.Cut(strings.TrimSpace(text), ".")
		return json.Number(whole), fraction != "" && strings.Trim(fraction, "0") == ""
	case slices.Contains(p.Type, "boolean"):
		truth, ok := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}[strings.ToLower(text)]
		return truth, ok
	}
	return value, false
}

func (p property) expected() string {
	var words []string
	for _, choice := range p.Enum {
		words = append(words, Text(choice))
	}
	if len(words) > 0 {
		return "one of " + enumerate(words)
	}
	for _, kind := range p.Type {
		words = append(words, map[string]string{
			"string": "text", "integer": "a whole number", "number": "a number",
			"boolean": "true or false", "array": "a JSON array", "object": "a JSON object",
		}[kind])
	}
	return strings.Join(words, " or ")
}

// parseJSON returns the value that text spells, or nil.
func parseJSON(text string) any {
	if !json.Valid([]byte(text)) {
		return nil
	}
	return decodeLoosely[any](&runtime.RawExtension{Raw: []byte(text)})
}

func jsonType(value any) string {
	encoded, _ := json.Marshal(value)
	switch encoded[0] {
	case 'n':
		return "null"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case '[':
		return "array"
	case '{':
		return "object"
	}
	if strings.ContainsAny(string(encoded), ".eE") {
		return "number"
	}
	return "integer"
}

// Text is [parameters.Text].
func Text(value any) string { return parameters.Text(value) }

// encode returns parameters for a spec, where none are nil.
func encode(values map[string]any) *runtime.RawExtension {
	if len(values) == 0 {
		return nil
	}
	return &runtime.RawExtension{Raw: []byte(Text(values))}
}

// sameParameters reports whether two specs' parameters differ only in spelling.
func sameParameters(a, b *runtime.RawExtension) bool {
	return maps.EqualFunc(decodeLoosely[map[string]any](a), decodeLoosely[map[string]any](b),
		func(x, y any) bool { return Text([]any{x}) == Text([]any{y}) })
}
