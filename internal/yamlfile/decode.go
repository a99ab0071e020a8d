package yamlfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// Value returns n as JSON data, with numbers as json.Number. Where s wants
// text, a scalar is the text that was typed. What does not fit s is kept as it is.
func (n *Node) Value(s shape.Shape) any {
	switch n.Kind {
	case Scalar:
		return n.scalar(s.Kind())
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Value(s.Item())
		}
		return items
	case Mapping:
		entries := make(map[string]any, len(n.Entries))
		for _, entry := range n.Entries {
			field, _ := s.Field(entry.Key)
			entries[entry.Key] = entry.Value.Value(field)
		}
		return entries
	default:
		return nil
	}
}

func (n *Node) scalar(want shape.Kind) any {
	switch want {
	case shape.String:
		return n.Text
	case shape.Boolean:
		if value, ok := shape.ParseBool(n.Text); ok {
			return value
		}
	case shape.Integer, shape.Number:
		if number, ok := asNumber(n.Text); ok {
			return number
		}
	}
	if n.literal != nil {
		return n.literal
	}
	return n.Text
}

// Decode stores n in the value that target points to, going by its JSON tags
// and by the rules of [Node.Value]. It ignores unknown keys.
func (n *Node) Decode(target any) error { return n.decode(target, false) }

// DecodeStrict is [Node.Decode], but refuses unknown and repeated keys.
func (n *Node) DecodeStrict(target any) error { return n.decode(target, true) }

func (n *Node) decode(target any, strict bool) error {
	s := shape.Of(target)
	if err := n.check(s, "", strict); err != nil {
		return err
	}
	data, err := json.Marshal(n.Value(s))
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		err = decoder.Decode(target)
	}
	if err != nil {
		return n.Errorf("%w", err)
	}
	return nil
}

// maxErrors bounds the mistakes reported for one list or mapping.
const maxErrors = 10

// check reports the places where n does not fit s. It quotes no value, since one may be a password.
func (n *Node) check(s shape.Shape, path string, strict bool) error {
	if want := s.Kind(); !n.fits(want) {
		return n.Errorf("%s must be %s", cmp.Or(path, "this"), want)
	}
	var errs []error
	report := func(err error) {
		if err != nil && len(errs) < maxErrors {
			errs = append(errs, err)
		}
	}
	for i, item := range n.Items {
		report(item.check(s.Item(), fmt.Sprintf("%s[%d]", path, i), strict))
	}
	lines := map[string]int{}
	for _, entry := range n.Entries {
		key := strings.TrimPrefix(path+"."+entry.Key, ".")
		switch field, known := s.Field(entry.Key); {
		case strict && lines[entry.Key] != 0:
			report(n.file.Errorf(entry.Line, "key %q is already on line %d", key, lines[entry.Key]))
		case strict && !known:
			report(failure.Suggest(n.file.Errorf(entry.Line, "unknown key %q", key), entry.Key, s.Keys()))
		case known && (strict || field.Kind() != shape.Any):
			report(entry.Value.check(field, key, strict))
		}
		lines[entry.Key] = entry.Line
	}
	return errors.Join(errs...)
}

func (n *Node) fits(want shape.Kind) bool {
	switch {
	case want == shape.Any || n.Kind == Null:
		return true
	case n.Kind == List:
		return want == shape.List
	case n.Kind == Mapping:
		return want == shape.Map || want == shape.Struct
	}
	switch value := n.scalar(want).(type) {
	case bool:
		return want == shape.Boolean
	case json.Number:
		_, err := value.Int64()
		return want == shape.Number || want == shape.Integer && err == nil
	default:
		return want == shape.String
	}
}

// KeepSpelling turns back into text those of values, as decoded from the mapping n, that
// YAML's types have respelled, such as 007 and True. A schema can then give each its type.
func (n *Node) KeepSpelling(values map[string]any) {
	for key, value := range values {
		if typed := n.Get(key); typed.Kind == Scalar && fmt.Sprint(value) != typed.Text {
			values[key] = typed.Text
		}
	}
}
