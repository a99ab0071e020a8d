// Package shape tells what JSON a Go type expects, field by field. Readers use
// it to take a scalar as what its place calls for: 1.10 as text in a label, "3"
// as a number in a replica count.
package shape

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Kind is a kind of JSON value.
type Kind int

// The kinds. A type that encodes and decodes itself is Any.
const (
	Any Kind = iota
	String
	Integer
	Number
	Boolean
	List
	Map
	Struct
)

// String names the kind as a message to a user would.
func (k Kind) String() string {
	return [...]string{"any value", "text", "a whole number", "a number", "true or false", "a list", "a mapping", "a mapping"}[k]
}

type codec interface {
	json.Marshaler
	json.Unmarshaler
}

// Shape is the JSON form of a Go type. The zero Shape accepts anything.
type Shape struct{ t reflect.Type }

// Of returns the shape of v's type.
func Of(v any) Shape { return of(reflect.TypeOf(v)) }

func of(t reflect.Type) Shape {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return Shape{t}
}

// Is reports whether s is the shape of T.
func Is[T any](s Shape) bool { return s.t == reflect.TypeFor[T]() }

// Kind returns the kind of value that s expects.
func (s Shape) Kind() Kind {
	if s.t == nil || reflect.PointerTo(s.t).Implements(reflect.TypeFor[codec]()) {
		return Any
	}
	switch kind := s.t.Kind(); {
	case kind == reflect.String, Is[[]byte](s):
		return String
	case kind == reflect.Bool:
		return Boolean
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return Integer
	case kind == reflect.Float32, kind == reflect.Float64:
		return Number
	case kind == reflect.Slice:
		return List
	case kind == reflect.Map:
		return Map
	case kind == reflect.Struct:
		return Struct
	}
	return Any
}

// Item returns the shape of a list's items.
func (s Shape) Item() Shape {
	if s.Kind() != List {
		return Shape{}
	}
	return of(s.t.Elem())
}

// Field returns the shape of the value at key, and whether s allows that key.
func (s Shape) Field(key string) (Shape, bool) {
	switch s.Kind() {
	case Struct:
		field, ok := fields(s.t)[key]
		return field, ok
	case Map:
		return of(s.t.Elem()), true
	default:
		return Shape{}, true
	}
}

// Keys returns the sorted keys of a struct.
func (s Shape) Keys() []string {
	if s.Kind() != Struct {
		return nil
	}
	return slices.Sorted(maps.Keys(fields(s.t)))
}

var fieldCache sync.Map // reflect.Type → map[string]Shape

func fields(t reflect.Type) map[string]Shape {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(map[string]Shape)
	}
	promoted, own := map[string]Shape{}, map[string]Shape{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch inner := of(field.Type); {
		case name == "" && field.Anonymous && inner.t.Kind() == reflect.Struct:
			maps.Copy(promoted, fields(inner.t))
		case name == "-" || !field.IsExported():
		case name == "":
			own[field.Name] = inner
		default:
			own[name] = inner
		}
	}
	maps.Copy(promoted, own)
	fieldCache.Store(t, promoted)
	return promoted
}

// ParseBool reads any of YAML 1.1's spellings of a boolean, which kubectl accepts too.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "y", "on":
		return true, true
	case "false", "no", "n", "off":
		return false, true
	}
	return false, false
}

// Holds reports whether s is an integer type with room for number.
func (s Shape) Holds(number int64) bool {
	if s.Kind() != Integer {
		return false
	}
	if reflect.Zero(s.t).CanInt() {
		return !s.t.OverflowInt(number)
	}
	return number >= 0 && !s.t.OverflowUint(uint64(number))
}
