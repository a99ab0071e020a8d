// Package action tests the scripts of the GitHub action.
package action

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func TestOnlyAMissingReleasePointsToTheSource(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the action needs a Linux runner")
	}
	for status, wantHint := range map[int]bool{http.StatusNotFound: true, http.StatusForbidden: false} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			releases := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
			defer releases.Close()
			install := exec.CommandContext(t.Context(), "./install", "latest", t.TempDir())
			install.Env = append(os.Environ(), "TSBUP_RELEASES="+releases.URL, "no_proxy=*")
			out, err := install.CombinedOutput()
			if err == nil || strings.Contains(string(out), "version: source") != wantHint {
				t.Errorf("got %v, want a failure (with the hint: %t):\n%s", err, wantHint, out)
			}
		})
	}
}
