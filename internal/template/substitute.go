package template

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/tsbup/tsbup/internal/template/expose"
	"github.com/tsbup/tsbup/internal/template/translate"
	"github.com/tsbup/tsbup/internal/yamlfile"
	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// substituter replaces references to parameters, in one pass: a value is never searched for more.
type substituter struct {
	values map[string]string
	// translating keeps a value from being read as JSONPath or JSON in an annotation, or
	// from becoming a number where its place wants text.
	translating bool

	inserted int
	err      error
}

// text replaces each ${NAME} of a declared parameter.
func (s *substituter) text(text string) string {
	return s.replace(text, func(value string) string { return value })
}

// refers reports whether text has a ${NAME} of a declared parameter.
func (s *substituter) refers(text string) bool {
	return s.replace(text, func(string) string { return "" }) != text
}

func (s *substituter) replace(text string, quote func(string) string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	var result strings.Builder
	for {
		before, after, found := strings.Cut(text, "${")
		result.WriteString(before)
		if !found {
			return result.String()
		}
		end := nameLength(after)
		if _, declared := s.values[after[:end]]; declared && strings.HasPrefix(after[end:], "}") {
			result.WriteString(quote(s.take(after[:end])))
			text = after[end+1:]
		} else {
			result.WriteString("${")
			text = after
		}
	}
}

// take returns a parameter's value, or nothing once a limit is passed.
func (s *substituter) take(name string) string {
	if s.count(len(s.values[name])); s.err != nil {
		return ""
	}
	return s.values[name]
}

func (s *substituter) count(bytes int) {
	if s.inserted += bytes; s.inserted > MaxExpansion && s.err == nil {
		s.err = fmt.Errorf("parameters and labels expand to more than the limit of %d MiB", MaxExpansion>>20)
	}
}

// whole returns the parameter's name if text is ${{NAME}} and nothing else.
func (s *substituter) whole(text string) (string, bool) {
	name, opened := strings.CutPrefix(text, "${{")
	name, closed := strings.CutSuffix(name, "}}")
	_, declared := s.values[name]
	return name, opened && closed && declared
}

// label substitutes where only text can stand.
func (s *substituter) label(text string) string {
	if name, ok := s.whole(text); ok {
		return s.take(name)
	}
	return s.text(text)
}

// value substitutes in every string and key of JSON data whose place has shape want.
func (s *substituter) value(value any, want shape.Shape) any {
	switch value := value.(type) {
	case string:
		name, ok := s.whole(value)
		if !ok {
			return s.text(value)
		}
		return s.parse(name, want)
	case []any:
		for i, item := range value {
			value[i] = s.value(item, want.Item())
		}
	case map[string]any:
		return s.fields(value, want)
	}
	return value
}

func (s *substituter) fields(fields map[string]any, want shape.Shape) map[string]any {
	result := make(map[string]any, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		old := fields[key]
		key = s.label(key)
		field, _ := want.Field(key)
		text, _ := old.(string)
		if quote := quoting(key, text); quote != nil && s.translating {
			result[key] = s.replace(text, quote)
		} else if value := s.value(old, field); value != nil || old == nil {
			result[key] = value
		}
	}
	return result
}

// quoting returns what keeps a value literal within an annotation that will be parsed, or nil for any other text.
func quoting(key, text string) func(string) string {
	switch _, exposing := expose.Key(key); {
	case exposing && text != "":
		return expose.Quote
	case translate.ReadsJSON(key) && strings.HasPrefix(strings.TrimSpace(text), "["):
		return func(value string) string {
			quoted, _ := json.Marshal(value) // A string always encodes.
			return string(quoted[1 : len(quoted)-1])
		}
	}
	return nil
}

// parse returns a parameter's value as JSON, or as text if it is not JSON.
func (s *substituter) parse(name string, want shape.Shape) any {
	text := s.take(name)
	var parsed any
	if !json.Valid([]byte(text)) || kjson.Unmarshal([]byte(text), &parsed) != nil {
		return text
	}
	if _, isText := parsed.(string); s.translating && want.Kind() == shape.String && parsed != nil && !isText {
		return text
	}
	if depth(parsed) > yamlfile.MaxDepth {
		s.err = fmt.Errorf("parameter %s is nested deeper than the limit of %d levels", name, yamlfile.MaxDepth)
		return nil
	}
	return parsed
}

func depth(value any) int {
	items, _ := value.([]any)
	if fields, ok := value.(map[string]any); ok {
		items = slices.Collect(maps.Values(fields))
	}
	deepest := 0
	for _, item := range items {
		deepest = max(deepest, depth(item)+1)
	}
	return deepest
}
