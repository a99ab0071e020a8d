package template

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

const header = "apiVersion: v1\nkind: Template\n"

func parse(t testing.TB, body string) *templatev1.Template {
	t.Helper()
	var bundle Bundle
	if err := bundle.Read(yamlfile.File{Name: "t.yaml", Text: header + body}); err != nil {
		t.Fatal(err)
	}
	return bundle.Templates[0]
}

func must(t testing.TB, f func(*templatev1.Template, Options) (*Result, error), template *templatev1.Template, options Options) *Result {
	t.Helper()
	result, err := f(template, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func given(pairs ...string) Options {
	options := Options{Parameters: map[string]string{}}
	for pair := range slices.Chunk(pairs, 2) {
		options.Parameters[pair[0]] = pair[1]
	}
	return options
}

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func TestSubstitution(t *testing.T) {
	for _, test := range []struct{ spec, a, want string }{
		{`"${A}-${A}"`, "1", `"1-1"`},
		{`"${{A}}"`, "1", `1`},
		{`"${{A}}"`, "9007199254740993", `9007199254740993`},
		{`"${{A}}"`, `{"on": [true]}`, `{"on":[true]}`},
		{`"${{A}}"`, "not JSON", `"not JSON"`},
		{`"${{A}}"`, "", `""`},
		{`{x: "${{A}}", z: null}`, "null", `{"z":null}`},
		{`"a${{A}}"`, "1", `"a${{A}}"`},
		{`"${HOME} $A $(A) ${A:-d} ${${A}} ${"`, "1", `"${HOME} $A $(A) ${A:-d} ${1} ${"`},
		{`"${A}${B}"`, "${B}", `"${B}b"`},
		{`"${{A}}"`, `["${B}"]`, `["${B}"]`},
		{`{"key-${A}": x}`, "1", `{"key-1":"x"}`},
	} {
		template := parse(t, "parameters: [{name: A}, {name: B, value: b}]\nobjects: [{apiVersion: x.io/v1, kind: X, spec: "+test.spec+"}]")
		if got := asJSON(must(t, Process, template, given("A", test.a)).Objects[0].Object["spec"]); got != test.want {
			t.Errorf("%s with A=%s: got %s, want %s", test.spec, test.a, got, test.want)
		}
	}
}

func TestObjectsGetTheirGroupLabelsAndNamespace(t *testing.T) {
	result := must(t, Process, parse(t, `
metadata: {namespace: openshift}
message: made ${N}
labels: {"app-${N}": "${N}", version: 1.10}
parameters: [{name: N, value: 1}, {name: NS, value: chosen}, {name: EMPTY}]
objects:
- {apiVersion: v1, kind: Route, metadata: {name: a, namespace: other, labels: {version: old, own: yes}}}
- {apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: b, namespace: "${NS}"}}]}
- {apiVersion: v1, kind: Secret, metadata: {name: c, namespace: "${EMPTY}"}}`), Options{})

	var got []string
	for _, o := range result.Objects {
		got = append(got, fmt.Sprintf("%s %s/%s %v", o.GetAPIVersion(), o.GetNamespace(), o.GetName(), o.GetLabels()))
	}
	want := []string{
		"route.openshift.io/v1 /a map[app-1:1 own:yes version:1.10]",
		"v1 chosen/b map[app-1:1 version:1.10]",
		"v1 /c map[app-1:1 version:1.10]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if result.Message != "made 1" || len(result.Notes) != 1 || !strings.Contains(result.Notes[0].String(), `Route/a: namespace "other" is left out`) {
		t.Errorf("message %q, notes %v", result.Message, result.Notes)
	}
}

func TestValuesComeFromTheUserThenThePastThenTheTemplate(t *testing.T) {
	template := parse(t, `
metadata: {annotations: {tsbup.dev/instance-name-parameter: NAME}}
parameters:
- {name: NAME, value: db}
- {name: PASSWORD, generate: expression, from: "[a-z]{20}"}
- {name: DEFAULT, value: d, generate: expression, from: "[a-z]{20}"}`)
	first := must(t, Process, template, Options{InstanceName: "shop"})
	if v := first.Values; v["NAME"] != "shop" || len(v["PASSWORD"]) != 20 || v["DEFAULT"] != "d" {
		t.Errorf("got %v", v)
	}
	if diff := cmp.Diff(first.Values, must(t, Process, template, Options{Generated: first.Generated}).Values); diff != "" {
		t.Errorf("an update changed the values: %s", diff)
	}
	if must(t, Process, template, Options{}).Values["PASSWORD"] == first.Values["PASSWORD"] {
		t.Error("two instances have one password")
	}
	options := given("PASSWORD", "")
	options.Generated = first.Generated
	if got := must(t, Process, template, options).Values["PASSWORD"]; got != "" {
		t.Errorf("a given empty value became %q", got)
	}
}

// awkwardText returns text made of what means something to YAML, JSON, JSONPath, URLs or templates.
func awkwardText(random *rand.Rand) string {
	pieces := []string{`"`, "'", "\n", `\`, "$", "${A}", "${B}", "${{B}}", "{", "}", "{.x}", ": ", "#", "@", "/", "%", "é", "null", "1", " "}
	var text strings.Builder
	for range 1 + random.IntN(8) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestAValueIsOnlyEverData(t *testing.T) {
	template := parse(t, `
parameters: [{name: A}, {name: B}]
objects:
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: c, annotations: {template.openshift.io/expose-a: "${A}"}}
  data: {a: "${A}", both: "<${A}|${B}>"}`)
	untouched := template.DeepCopy()
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		a, b := awkwardText(random), awkwardText(random)
		want := map[string]any{"a": a, "both": "<" + a + "|" + b + ">"}
		rendered := must(t, Render, template, given("A", a, "B", b))
		for _, result := range []*Result{must(t, Process, template, given("A", a, "B", b)), rendered} {
			if diff := cmp.Diff(want, result.Objects[0].Object["data"]); diff != "" {
				t.Fatal(diff)
			}
		}
		if credentials, err := Credentials(rendered.Objects); err != nil || credentials["a"] != a {
			t.Fatalf("%q is exposed as %q, %v", a, credentials["a"], err)
		}
	}
	if diff := cmp.Diff(untouched, template); diff != "" {
		t.Errorf("processing changed the template: %s", diff)
	}
}

func TestAClashNamesTheParameterToChange(t *testing.T) {
	template := parse(t, `
parameters: [{name: APP, value: shop}, {name: DB, value: shop}]
objects:
- {kind: DeploymentConfig, metadata: {name: "${APP}"}}
- {kind: Service, metadata: {name: "${DB}"}}
- {kind: Service, metadata: {name: db}}`)
	for object, want := range map[string]string{"Service/shop": "DB", "Deployment/shop": "APP", "Job/shop-post-hook": "APP", "Service/db": ""} {
		kind, name, _ := strings.Cut(object, "/")
		if got := strings.Join(NameParameters(template, Options{}, kind, name), ","); got != want {
			t.Errorf("%s: got %q, want %q", object, got, want)
		}
	}
}
