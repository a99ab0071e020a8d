package console

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestTheLaunchAddressHidesTheTokenAndWorksOnce(t *testing.T) {
	s := serve(t, fakeCluster)
	address, err := url.Parse(s.LaunchURL())
	if err != nil || strings.Contains(address.String(), s.guard.token) {
		t.Fatal(address, err)
	}
	for i, visit := range []struct {
		path string
		want int
	}{
		{"/?launch=guessed", http.StatusUnauthorized},
		{"/api/watch/catalog?" + address.RawQuery, http.StatusUnauthorized},
		{address.RequestURI(), http.StatusOK},
		{address.RequestURI(), http.StatusUnauthorized},
	} {
		response := call(t, s, http.MethodGet, visit.path, "", func(r *http.Request) { r.Header.Del("Authorization") })
		response.Body.Close()
		if arrived := response.Request.URL.String() == s.URL(); response.StatusCode != visit.want || arrived != (visit.want == http.StatusOK) {
			t.Errorf("visit %d: got %s at %s, want %d", i, response.Status, response.Request.URL, visit.want)
		}
	}
}

func TestALaunchCodeIsOnlyGoodSoonAfterItIsIssued(t *testing.T) {
	var l launch
	now := time.Now()
	if l.redeem("", now) {
		t.Error("got in with no code issued")
	}
	if l.redeem(l.issue(now), now.Add(launchTime)) {
		t.Error("got in with an old code")
	}
}
