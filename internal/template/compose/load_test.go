package compose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tsbup/tsbup/internal/failure"
)

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

const layered = `
include: [more/compose.yaml]
services:
  app:
    extends: {file: base.yaml, service: base}
    image: app:${TAG}
    env_file: app.env
    environment: {MODE: plain, SHELL_ONLY: , ABSENT: , EMPTY: "${UNSET}"}
    depends_on: [db]
  debug: {image: debug, profiles: [debug]}
-- compose.override.yaml --
services:
  app: {environment: {MODE: overridden}}
-- base.yaml --
services:
  base:
    ulimits: {nofile: 1024}
-- more/compose.yaml --
services:
  db:
    image: db
    stop_signal: SIGINT
-- .env --
TAG=7
-- app.env --
FROM_FILE=yes
`

func TestLoadReadsAsComposeDoes(t *testing.T) {
	enter(t, layered)
	project := load(t, Source{Environ: []string{"SHELL_ONLY=here"}})
	all := translateAll(t, project, Options{})
	expect(t, "services", project.Names(), []string{"app", "db"})
	expect(t, "image", all["app"].main.Image, "app:7")
	expect(t, "variables", all["app"].secret("app-environment"), map[string]string{"MODE": "overridden", "SHELL_ONLY": "here", "FROM_FILE": "yes", "EMPTY": ""})
	expect(t, "notes", texts(project.Notes, all["app"].Notes, all["db"].Notes),
		[]string{"compose.yaml:7", "base.yaml:3: service app: ulimits", "more/compose.yaml:4: service db: stop_signal"})

	expect(t, "with a profile", load(t, Source{Profiles: []string{"debug"}}).Names(), []string{"app", "db", "debug"})
	expect(t, "picked, with its dependency", load(t, Source{Services: []string{"app"}}).Names(), []string{"app", "db"})
	expect(t, "picked from a profile", load(t, Source{Services: []string{"debug"}}).Names(), []string{"debug"})
	write(t, "other.env", "TAG=8")
	expect(t, "another env file", load(t, Source{EnvFile: "other.env"}).Needs()[1].Image, "app:8")
}

func TestABadFileNamesItsLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"services:\n  a:\n    image: x\n    environ: {}":              "compose.yaml:4: unknown key \"services.a.environ\"",
		"services:\n  a:\n    image: x\n    depends_on: [b]":          `compose.yaml:4: service "a" depends on undefined service "b"`,
		"services:\n  a:\n    image: x\n    ports: 80":                "compose.yaml:4: services.a.ports must be",
		"services:\n  a:\n    user: x":                                `compose.yaml:2: service "a" has neither an image nor a build`,
		"services:\n  a:\n    image: ${X:?give it}":                   "compose.yaml:3: error while interpolating services.a.image: required variable X is missing a value: give it",
		"services:\n  a:\n\timage: x":                                 "compose.yaml:3: invalid YAML",
		"services:\n  a: {image: $IMAGE}":                             "sets them: IMAGE",
		"name: ид\nservices: {a: {image: x}}":                         "Latin letters",
		"db:\n  image: postgres":                                      "the format of Compose 1",
		"services:\n  a: {image: x, depends_on: [a]}":                 "cycle",
		"services:\n  a: {image: x, healthcheck: {test: [CMD, [1]]}}": "compose.yaml:2",
	} {
		enter(t, text)
		_, err := Load(t.Context(), Source{Files: []string{"compose.yaml"}})
		if failure.Status(err) != failure.StatusUsage || !strings.Contains(fmt.Sprint(err, failure.Hints(err)), want) {
			t.Errorf("%s\ngot %v, want a usage error with %s", text, err, want)
		}
	}
}

func TestInlineServicesAreTakenAsText(t *testing.T) {
	project, err := Inline(t.Context(), t.TempDir(), map[string]map[string]any{"search": {
		"image": "search", "ports": []any{7700}, "environment": map[string]any{"KEY": "a$b${c}"}, "volumes": []any{"index:/data"}, "depends_on": []any{"db"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	search := translateAll(t, project, Options{})["search"]
	expect(t, "variables", search.secret("search-environment"), map[string]string{"KEY": "a$b${c}"})
	expect(t, "claims", search.names("PersistentVolumeClaim"), []string{"index"})
	expect(t, "dependencies", search.DependsOn, []Dependency{{Name: "db", Ready: true}})
	expect(t, "ports", search.Published, []Published{{Port: 7700, Protocol: "TCP"}})
}

func TestAFileWhoseServicesAreAllOffSaysSo(t *testing.T) {
	enter(t, "services: {a: {image: i, profiles: [two, one]}}")
	if notes := load(t, Source{}).Notes; len(notes) != 1 || !strings.Contains(notes[0].Message, "one, two") {
		t.Errorf("got %v", notes)
	}
}

func TestAServiceThatIsABuildContextIsBuiltFirst(t *testing.T) {
	enter(t, `
services:
  app: {build: {context: ., additional_contexts: {base: "service:tools"}}}
  tools: {build: ., profiles: [build]}
`)
	project := load(t, Source{})
	for range 2 {
		needs := project.Needs()
		expect(t, "order", []string{needs[0].Image, needs[1].Image}, []string{"shop-tools", "shop-app"})
		expect(t, "only a base", []bool{needs[0].Base, needs[1].Base}, []bool{true, false})
		expect(t, "context", needs[1].Build.AdditionalContexts["base"], "docker-image://shop-tools")
	}
}
