package validation

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
)

func TestSameIgnoresHowJSONIsWritten(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`{"a": 1, "b": {"d": "<", "c": 2.0}}`, `{"b":{"c":2,"d":"\u003c"},"a":1}`, true},
		{`{"a": [1, 2]}`, `{"a": [2, 1]}`, false},
		{`{"a": 1}`, `{"a": "1"}`, false},
		{`{"a": 9007199254740993}`, `{"a": 9007199254740992}`, false},
		{`{"a": 1e999}`, `{"a": 1e999}`, true},
		{`{"a": 1e999, "b": 1}`, `{"a": 2e999, "b": 1}`, false},
	} {
		if got := Same(runtime.RawExtension{Raw: []byte(c.a)}, runtime.RawExtension{Raw: []byte(c.b)}); got != c.want {
			t.Errorf("Same(%s, %s) = %t", c.a, c.b, got)
		}
	}
}
