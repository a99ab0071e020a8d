//go:build e2e

package chaos

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tsbup/tsbup/bootstrap"
)

// step is one that a command reported, and how long it took when nothing disturbed it.
type step struct {
	name string
	took time.Duration
}

// follow runs cmd to its end, passing on its events, and returns what else it wrote to standard error.
func follow(t *testing.T, cmd *exec.Cmd, onEvent func(bootstrap.Event)) string {
	t.Helper()
	cmd.Args = append(cmd.Args, "--progress", "json")
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		var event bootstrap.Event
		if json.Unmarshal(lines.Bytes(), &event) == nil {
			onEvent(event)
		} else {
			text.WriteString(lines.Text() + "\n")
		}
	}
	_ = cmd.Wait() // The caller judges the exit status.
	return text.String()
}

// recordSteps runs cmd undisturbed, to learn its steps.
func recordSteps(t *testing.T, cmd *exec.Cmd) []step {
	t.Helper()
	var steps []step
	started := map[string]time.Time{}
	text := follow(t, cmd, func(event bootstrap.Event) {
		switch event.Type {
		case bootstrap.Started:
			started[event.Step] = event.Time
		case bootstrap.Done:
			steps = append(steps, step{event.Step, event.Time.Sub(started[event.Step])})
		}
	})
	if !cmd.ProcessState.Success() {
		t.Fatalf("%s: %s\n%s", cmd, cmd.ProcessState, text)
	}
	return steps
}

// interrupt sends cmd a signal some time into one of its steps. It returns
// what cmd had to say, and how long it lived after the signal.
func interrupt(t *testing.T, cmd *exec.Cmd, signal os.Signal, step string, delay time.Duration) (string, time.Duration) {
	t.Helper()
	var due time.Time
	text := follow(t, cmd, func(event bootstrap.Event) {
		if event.Step == step && event.Type == bootstrap.Started && due.IsZero() {
			due = time.Now().Add(delay)
			time.AfterFunc(delay, func() { _ = cmd.Process.Signal(signal) }) // It may have ended.
		}
	})
	if due.IsZero() {
		t.Fatalf("%s never reached step %s: %s\n%s", cmd, step, cmd.ProcessState, text)
	}
	return text, time.Since(due)
}
