package console

import (
	"fmt"
	"net/http"
	"testing"
)

func TestOnlyTheBrowserWithTheTokenGetsIn(t *testing.T) {
	s := serve(t, fakeCluster)
	type change = func(*http.Request)
	header := func(name, value string) change { return func(r *http.Request) { r.Header.Set(name, value) } }
	host := func(name string) change {
		return func(r *http.Request) { r.Host = fmt.Sprintf("%s:%d", name, s.guard.port) }
	}
	noToken := header("Authorization", "")
	cookie := func(r *http.Request) { r.AddCookie(s.guard.cookie()) }
	const api = "/api/watch/catalog"

	for name, test := range map[string]struct {
		path    string
		changes []change
		want    int
	}{
		"the page's own call":      {api, []change{header("Origin", "http://"+s.listener.Addr().String())}, http.StatusOK},
		"by the name localhost":    {api, []change{host("localhost")}, http.StatusOK},
		"a reload":                 {"/", []change{noToken, cookie}, http.StatusOK},
		"the page with no token":   {"/", []change{noToken}, http.StatusUnauthorized},
		"a script with no token":   {"/js/main.js", []change{noToken}, http.StatusUnauthorized},
		"the page, an old token":   {"/?token=old", []change{noToken}, http.StatusUnauthorized},
		"a call with no token":     {api, []change{noToken}, http.StatusUnauthorized},
		"a call with an old token": {api, []change{header("Authorization", "Bearer old")}, http.StatusUnauthorized},
		"a call with the cookie":   {api, []change{noToken, cookie}, http.StatusUnauthorized},
		"a socket's token":         {api, []change{noToken, header("Sec-WebSocket-Protocol", "tsbup, token."+s.guard.token)}, http.StatusOK},
		"a socket's old token":     {api, []change{noToken, header("Sec-WebSocket-Protocol", "tsbup, token.old")}, http.StatusUnauthorized},
		"a foreign host":           {api, []change{host("other.example")}, http.StatusForbidden},
		"the page, a foreign host": {"/?token=" + s.guard.token, []change{host("other.example")}, http.StatusForbidden},
		"a foreign origin":         {api, []change{header("Origin", "http://other.example")}, http.StatusForbidden},
		"another port's page":      {api, []change{header("Origin", "http://127.0.0.1:1")}, http.StatusForbidden},
		"an opaque origin":         {api, []change{header("Origin", "null")}, http.StatusForbidden},
	} {
		response := call(t, s, http.MethodGet, test.path, "", test.changes...)
		response.Body.Close()
		if response.StatusCode != test.want {
			t.Errorf("%s: got %s, want %d", name, response.Status, test.want)
		}
	}
}
