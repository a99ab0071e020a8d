package project

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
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
	manifests, err := readManifests(t.Context(), []string{folder(t, map[string]string{
		"a.yaml":                     object("Service", "web") + "---\n" + object("ConfigMap", "settings") + "---\n",
		"deep/er/list.json":          `{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}]}`,
		"overlay/kustomization.yaml": "namePrefix: dev-\nresources: [pod.yaml]",
		"overlay/pod.yaml":           object("Pod", "worker"),
		".git/config.yaml":           "not: an object",
		"README.md":                  "# Nor this",
	})}, "default")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range manifests {
		got = append(got, refOf(m.Unstructured).String())
	}
	if diff := cmp.Diff([]string{"Namespace shop", "ConfigMap settings", "Service web", "Pod dev-worker"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnUnquotedValueInAManifestStaysText(t *testing.T) {
	manifests, err := readManifests(t.Context(), []string{folder(t, map[string]string{"a.yml": object("ConfigMap", "a") + "data: {version: 1.10, debug: yes}"})}, "default")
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
		if _, err := readManifests(t.Context(), []string{path}, "default"); failure.Status(err) != failure.StatusUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCopiesThatDifferAreRefusedUnderOneEntry(t *testing.T) {
	overlay := "resources: [../../base]\ncommonAnnotations: {stage: %s}"
	dir := folder(t, map[string]string{
		"base/kustomization.yaml":          "resources: [web.yaml]",
		"base/web.yaml":                    object("Service", "web"),
		"overlays/dev/kustomization.yaml":  fmt.Sprintf(overlay, "dev"),
		"overlays/prod/kustomization.yaml": fmt.Sprintf(overlay, "prod"),
	})
	base, dev := filepath.Join(dir, "base"), filepath.Join(dir, "overlays", "dev")
	_, err := readManifests(t.Context(), []string{dir}, "default")
	if failure.Status(err) != failure.StatusUsage || !strings.Contains(err.Error(), base) || !strings.Contains(err.Error(), dev) {
		t.Errorf("got %v, want both folders named", err)
	}
	if _, err := readManifests(t.Context(), []string{base, dev}, "default"); err != nil {
		t.Errorf("under two entries: %v", err)
	}
	same := folder(t, map[string]string{"a.yaml": object("Service", "web"), "b.yaml": object("Service", "web, namespace: default")})
	if manifests, err := readManifests(t.Context(), []string{same}, "default"); err != nil || len(manifests) != 1 {
		t.Errorf("copies that are the same: %v, %v", manifests, err)
	}
}

func TestWhatKubectlTakesIsASource(t *testing.T) {
	dir := folder(t, map[string]string{"kustomization.yaml": "namePrefix: dev-\nresources: [web.yaml]", "web.yaml": object("Service", "web")})
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	for source, want := range map[string]string{
		filepath.Join(dir, "kustomization.yaml"): "dev-web",
		filepath.Join(dir, "w*.yaml"):            "web",
		server.URL + "/web.yaml":                 "web",
	} {
		if manifests, err := readManifests(t.Context(), []string{source}, "default"); err != nil || len(manifests) != 1 || manifests[0].GetName() != want {
			t.Errorf("%s: got %v, %v", source, manifests, err)
		}
	}
	_, err := readManifests(t.Context(), []string{server.URL + "/gone.yaml?token=hunter2"}, "default")
	if err == nil || !strings.HasSuffix(err.Error(), "/gone.yaml: 404 Not Found") {
		t.Errorf("got %v", err)
	}
}

func TestAKustomizationMayBeInAGitRepository(t *testing.T) {
	dir := folder(t, map[string]string{"dev/kustomization.yaml": "namePrefix: dev-\nresources: [web.yaml]", "dev/web.yaml": object("Service", "web")})
	for _, args := range [][]string{{"init", "-b", "main"}, {"add", "."}, {"-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "Add web"}} {
		if out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	manifests, err := readManifests(t.Context(), []string{"file://" + filepath.ToSlash(dir) + "//dev?ref=main"}, "default")
	if err != nil || len(manifests) != 1 || manifests[0].GetName() != "dev-web" {
		t.Errorf("got %v, %v", manifests, err)
	}
}
