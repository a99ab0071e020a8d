package parameters

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tsbup/tsbup/internal/testing/testcap"
)

func of(text string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(text)} }

func assemble(t *testing.T, spec string, secrets ...string) Set {
	t.Helper()
	var sources []Source
	for _, secret := range secrets {
		sources = append(sources, Source{"a Secret", []byte(secret)})
	}
	set, err := Assemble(nil, of(spec), sources)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestOwnParametersAreMergedOverDefaults(t *testing.T) {
	defaults := Defaults(of(`{"a": 1, "deep": {"x": 1, "y": 1}, "list": [1], "key": "default"}`), of(`{"deep": {"y": 2}}`))
	set, err := Assemble(defaults, of(`{"deep": {"z": 12345678901234567890}, "list": [3]}`), []Source{{JSON: []byte("\ufeff" + `{"key": "hush"}`)}})
	if err != nil {
		t.Fatal(err)
	}
	want := `{"a":1,"deep":{"x":1,"y":2,"z":12345678901234567890},"key":"\u003credacted\u003e","list":[3]}`
	if got := string(set.Redact().Raw); got != want || set.Values["key"] != "hush" {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestChecksumIsOfTheValuesWhereverTheyComeFrom(t *testing.T) {
	const want = "43258cff783fe7036d8a43033f830adfc60ec037382473548ac742b888292777" // Of {"a":1,"b":2}.
	if got := assemble(t, `{"b": 2}`, `{"a": 1}`).Checksum(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := assemble(t, `{}`).Checksum(); got != "" {
		t.Errorf("no parameters have the checksum %s", got)
	}
}

func TestBadSourceIsNamedAndNotQuoted(t *testing.T) {
	for data, want := range map[string]string{
		`hush`:                        "second is not a JSON object",
		`["hush"]`:                    "second is not a JSON object",
		`null`:                        "second is not a JSON object",
		`{} "hush"`:                   "second is not a JSON object",
		`{"a": "hush"}`:               `"a" is given twice: in spec.parameters and in second`,
		`{"b": "hush"}`:               `"b" is given twice: in first and in second`,
		strings.Repeat(" ", MaxBytes): "limit of 1 MiB",
	} {
		_, err := Assemble(nil, of(`{"a": 1}`), []Source{{"first", []byte(`{"b": 1}`)}, {"second", []byte(data)}})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSecretsFarPastALimitAreRefused(t *testing.T) {
	testcap.Run(t, func() {
		var many []Source
		for i := range 64 {
			many = append(many, Source{"a Secret", fmt.Appendf(nil, `{"%d": [%s{}]}`, i, strings.Repeat("{},", MaxBytes/4))})
		}
		deep := `{"a": ` + strings.Repeat("[", MaxBytes/4) + strings.Repeat("]", MaxBytes/4) + `}`
		for want, sources := range map[string][]Source{"limit of 1 MiB": many, "not a JSON object": {{"a Secret", []byte(deep)}}} {
			if _, err := Assemble(nil, nil, sources); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	})
}

func TestSecretValuesAreRedactedInAnySpelling(t *testing.T) {
	set := assemble(t, `{"open": "visible"}`, `{"a": "pass", "b": {"c": ["password<\"1", 123456]}}`)
	got := RedactText(`visible pass password<"1 password\u003c\"1 password<\"1 123456 token`, append(set.Secrets(), "token", "")...)
	if want := "visible" + strings.Repeat(" "+Redacted, 6); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
