//go:build e2e

package e2e

import (
	"bufio"
	"os"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
	"github.com/tsbup/tsbup/internal/testing/browser"
)

// openConsole returns the cluster's console, open in a browser.
func openConsole(t *testing.T, c harness.Cluster) browser.Page {
	t.Helper()
	return browser.Open(t, serveConsole(t, c))
}

// serveConsole runs tsbup console until the test ends, and returns its address.
func serveConsole(t *testing.T, c harness.Cluster) string {
	t.Helper()
	cmd := c.Command("tsbup", "console", "--no-browser")
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if err := cmd.Wait(); err != nil {
			t.Errorf("tsbup console: %v", err)
		}
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("read the console's address: %v", err)
	}
	return strings.TrimSpace(address)
}
