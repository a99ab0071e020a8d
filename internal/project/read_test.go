package project

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tsbup/tsbup/internal/failure"
)

// folder writes the files to a new folder, and returns its path.
func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func object(kind, name string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata: {name: " + name + "}\n"
}

func TestManifestsAreFoundAtAnyDepthAndOrderedByNeed(t *testing.T) {
	manifests, err := readManifests([]string{folder(t, map[string]string{
		"a.yaml":                     object("Service", "web") + "---\n" + object("ConfigMap", "settings") + "---\n",
		"deep/er/list.json":          `{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}]}`,
		"overlay/kustomization.yaml": "namePrefix: dev-\nresources: [pod.yaml]",
		"overlay/pod.yaml":           object("Pod", "worker"),
		".git/config.yaml":           "not: an object",
		"README.md":                  "# Nor this",
	})})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range manifests {
		got = append(got, describe(m))
	}
	if diff := cmp.Diff([]string{"Namespace shop", "ConfigMap settings", "Service web", "Pod dev-worker"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnUnquotedValueInAManifestStaysText(t *testing.T) {
	manifests, err := readManifests([]string{folder(t, map[string]string{"a.yml": object("ConfigMap", "a") + "data: {version: 1.10, debug: yes}"})})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]any{"version": "1.10", "debug": "yes"}, manifests[0].Object["data"]); diff != "" {
		t.Error(diff)
	}
}

func TestWhatIsNoManifestIsNamed(t *testing.T) {
	dir := folder(t, map[string]string{"values.yaml": object("Pod", "a") + "---\nreplicas: 2"})
	for path, want := range map[string]string{dir: "values.yaml:5: not a Kubernetes object", dir + "/absent": "absent"} {
		if _, err := readManifests([]string{path}); failure.Status(err) != failure.StatusUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
