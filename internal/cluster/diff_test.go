package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/failure"
)

func TestComponentsAreAmongTheChanges(t *testing.T) {
	saved := component.Settings{Components: []string{component.Catalog, component.Starters}, Image: "tsbup:1"}
	wanted := component.Settings{Components: []string{component.Catalog, component.Broker}, Image: "tsbup:1", Set: []string{component.Catalog + ".verbosity=4"}}
	var got []string
	for _, change := range compareComponents(&saved, wanted) {
		got = append(got, change.String())
	}
	want := []string{"updated component " + component.Catalog + ": its values", "created component " + component.Broker, "removed component " + component.Starters}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if changes := compareComponents(&wanted, wanted); len(changes) > 0 {
		t.Errorf("with the same settings: %v", changes)
	}
}

func TestADryRunChecksTheServicesAndTheManifests(t *testing.T) {
	for content, want := range map[string]string{
		"services: {db: {class: postgres}}": `there is no class "postgres"`,
		"manifests: absent":                 "absent",
		"manifests: tsbup.yaml":             "tsbup.yaml:1: not a Kubernetes object",
	} {
		file := filepath.Join(t.TempDir(), "tsbup.yaml")
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Manifests(Options{File: file}); failure.Status(err) != failure.StatusUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}
