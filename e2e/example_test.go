//go:build e2e

package e2e

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

// copyExample puts the guestbook in dir, where a test may build and edit it.
func copyExample(t *testing.T, dir string) {
	t.Helper()
	if err := os.CopyFS(dir, os.DirFS(harness.Path("examples", "guestbook"))); err != nil {
		t.Fatal(err)
	}
}

func editFile(t *testing.T, path, old, replacement string) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(content), old) {
		t.Fatalf("find %q in %s: %v", old, path, err)
	}
	if err := os.WriteFile(path, []byte(strings.Replace(string(content), old, replacement, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestTheExampleRunsInTheCluster(t *testing.T) {
	c := harness.SharedAlone(t)
	c.Env = []string{"GOCACHE=" + c.Run(t, "go", "env", "GOCACHE"), "XDG_CACHE_HOME=" + t.TempDir()}
	copyExample(t, c.Dir)
	mentions(t, c.Tsbup(t, "start", "--skip", "manifests"), "created service db")
	expect(t, c.Kubectl(t, "get", "deployments", "-o", "name"), "")
	c.Run(t, "make", "deploy")

	lines, _ := background(t, c.Command("tsbup", "forward"))
	site := nextURL(t, lines)
	response, err := http.PostForm(site, url.Values{"name": {"Ada"}, "message": {"was here"}})
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()

	c.Tsbup(t, "exec", "--fresh", "--", "go", "test", "./...")
	expect(t, c.Tsbup(t, "shell", "db", "--", "-Atc", "SELECT name FROM entries ORDER BY id"), "Grace\nAda")

	versions := func() string {
		return c.Kubectl(t, "get", "deployments,statefulsets,serviceinstances,servicebindings", "-o", "jsonpath={.items[*].metadata.generation}")
	}
	before := versions()
	c.Tsbup(t, "start")
	expect(t, versions(), before)

	editFile(t, filepath.Join(c.Dir, "page.html"), "<h1>Guestbook", "<h1>Visitors")
	c.Run(t, "make", "deploy")
	if page := fetchPage(t, site); !strings.Contains(page, "<h1>Visitors") || !strings.Contains(page, "was here") {
		t.Errorf("want the new heading and the old entry:\n%s", page)
	}
}
