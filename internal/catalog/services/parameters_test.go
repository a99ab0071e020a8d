package services

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
)

func raw(text string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(text)} }

func TestAValueGetsTheTypeThatItsSchemaGives(t *testing.T) {
	for _, test := range []struct {
		property string
		value    any
		want     string // The value as JSON, or the error.
	}{
		{`{"type": "integer"}`, "3", `3`},
		{`{"type": "integer"}`, "9007199254740993", `9007199254740993`},
		{`{"type": "integer"}`, json.Number("3.0"), `3`},
		{`{"type": "integer"}`, "3.5", "parameter p must be a whole number"},
		{`{"type": "integer"}`, "", "parameter p must be a whole number"},
		{`{"type": "number"}`, "3", `3`},
		{`{"type": ["integer", "null"]}`, "3", `3`},
		{`{"type": ["integer", "string"]}`, "3", `"3"`},
		{`{"type": "boolean"}`, "Yes", `true`},
		{`{"type": "boolean"}`, "maybe", "parameter p must be true or false"},
		{`{"type": "string"}`, "007", `"007"`},
		{`{"type": "string"}`, json.Number("1.10"), `"1.10"`},
		{`{"type": "string"}`, true, `"true"`},
		{`{"type": "string"}`, []any{1}, "parameter p must be text"},
		{`{"type": "object"}`, `{"a": 1}`, `{"a":1}`},
		{`{"type": "array"}`, "a,b", "parameter p must be a JSON array"},
		{`{"enum": [1, "two"]}`, "1", `1`},
		{`{"enum": [1, "two"]}`, "three", "parameter p must be one of 1, two"},
		{`{}`, "3", `"3"`},
		{`{}`, json.Number("3"), `3`},
		{`true`, "3", `"3"`},
	} {
		typed, err := newSchema(raw(`{"properties": {"p": ` + test.property + `}}`)).typed(map[string]any{"p": test.value})
		encoded, _ := json.Marshal(typed["p"])
		got := string(encoded)
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%#v for %s: got %s, want %s", test.value, test.property, got, test.want)
		}
	}
}

func TestARequiredParameterMayComeFromADefault(t *testing.T) {
	s := newSchema(raw(`{"required": ["brokers", "operators"], "properties": {"brokers": {"default": "b"}}}`), raw(`{"operators": "o"}`))
	if values, err := s.complete(nil, false); err != nil || Text(values) != `{"brokers":"b"}` {
		t.Errorf("got %v, %v", values, err)
	}
}

func FuzzTextThatIsAcceptedMeetsItsSchema(f *testing.F) {
	for _, seed := range []string{"3", "3.0", "1e3", "yes", `[1, "a"]`, `{"a": null}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []string{"string", "integer", "number", "boolean", "array", "object"} {
			typed, err := newSchema(raw(`{"properties": {"p": {"type": "` + kind + `"}}}`)).typed(map[string]any{"p": text})
			if got := jsonType(typed["p"]); err == nil && got != kind && (got != "integer" || kind != "number") {
				t.Errorf("%q was read as %s, and not as %s", text, got, kind)
			}
		}
	})
}
