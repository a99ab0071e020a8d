package console

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
)

func previewOf(t *testing.T, s *Server, form string) (p preview) {
	t.Helper()
	response := call(t, s, http.MethodPost, "/api/preview?namespace=shop", form)
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&p); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPreviewPutsEachProblemBesideItsField(t *testing.T) {
	s := serve(t, fakeCluster)
	p := previewOf(t, s, `{"name": "My DB", "class": "db", "parameters": {"size": "big"}}`)
	if p.Name == "" || p.Parameters["size"] != "must be a whole number" || p.Problem != nil || p.Manifest != "" {
		t.Errorf("got %+v", p)
	}
	if p := previewOf(t, s, `{"name": "db", "class": "gone"}`); p.Problem == nil {
		t.Errorf("an unknown class gives %+v", p)
	}
}

func TestPreviewHidesSecretsUnlessItIsToBeCopied(t *testing.T) {
	s := serve(t, fakeCluster)
	const form = `{"name": "db", "class": "db", "parameters": {"size": "2", "password": "it's $ecret"}`
	if shown := previewOf(t, s, form+"}"); strings.Contains(shown.Command+shown.Manifest, "ecret") || !strings.Contains(shown.Manifest, "size: 2") {
		t.Errorf("shown: %+v", shown)
	}
	copied := previewOf(t, s, form+`, "showSecrets": true}`)
	if want := "tsbup provision db --class db \\\n  -n shop \\\n  -p 'password=it'\"'\"'s $ecret' \\\n  -p size=2"; copied.Command != want {
		t.Errorf("the command is\n%s\nwant\n%s", copied.Command, want)
	}
}
