package library

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestLoadFetchesURLsAndKeepsTheirTokensOutOfErrors(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/My_App.yaml", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "kind: Template") })
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html></html>") })
	server := httptest.NewServer(mux)
	defer server.Close()

	bundle, err := Load(t.Context(), []string{server.URL + "/gone?token=hunter2", server.URL + "/page", server.URL + "/My_App.yaml?token=hunter2"}, nil)
	if len(bundle.Templates) != 1 || bundle.Templates[0].Name != "my-app" {
		t.Errorf("loaded %v", bundle.Templates)
	}
	want := fmt.Sprintf("fetch %[1]s/gone: 404 Not Found\n%[1]s/page is a web page, not a template", server.URL)
	if err == nil || err.Error() != want || strings.Contains(fmt.Sprintf("%#v", err), "hunter2") {
		t.Errorf("got %v, want %s", err, want)
	}
}
