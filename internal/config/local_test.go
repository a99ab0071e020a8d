package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func resolveWithLocal(t *testing.T, project, local string) (*Environment, error) {
	t.Helper()
	path := writeProject(t, project)
	if err := os.WriteFile(filepath.Join(filepath.Dir(path), LocalFileName), []byte(local), 0o600); err != nil {
		t.Fatal(err)
	}
	return Resolve(path, Settings{})
}

func TestTheLocalFileOverridesAnyKey(t *testing.T) {
	got, err := resolveWithLocal(t, `
name: shop
publish: ["1:1", "2:2"]
set: {a.x: 1, a.y: 2}
services:
  db: &db {class: postgresql, parameters: {A: a, B: b}}
  other: *db
  cache: {class: redis}
`, `
name: hotfix
namespace: mine
publish: "3:3"
set: {a.y: 3}
services: {db: {parameters: {B: c}}, cache: null, memcached: }
`)
	if err != nil {
		t.Fatal(err)
	}
	want := &Environment{
		Settings: Settings{Name: "hotfix", Namespace: "mine", Publish: []string{"3:3"}, Set: Pairs{"a.x=1", "a.y=3"}},
		Services: map[string]Service{
			"db":        {Class: "postgresql", Parameters: map[string]any{"A": "a", "B": "c"}},
			"other":     {Class: "postgresql", Parameters: map[string]any{"A": "a", "B": "b"}},
			"memcached": {},
		},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Environment{}, "Path", "DefaultNodeImage")); diff != "" {
		t.Error(diff)
	}
}

func TestALocalFileMayBeEmptyAndItsMistakesAreItsOwn(t *testing.T) {
	if env, err := resolveWithLocal(t, "name: shop", "# Nothing yet\n"); err != nil || env.Name != "shop" {
		t.Errorf("got %+v, %v", env, err)
	}
	for local, want := range map[string]string{"\nnane: x": ":2: unknown key", "namespace: A": `:1: "A" cannot name`} {
		if _, err := resolveWithLocal(t, "name: shop\nnamespace: a", local); err == nil || !strings.Contains(err.Error(), LocalFileName+want) {
			t.Errorf("%q: got %v", local, err)
		}
	}
}
