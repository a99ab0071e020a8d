//go:build unix

package child

import (
	"bufio"
	"os"
	"syscall"
	"testing"

	"github.com/tsbup/tsbup/internal/failure"
)

func TestExitStatusComesBack(t *testing.T) {
	for script, want := range map[string]int{"true": 0, "exit 42": 42, "kill -KILL $$": 137} {
		cmd, err := Command([]string{"sh", "-c", script})
		if err != nil {
			t.Fatal(err)
		}
		if got := failure.Status(Run(cmd)); got != want {
			t.Errorf("%s: status %d, want %d", script, got, want)
		}
	}
}

func TestSignalsGoThrough(t *testing.T) {
	cmd, err := Command([]string{"sh", "-c", "trap 'kill $!; exit 7' TERM; sleep 60 & echo ready; wait"})
	if err != nil {
		t.Fatal(err)
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		if bufio.NewScanner(out).Scan() {
			_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
		}
	}()
	if got := failure.Status(Run(cmd)); got != 7 {
		t.Errorf("status %d, want the 7 of the command's own handler", got)
	}
}

func TestAMissingProgramIsWrongUsage(t *testing.T) {
	for _, program := range []string{"no-such-program", "./no-such-program"} {
		if _, err := Command([]string{program}); failure.Status(err) != failure.StatusUsage {
			t.Errorf("%s: got %v", program, err)
		}
	}
}
