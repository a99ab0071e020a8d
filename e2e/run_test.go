//go:build e2e

package e2e

import (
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
