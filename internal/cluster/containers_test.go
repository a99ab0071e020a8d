package cluster

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tsbup/tsbup/internal/template/compose"
)

func TestABuildGetsASecretThatOnlyDotEnvHas(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"compose.yaml": "services: {app: {build: {context: ., secrets: [token]}}}\nsecrets: {token: {environment: TOKEN}}",
		".env":         "TOKEN=t",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p, err := compose.Load(t.Context(), compose.Source{Files: []string{filepath.Join(dir, "compose.yaml")}})
	if err != nil {
		t.Fatal(err)
	}
	if build := buildOf(p.Needs()[0]); !slices.Equal(build.Secrets, []string{"id=token,env=TOKEN"}) || !slices.Equal(build.Env, []string{"TOKEN=t"}) {
		t.Errorf("got %q and %q", build.Secrets, build.Env)
	}
}
