package parameters

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestViolationNamesItsParameter(t *testing.T) {
	schema := of(`{
		"$schema": "http://json-schema.org/draft-04/schema#",
		"required": ["name"], "additionalProperties": false,
		"properties": {"name": {"pattern": "^[a-z]+$"}, "disk": {"properties": {"size": {"maximum": 10}}}}
	}`)
	for _, tt := range []struct{ spec, secret, want string }{
		{`{"name": "db"}`, `{}`, "<nil>"},
		{`{}`, `{}`, `parameter "name" is required`},
		{`{"name": "db", "extra": 1}`, `{}`, `parameter "extra" is not allowed`},
		{`{"name": "db", "disk": {"size": 11}}`, `{}`, `parameter "disk.size" must be at most 10`},
		{`{}`, `{"name": "HUSH"}`, `parameter "name", from a Secret, breaks the schema's rule "pattern"`},
	} {
		if got := fmt.Sprint(assemble(t, tt.spec, tt.secret).Check(schema)); got != tt.want {
			t.Errorf("got %s, want %s", got, tt.want)
		}
	}
}

func TestUnusableSchemaLeavesTheJudgingToTheBroker(t *testing.T) {
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte(`{"required": ["a"]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	doubling := `"d0": {"required": ["a"]}`
	for i := range 60 {
		doubling += fmt.Sprintf(`, "d%d": {"allOf": [{"$ref": "#/definitions/d%d"}, {"$ref": "#/definitions/d%[2]d"}]}`, i+1, i)
	}
	for name, schema := range map[string]string{
		"invalid":   `{"required": ["a"], "type": 7}`,
		"external":  `{"$ref": "file://` + filepath.ToSlash(file) + `"}`,
		"explosive": `{"$ref": "#/definitions/d60", "definitions": {` + doubling + `}}`,
	} {
		if err := assemble(t, `{}`).Check(of(schema)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestUpdateDropsOnlyWhatIsForbiddenAndUnchanged(t *testing.T) {
	schema := of(`{"$schema": "http://json-schema.org/draft-07/schema#", "additionalProperties": false, "properties": {"size": {}, "zone": false}}`)
	accepted := assemble(t, `{"size": 1, "zone": "a", "region": "north", "engine": "old"}`, `{"key": "hush"}`).Redact()
	got := assemble(t, `{"size": 1, "zone": "a", "region": "north", "engine": "new"}`, `{"key": "hush"}`).ForUpdate(schema, accepted)
	if diff := cmp.Diff([]string{"engine", "size"}, slices.Sorted(maps.Keys(got.Values))); diff != "" {
		t.Error(diff)
	}
}

func FuzzStatusNeverShowsWhatASecretHolds(f *testing.F) {
	f.Add(`{"properties": {"a": {"enum": [1]}}}`, `{"b": 1}`, `{"a": {"c": "d"}}`)
	f.Fuzz(func(t *testing.T, schema, spec, secret string) {
		set, err := Assemble(nil, of(spec), []Source{{JSON: []byte(secret)}})
		if err != nil {
			return
		}
		_ = set.ForUpdate(of(schema), set.Redact()).Check(of(schema))
		shown, _ := decode(raw(set.Redact()))
		hidden, _ := decode([]byte(secret))
		for name := range hidden {
			if shown[name] != Redacted {
				t.Errorf("%q shows as %v", name, shown[name])
			}
		}
	})
}
