//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

// asCommand makes the test binary run as tsbup.
const asCommand = "TEST_AS_TSBUP"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestCtrlCEndsACommandWithinFiveSecondsThoughTheEngineHangs(t *testing.T) {
	const kubeconfigFormat = `{apiVersion: v1, kind: Config, contexts: [{name: kind-a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: %q}}]}`
	booting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer booting.Close()
	for line, hangsAt := range map[string]string{
		"start":        "/exec/0/start",
		"stop":         "/stop",
		"delete --yes": "/a-worker",
		"status":       "/exec",
		"load app:1":   "/logs",
		"catalog":      "/logs",
		"pull":         "/images/create",
	} {
		t.Run(line, func(t *testing.T) {
			fake := enginetest.New(t)
			fake.Exec = func(string, []string, []byte) (string, int) { return "admin.conf\x00running\x00", 0 }
			kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
			if err := os.WriteFile(kubeconfig, fmt.Appendf(nil, kubeconfigFormat, booting.URL), 0o600); err != nil {
				t.Fatal(err)
			}
			t.Setenv("KUBECONFIG", kubeconfig)
			hanging := make(chan struct{})
			hang := sync.OnceFunc(func() { close(hanging) })
			fake.Hang = func(r *http.Request) bool {
				if !strings.HasSuffix(r.URL.Path, hangsAt) {
					return false
				}
				hang()
				return true
			}

			// This takes the engine's lock, by which the race detector sees that the fields were set first.
			fake.Boot(fake.AddNode("a", "control-plane", "/etc/tsbup/node"))
			fake.AddNode("a", "worker", "/etc/tsbup/node")
			cmd := exec.CommandContext(t.Context(), os.Args[0], append(strings.Fields(line), "--name", "a")...)
			var stderr strings.Builder
			cmd.Dir, cmd.Env, cmd.Stderr = t.TempDir(), append(os.Environ(), asCommand+"=1"), &stderr
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			ended := make(chan error, 1)
			go func() { ended <- cmd.Wait() }()
			select {
			case err := <-ended:
				t.Fatalf("it ended before the engine hung: %v\n%s", err, &stderr)
			case <-hanging:
			}

			if err := cmd.Process.Signal(os.Interrupt); err != nil {
				t.Fatal(err)
			}
			select {
			case <-time.After(5 * time.Second):
				t.Fatal("it still runs five seconds after Ctrl-C")
			case err := <-ended:
				if cmd.ProcessState.ExitCode() != failure.StatusInterrupted {
					t.Errorf("%v\n%s", err, &stderr)
				}
			}
		})
	}
}
