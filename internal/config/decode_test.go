package config

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = `apiVersion: tsbup.dev/v1alpha1
name: "2024"
workers: 2
ephemeral: true
images: ["shop:dev"]
set: ["service-catalog.logLevel=4"]
services:
  db: {class: postgresql, parameters: {PIN: "007", FSYNC: "yes", DEBUG: "True"}}
`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := mustLoad(t, clean)
	for name, variant := range map[string]string{
		"BOM":              "\ufeff" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":           utf16,
		"document markers": "---\n" + clean + "---\n",
		"nothing quoted":   strings.ReplaceAll(clean, `"`, ""),
		"quoted number":    strings.Replace(clean, "workers: 2", `workers: "2"`, 1),
		"yes":              strings.Replace(clean, "ephemeral: true", "ephemeral: yes", 1),
		"single value":     strings.Replace(clean, `["shop:dev"]`, "shop:dev", 1),
		"mapping of pairs": strings.Replace(clean, `["service-catalog.logLevel=4"]`, "{service-catalog: {logLevel: 4}}", 1),
	} {
		if diff := cmp.Diff(want, mustLoad(t, variant), cmpopts.IgnoreFields(Environment{}, "Path")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestParametersKeepBothTheirTypeAndTheirSpelling(t *testing.T) {
	env := mustLoad(t, "services: {db: {parameters: {version: 1.10, ha: true, zones: [a, 2]}}}")
	got, err := json.Marshal(env.Services["db"].Parameters)
	if want := `{"ha":true,"version":1.10,"zones":["a",2]}`; string(got) != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestAServiceWithoutAClassIsNamedAfterIt(t *testing.T) {
	env := mustLoad(t, "with: [redis, mariadb]\nservices:\n  postgresql:\n  redis: {plan: large}\n  any: {traits: sql}")
	want := map[string]Service{
		"mariadb": {Class: "mariadb"}, "postgresql": {Class: "postgresql"},
		"redis": {Class: "redis", Plan: "large"}, "any": {Traits: []string{"sql"}},
	}
	if diff := cmp.Diff(want, env.AllServices()); diff != "" {
		t.Error(diff)
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"name: shop\nservcies: {}":                        `:2: unknown key "servcies"; did you mean "services"?`,
		"services:\n  db:\n    klass: x":                  `:3: unknown key "services.db.klass"; did you mean "class"?`,
		"name: a\nname: b":                                `:2: key "name" is already on line 1`,
		"workers: many":                                   `:1: workers must be a whole number`,
		"# Nothing yet\n":                                 ` is empty`,
		"workers: -1":                                     `:1: workers cannot be negative`,
		"kind: Cluster\nnodes: []":                        `:1: kind is "Cluster"`,
		"apiVersion: tsbup.dev/v2":                        `:1: apiVersion is "tsbup.dev/v2"`,
		"name: a\n---\nname: b":                           `:3: a project file holds one document`,
		"manifests:\n- a\n-\n":                            `:3: manifests has an empty item`,
		"services:\n  My_DB: {}":                          `:2: "My_DB" cannot name a service`,
		"services:\n  db: {class: a, traits: [b]}":        `:2: service db has both`,
		"services:\n  db: {env: {A-B: uri}}":              `:2: "A-B" cannot name a variable`,
		"services:\n a: {env: {U: x}}\n b: {env: {U: y}}": `:3: U is already set by service a`,
		"brokers:\n  mine:\n    url: http://b\n    updateParameters: some\n": `:4: updateParameters must be all or changed`,
		"brokers:\n  mine:\n    url: \"localhost:8080\"\n":                   `:3: broker mine needs a url`,
	} {
		_, err := Load(writeProject(t, content))
		if failure.Status(err) != failure.StatusUsage {
			t.Errorf("%q: got %v, want a usage error", content, err)
		} else if got := strings.Join(append([]string{err.Error()}, failure.Hints(err)...), "; "); !strings.Contains(got, FileName+want) {
			t.Errorf("%q:\n got %s\nwant %s", content, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("set: &a {x: {y: 1}}\nservices: {db: {parameters: *a, env: {A: b}, traits: c}}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := decode(yamlfile.File{Name: FileName, Text: text}); err != nil && failure.Status(err) != failure.StatusUsage {
			t.Errorf("not a usage error: %v", err)
		}
	})
}
