package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
)

// newApp uses the real PostgreSQL and Redis of tsbup.yaml.
func newApp(t *testing.T) (http.Handler, *store) {
	t.Helper()
	s, err := openStore(os.Getenv("DATABASE_URL"), os.Getenv("REDIS_URL"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.close() })
	return newHandler(s), s
}

func request(app http.Handler, method string, form url.Values) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "/", strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response := httptest.NewRecorder()
	app.ServeHTTP(response, r)
	return response
}

func TestAnEntryOutlivesTheApp(t *testing.T) {
	app, _ := newApp(t)
	message := rand.Text()
	if response := request(app, http.MethodPost, url.Values{"name": {"<Ada>"}, "message": {message}}); response.Code != http.StatusSeeOther {
		t.Fatalf("status %d: %s", response.Code, response.Body)
	}

	restarted, _ := newApp(t)
	if page := request(restarted, http.MethodGet, nil).Body.String(); !strings.Contains(page, "<b>&lt;Ada&gt;</b>: "+message) {
		t.Errorf("the entry is not on the page:\n%s", page)
	}
}

func TestVisitsAreCounted(t *testing.T) {
	app, s := newApp(t)
	before, err := s.visit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := fmt.Sprintf("visitor %d.", before+1)
	if page := request(app, http.MethodGet, nil).Body.String(); !strings.Contains(page, want) {
		t.Errorf("want %q on the page:\n%s", want, page)
	}
}

func TestAnEmptyEntryIsRefused(t *testing.T) {
	app, _ := newApp(t)
	if response := request(app, http.MethodPost, url.Values{"name": {"Ada"}, "message": {" "}}); response.Code != http.StatusBadRequest {
		t.Errorf("status %d: %s", response.Code, response.Body)
	}
}
