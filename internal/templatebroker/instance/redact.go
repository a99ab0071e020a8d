package instance

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tsbup/tsbup/internal/redact"
)

// redact removes the record's secret values from a text of the cluster's, which
// may quote what it rejects.
func (r *record) redact(text string) string {
	secrets := slices.Collect(maps.Values(r.Generated))
	for name, value := range r.Parameters {
		if redact.MayBeSecret(name) || r.inSecret(value) {
			secrets = append(secrets, value)
		}
	}
	// What is in an object's name is there for all to see.
	secrets = slices.DeleteFunc(secrets, func(secret string) bool {
		return slices.ContainsFunc(r.Objects, func(obj *unstructured.Unstructured) bool { return strings.Contains(obj.GetName(), secret) })
	})
	return redact.Replacer("<redacted>", secrets...).Replace(text)
}

// redactError keeps only whether err is a refusal, and its redacted text.
func (r *record) redactError(err error) error {
	if err == nil {
		return nil
	}
	text := r.redact(err.Error())
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return &Refusal{refusal.Cause, text}
	}
	return errors.New(text)
}

// inSecret reports whether one of the record's Secrets has value.
func (r *record) inSecret(value string) bool {
	for _, obj := range r.Objects {
		if !idOf(obj).is("Secret") {
			continue
		}
		for _, field := range []string{"data", "stringData"} {
			entries, _ := obj.Object[field].(map[string]any)
			for _, entry := range entries {
				if text, _ := entry.(string); strings.Contains(text, value) {
					return true
				}
			}
		}
	}
	return false
}
