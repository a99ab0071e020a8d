package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func writeProject(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), FileName)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustLoad(t *testing.T, content string) *Environment {
	t.Helper()
	env, err := Load(writeProject(t, content))
	if err != nil {
		t.Fatal(err)
	}
	return env
}

func TestTheFileIsFoundFromAFolderBelow(t *testing.T) {
	path := writeProject(t, "name: shop")
	below := filepath.Join(filepath.Dir(path), "cmd", "shop")
	if err := os.MkdirAll(below, 0o700); err != nil {
		t.Fatal(err)
	}
	if got, err := Find(below); got != path || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, path)
	}
	if got, err := Find(t.TempDir()); got != "" || err != nil {
		t.Errorf("beside the project: got %q, %v", got, err)
	}
}

func TestPathsAreRelativeToTheFile(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	env := mustLoad(t, `
templates: [./templates, "https://example.com/db.yaml"]
manifests: ['deploy\app.yaml', /srv/app.yaml]
mounts: ["data:/data/../x:ro", "~/src:/src"]
kindConfig: ../kind.yaml
brokers: {mine: {url: "https://broker", ca: ca.pem}}
`)
	dir := filepath.Dir(env.Path)
	want := &Environment{
		Path:      env.Path,
		Manifests: []string{dir + "/deploy/app.yaml", "/srv/app.yaml"},
		Settings: Settings{
			Templates:  []string{dir + "/templates", "https://example.com/db.yaml"},
			Mounts:     []string{dir + "/data:/data/../x:ro", "/home/me/src:/src"},
			KindConfig: filepath.Dir(dir) + "/kind.yaml",
		},
		Brokers: map[string]Broker{"mine": {URL: "https://broker", CA: dir + "/ca.pem"}},
	}
	if diff := cmp.Diff(want, env); diff != "" {
		t.Error(diff)
	}
}
