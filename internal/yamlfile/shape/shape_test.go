package shape

import (
	"slices"
	"testing"
	"time"
)

type embedded struct {
	Promoted bool   `json:"promoted"`
	Shadowed string `json:"shadowed"`
}

type sample struct {
	embedded

	Shadowed *int8              `json:"shadowed,omitempty"`
	Bytes    []byte             `json:"bytes"`
	Time     time.Time          `json:"time"`
	Ratios   map[string]float64 `json:"ratios"`
	Items    []sample           `json:"items"`
	Hidden   string             `json:"-"`
}

func TestFieldsAreThoseThatJSONSees(t *testing.T) {
	s := Of(&sample{})
	want := map[string]Kind{"promoted": Boolean, "shadowed": Integer, "bytes": String, "time": Any, "ratios": Map, "items": List}
	if keys := s.Keys(); len(keys) != len(want) || !slices.IsSorted(keys) {
		t.Errorf("keys are %v", keys)
	}
	for key, kind := range want {
		if field, ok := s.Field(key); !ok || field.Kind() != kind {
			t.Errorf("%s wants %s, not %s", key, field.Kind(), kind)
		}
	}
}

func TestAnIntegerHoldsOnlyItsRange(t *testing.T) {
	if !Of(int8(0)).Holds(-128) || Of(int8(0)).Holds(128) || Of(uint8(0)).Holds(-1) || Of("").Holds(1) {
		t.Error("a number was put in a type without room for it, or kept from one with room")
	}
}
