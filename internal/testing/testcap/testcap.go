// Package testcap runs a test in a process of its own, with caps on its memory
// and CPU time, to show that oversized input is refused before it is paid for.
package testcap

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The caps are far above what a refusal takes, and far below what runaway
// input does. They count CPU time, so a busy machine fails no test.
const (
	maxMemory  = 1 << 30
	maxSeconds = 60
)

// childVariable holds the name of the test that a child process is there to run.
const childVariable = "TSBUP_TEST_CAPPED"

// Run calls test in a child process that runs only t, and fails t if test fails
// or passes a cap. Whatever leads up to the call happens in both processes.
//
// Off Linux, and under the race detector with its shadow memory, Run calls test
// in this process with no caps.
func Run(t *testing.T, test func()) {
	t.Helper()
	switch {
	case !enforced:
		test()
	case InChild():
		if err := impose(); err != nil {
			t.Fatal("impose the caps:", err)
		}
		test()
	default:
		if output, err := rerun(t); err != nil || !strings.Contains(output, "--- PASS: "+t.Name()+" ") {
			t.Errorf("did not pass within %d MiB and %d s of CPU time (%v):\n%.4000s", maxMemory>>20, maxSeconds, err, output)
		}
	}
}

// InChild reports whether [Run] started this process, so that a TestMain can skip its set-up.
func InChild() bool { return os.Getenv(childVariable) != "" }

func rerun(t *testing.T) (output string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	child := exec.CommandContext(t.Context(), self, "-test.v", "-test.timeout=10m", "-test.run="+pattern)
	// Neither the number of cores nor the moment of a collection may decide the outcome.
	child.Env = append(os.Environ(), childVariable+"="+t.Name(), "GOMAXPROCS=2", fmt.Sprint("GOMEMLIMIT=", maxMemory/2))
	data, err := child.CombinedOutput()
	return string(data), err
}
