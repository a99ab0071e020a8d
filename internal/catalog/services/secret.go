package services

import (
	"slices"
	"strings"
)

// Hidden stands for a secret value in a result.
const Hidden = "<hidden>"

// secret reports whether the schema, or failing that the name, marks a parameter as secret.
func (s schema) secret(name string) bool {
	if p := s.Properties[name]; p.WriteOnly || p.Format == "password" {
		return true
	}
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "key") || slices.ContainsFunc(
		[]string{"pass", "pwd", "secret", "token", "credential", "private"},
		func(word string) bool { return strings.Contains(name, word) })
}

// conceal returns the value of a parameter with whatever is secret in it [Hidden].
func (s schema) conceal(name string, value any, show bool) any {
	if show {
		return value
	}
	if s.secret(name) {
		return Hidden
	}
	switch value := value.(type) {
	case map[string]any:
		return schema{}.concealAll(value, false)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = schema{}.conceal("", item, false)
		}
		return items
	}
	return value
}

func (s schema) concealAll(values map[string]any, show bool) map[string]any {
	if len(values) == 0 {
		return nil
	}
	concealed := make(map[string]any, len(values))
	for name, value := range values {
		concealed[name] = s.conceal(name, value, show)
	}
	return concealed
}
