package console

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// policy lets the page load its own files and inline images, and nothing else.
// With Trusted Types required and none allowed, no string can become markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard keeps out other users of this machine, and other pages in the browser.
//
// The API takes the token in a header, never in a cookie: browsers send cookies
// to every port of a host, so also to whatever a forward leads to. A cookie only
// opens the page's own files, so that a reload works without the token in the address.
type guard struct {
	port   int
	token  string
	launch *launch
}

func (g guard) protect(api, files http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")

		const advice = "open the address that tsbup console printed"
		isAPI := strings.HasPrefix(r.URL.Path, "/api/")
		switch {
		case !g.sameSite(r):
			http.Error(w, "This request was meant for another site, or comes from one.", http.StatusForbidden)
		case isAPI && same(tokenOf(r), g.token):
			api.ServeHTTP(w, r)
		case isAPI:
			writeJSON(w, http.StatusUnauthorized, problem{Message: "this page does not have the console's token", Hints: []string{advice}})
		case same(r.URL.Query().Get("token"), g.token):
			http.SetCookie(w, g.cookie())
			files.ServeHTTP(w, r)
		case g.launch.redeem(r.URL.Query().Get("launch"), time.Now()):
			http.Redirect(w, r, "/?token="+g.token, http.StatusSeeOther)
		case r.URL.Query().Has("launch"):
			http.Error(w, "This address works once, for a minute: "+advice+". If someone else may have used it, stop the console.", http.StatusUnauthorized)
		case g.hasCookie(r):
			files.ServeHTTP(w, r)
		default:
			http.Error(w, "The token is missing or out of date: "+advice+".", http.StatusUnauthorized)
		}
	})
}

// sameSite is false for a name that was pointed at loopback, and for a request that another page made.
func (g guard) sameSite(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	host, _ := strings.CutSuffix(r.Host, fmt.Sprintf(":%d", g.port))
	portGiven := host != r.Host || g.port == 80
	return portGiven && (host == "127.0.0.1" || host == "localhost") && (origin == "" || origin == "http://"+r.Host)
}

func (g guard) cookie() *http.Cookie {
	return &http.Cookie{
		Name:     fmt.Sprintf("tsbup-console-%d", g.port),
		Value:    fmt.Sprintf("%x", sha256.Sum256([]byte(g.token))),
		Path:     "/",
		HttpOnly: true,
		SameSite: http.SameSiteStrictMode,
	}
}

func (g guard) hasCookie(r *http.Request) bool {
	want := g.cookie()
	cookie, err := r.Cookie(want.Name)
	return err == nil && same(cookie.Value, want.Value)
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
