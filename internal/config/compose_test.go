package config

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

func TestComposeMayBeOnlyItsFiles(t *testing.T) {
	for text, want := range map[string]Compose{
		"compose: a.yaml":                          {Files: []string{"a.yaml"}},
		"compose: [a.yaml, b.yaml]":                {Files: []string{"a.yaml", "b.yaml"}},
		"compose: {files: a.yaml, services: [db]}": {Files: []string{"a.yaml"}, Services: []string{"db"}},
	} {
		if env, err := decode(yamlfile.File{Name: FileName, Text: text}); err != nil || !reflect.DeepEqual(env.Compose, want) {
			t.Errorf("%s: got %+v, %v", text, env, err)
		}
	}
}

func TestWithoutAProjectFileTheComposeFileOwnsTheServices(t *testing.T) {
	want, _ := filepath.Abs("compose.yaml")
	if env, err := Resolve("", Settings{ComposeFiles: []string{"compose.yaml"}}); err != nil || env.Path != want || env.Compose.Files[0] != want {
		t.Errorf("got %+v, %v", env, err)
	}
}

func TestAMistakeInAnImagesServiceSaysWhatWasMeant(t *testing.T) {
	for service, want := range map[string]string{
		"{image: i, env: {MEILI_ENV: development}}": "go under environment",
		"{image: i, env: [A=b]}":                    "go under environment",
		"{class: redis, environment: {A: b}}":       "a class takes parameters",
		"{class: redis, ports: [6379]}":             `did you mean "port"?`,
		"{image: i, class: redis}":                  "has no class",
		"{image: i, env: {URL: '{.host'}}":          "the pattern of URL cannot be read",
	} {
		_, err := decode(yamlfile.File{Name: FileName, Text: "services:\n  s: " + service})
		if err == nil || !strings.Contains(err.Error()+strings.Join(failure.Hints(err), ""), want) || !strings.HasPrefix(err.Error(), FileName+":2:") {
			t.Errorf("%s: got %v %v, want %s", service, err, failure.Hints(err), want)
		}
	}
}

func TestAVariableIsAKeyOrAPatternOverTheKeys(t *testing.T) {
	credentials := map[string]string{"host": "h", "port": "1", "password": "hunter2"}
	for wanted, want := range map[string]string{"host": "h", "http://{.host}:{.port}/": "http://h:1/", "{.absent}": "", "production": ""} {
		got, err := Variable("s", "V", wanted, credentials)
		if got != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %q, %v", wanted, got, err)
		}
	}
}
