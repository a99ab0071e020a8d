// Package parameters assembles what an instance or binding asks of a broker
// from defaults, the spec and Secrets, and keeps what came from Secrets out of sight.
package parameters

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tsbup/tsbup/internal/redact"
)

// Redacted stands in for a value from a Secret.
const Redacted = "<redacted>"

// MaxBytes limits the parameters of one request, from all sources together.
const MaxBytes = 1 << 20

// Source is a JSON object from a Secret.
type Source struct {
	// Name says, in a message, where it is from.
	Name string
	JSON []byte
}

// Set is the parameters of one request.
type Set struct {
	// Values is what the broker gets. It is never nil.
	Values map[string]any
	// secret holds the names of those that came from Secrets.
	secret sets.Set[string]
}

// Assemble unites the spec's parameters and those from Secrets, among which
// no name may repeat, and merges them over the defaults.
func Assemble(defaults, spec *runtime.RawExtension, sources []Source) (Set, error) {
	own, err := decode(raw(spec))
	if err != nil {
		return Set{}, fmt.Errorf("spec.parameters %w", err)
	}
	origin, secret := map[string]string{}, sets.New[string]()
	size := len(raw(defaults)) + len(raw(spec))
	for _, source := range sources {
		if size += len(source.JSON); size > MaxBytes {
			return Set{}, fmt.Errorf("with %s, the parameters are larger than the limit of %d MiB", source.Name, MaxBytes>>20)
		}
		values, err := decode(source.JSON)
		if err != nil {
			return Set{}, fmt.Errorf("%s %w", source.Name, err)
		}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if _, repeated := own[name]; repeated {
				return Set{}, fmt.Errorf("parameter %q is given twice: in %s and in %s", name, cmp.Or(origin[name], "spec.parameters"), source.Name)
			}
			own[name], origin[name] = values[name], source.Name
			secret.Insert(name)
		}
	}
	base, _ := decode(raw(defaults)) // They come from Defaults.
	return Set{merge(base, own), secret}, nil
}

// Defaults merges a plan's defaults over its class's. It returns nil if there are none.
func Defaults(class, plan *runtime.RawExtension) *runtime.RawExtension {
	// The API server admits only objects.
	base, _ := decode(raw(class))
	over, _ := decode(raw(plan))
	return encode(merge(base, over))
}

// Checksum identifies the values. It is empty if there are none.
func (s Set) Checksum() string {
	if len(s.Values) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(encode(s.Values).Raw))
}

// Redact returns the values as a status may show them.
func (s Set) Redact() *runtime.RawExtension {
	shown := maps.Clone(s.Values)
	for name := range s.secret {
		shown[name] = Redacted
	}
	return encode(shown)
}

// ChangedSince returns the names whose values are not those of an earlier set,
// which is given by its [Set.Redact] and its [Set.Checksum]. The checksum tells
// only whether any value from a Secret has changed, so then all of them count.
func (s Set) ChangedSince(redacted *runtime.RawExtension, checksum string) sets.Set[string] {
	before, _ := decode(raw(redacted)) // It comes from Redact.
	guessed := maps.Clone(before)
	for name, value := range before {
		if value == Redacted {
			guessed[name] = s.Values[name]
		}
	}
	if (Set{Values: guessed}).Checksum() == checksum {
		before = guessed
	}
	changed := sets.New[string]()
	for name, value := range s.Values {
		if old, known := before[name]; !known || !reflect.DeepEqual(old, value) {
			changed.Insert(name)
		}
	}
	return changed
}

// Only returns the values that have the given names, or nil if there are none.
func (s Set) Only(names sets.Set[string]) map[string]any {
	values := maps.Clone(s.Values)
	maps.DeleteFunc(values, func(name string, _ any) bool { return !names.Has(name) })
	if len(values) == 0 {
		return nil
	}
	return values
}

// Secrets returns the strings and numbers that came from Secrets.
func (s Set) Secrets() []string {
	var secrets []string
	for name := range s.secret {
		secrets = appendLeaves(secrets, s.Values[name])
	}
	return secrets
}

// RedactText removes secrets from a broker's text.
func RedactText(text string, secrets ...string) string {
	return redact.Replacer(Redacted, secrets...).Replace(text)
}

func appendLeaves(leaves []string, value any) []string {
	switch value := value.(type) {
	case string:
		return append(leaves, value)
	case json.Number:
		return append(leaves, value.String())
	case []any:
		for _, item := range value {
			leaves = appendLeaves(leaves, item)
		}
	case map[string]any:
		for _, item := range value {
			leaves = appendLeaves(leaves, item)
		}
	}
	return leaves
}

// merge returns base with over on top. Objects are merged; anything else is replaced.
func merge(base, over map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, base)
	for name, value := range over {
		below, _ := merged[name].(map[string]any)
		if above, ok := value.(map[string]any); ok {
			value = merge(below, above)
		}
		merged[name] = value
	}
	return merged
}

func raw(extension *runtime.RawExtension) []byte {
	if extension == nil || len(extension.Raw) == 0 {
		return []byte("{}")
	}
	return extension.Raw
}

// decode keeps numbers as they were written. Its error does not quote the data.
func decode(data []byte) (map[string]any, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var values map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if !json.Valid(data) || decoder.Decode(&values) != nil || values == nil {
		return nil, errors.New("is not a JSON object")
	}
	return values, nil
}

func encode(values map[string]any) *runtime.RawExtension {
	if len(values) == 0 {
		return nil
	}
	data, _ := json.Marshal(values) // What was decoded from JSON encodes.
	return &runtime.RawExtension{Raw: data}
}

// Text returns a parameter's value as one would type it: a string as it is, the rest as JSON.
func Text(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Parameters come from JSON, so they go back.
	return strings.TrimSpace(encoded.String())
}
