package cluster

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func TestARequestIsRepeatedOnlyIfABootMayHaveFailedIt(t *testing.T) {
	const hangUp = 0
	for name, c := range map[string]struct {
		method, path string
		status       int
		body         string
		want         bool
	}{
		"no server yet":      {"GET", "/api", hangUp, "", true},
		"a write cut off":    {"POST", "/api", hangUp, "", false},
		"no roles yet":       {"POST", "/api", 403, "", true},
		"no catalog yet":     {"GET", "/apis/servicecatalog.k8s.io", 503, "", true},
		"stale discovery":    {"GET", "/apis", 200, `{"name":"servicecatalog.k8s.io","freshness":"Stale"}`, true},
		"partial discovery":  {"GET", "/apis", 200, `{"name":"apps","freshness":"Current"}`, true},
		"complete discovery": {"GET", "/apis", 200, `{"name":"servicecatalog.k8s.io","freshness":"Current"}`, false},
		"no such object":     {"GET", "/api/v1/pods/a", 404, "absent", false},
	} {
		t.Run(name, func(t *testing.T) {
			var booted atomic.Bool
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case booted.Load():
					_, _ = io.Copy(w, r.Body)
				case c.status == hangUp:
					panic(http.ErrAbortHandler)
				default:
					w.WriteHeader(c.status)
					_, _ = io.WriteString(w, c.body)
				}
			}))
			defer server.Close()
			retrier := &bootRetrier{server.Client().Transport, func(context.Context) bool { return !booted.Swap(true) }}

			request, _ := http.NewRequestWithContext(t.Context(), c.method, server.URL+c.path, strings.NewReader("sent"))
			var got []byte
			if response, err := retrier.RoundTrip(request); err == nil {
				defer response.Body.Close()
				got, _ = io.ReadAll(response.Body)
			}
			if want := map[bool]string{true: "sent", false: c.body}[c.want]; string(got) != want || booted.Load() != c.want {
				t.Errorf("got %q, want %q; the engine was asked: %v", got, want, booted.Load())
			}
		})
	}
}

func TestAClusterThatIsAbsentStoppedOrLongUpIsNotWaitedFor(t *testing.T) {
	fake := enginetest.New(t)
	fake.AddNode("stopped", "control-plane", "/etc/tsbup/node").State.Running = false
	fake.AddNode("old", "control-plane", "/etc/tsbup/node").State.StartedAt = "2020-01-01T00:00:00Z"
	fake.Exec = func(string, []string, []byte) (string, int) { return "admin.conf\x00running\x00", 0 }
	for _, name := range []string{"absent", "stopped", "old"} {
		if awaitBoot(t.Context(), name, func() { t.Error("it waits") }) {
			t.Errorf("%s counts as booting", name)
		}
	}
}
