package instance

import (
	"cmp"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// minSecretLength keeps values such as "1" from shredding a message.
const minSecretLength = 4

// redact removes the record's secret values from a text of the cluster's, which
// may quote what it rejects.
func (r *record) redact(text string) string {
	secrets := slices.Collect(maps.Values(r.Generated))
	for name, value := range r.Parameters {
		if soundsSecret(name) || r.inSecret(value) {
			secrets = append(secrets, value)
		}
	}
	// The longest come first, or one value could break up another that contains it.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })

	var pairs []string
	for _, secret := range secrets {
		// What is in an object's name is there for all to see.
		public := slices.ContainsFunc(r.Objects, func(obj *unstructured.Unstructured) bool { return strings.Contains(obj.GetName(), secret) })
		if public || len(secret) < minSecretLength {
			continue
		}
		quoted := strconv.Quote(secret)
		for _, form := range []string{secret, quoted[1 : len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(secret))} {
			pairs = append(pairs, form, "<redacted>")
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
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

func soundsSecret(parameter string) bool {
	parameter = strings.ToUpper(parameter)
	return slices.ContainsFunc([]string{"PASS", "PWD", "SECRET", "TOKEN", "KEY", "CREDENTIAL"}, func(word string) bool {
		return strings.Contains(parameter, word)
	})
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
