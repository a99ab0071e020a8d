//go:build e2e

package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

func TestRunDeletesAClusterThatItWasStillMaking(t *testing.T) {
	c := harness.Own(t)
	scratch := t.TempDir()
	c.Env = []string{"TMPDIR=" + scratch}
	_, stop := background(t, c.Command("tsbup", "run", "--", "true"))
	harness.Eventually(t, func() error {
		return c.Try("sh", "-c", "docker ps --quiet --filter name=$TSBUP_NAME | grep .").Err()
	})
	expect(t, stop(syscall.SIGHUP), 130)
	expectNoTrace(t, c, scratch)
}

func TestRunPassesASignalOnAndThenDeletesItsCluster(t *testing.T) {
	c := harness.Own(t)
	scratch := t.TempDir()
	c.Env = []string{"TMPDIR=" + scratch}
	lines, stop := background(t, c.Command("tsbup", "run", "-n", "shop", "--disable", "service-catalog", "--", "sh", "-c",
		`trap 'kill $!; exit 42' TERM; sleep 600 & kubectl config view --minify -o 'jsonpath={..namespace}{"\n"}'; wait`))
	lines.Scan()
	expect(t, lines.Text(), "shop")
	expect(t, stop(syscall.SIGTERM), 42)
	expectNoTrace(t, c, scratch)
}

func TestTwoRunsAtOnceHaveAClusterAndADatabaseEach(t *testing.T) {
	c := harness.Own(t)
	scratch, meeting := t.TempDir(), t.TempDir()
	c.Env = []string{"TMPDIR=" + scratch}
	writeTestFile(t, filepath.Join(c.Dir, "tsbup.yaml"), "services: {postgresql: {port: 5432}}")
	// Each reads its table only when the other has written one, or has ended.
	const script = `psql "$POSTGRESQL_URI" -qc "CREATE TABLE mine AS SELECT '$1'"; touch "$0/$1"
		until [ -e "$0/a" ] && [ -e "$0/b" ]; do sleep 0.1; done
		psql "$POSTGRESQL_URI" -Atc "TABLE mine"`
	var both sync.WaitGroup
	for _, name := range []string{"a", "b"} {
		both.Go(func() {
			result := c.Try("tsbup", "run", "--timeout", "10m", "--", "sh", "-ec", script, meeting, name)
			if err := errors.Join(result.Err(), os.WriteFile(filepath.Join(meeting, name), nil, 0o600)); err != nil || result.Stdout != name {
				t.Errorf("run %s printed %q: %v", name, result.Stdout, err)
			}
		})
	}
	both.Wait()
	expectNoTrace(t, c, scratch)
}
