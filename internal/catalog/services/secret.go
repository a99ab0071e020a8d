package services

import "github.com/tsbup/tsbup/internal/redact"

// Hidden stands for a secret value in a result.
const Hidden = "<hidden>"

// secret reports whether the schema, or failing that the name, marks a parameter as secret.
func (s schema) secret(name string) bool {
	p := s.Properties[name]
	return p.WriteOnly || p.Format == "password" || redact.IsSecret(name)
}

// redact returns the value of a parameter with whatever is secret in it [Hidden].
func (s schema) redact(name string, value any, show bool) any {
	if show {
		return value
	}
	if s.secret(name) {
		return Hidden
	}
	switch value := value.(type) {
	case map[string]any:
		return schema{}.redactAll(value, false)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = schema{}.redact("", item, false)
		}
		return items
	}
	return value
}

func (s schema) redactAll(values map[string]any, show bool) map[string]any {
	if len(values) == 0 {
		return nil
	}
	redacted := make(map[string]any, len(values))
	for name, value := range values {
		redacted[name] = s.redact(name, value, show)
	}
	return redacted
}
