package testcap

import (
	"runtime"
	"strings"
	"testing"
)

func TestAModestTestPasses(t *testing.T) {
	t.Run("whatever (its) name", func(t *testing.T) {
		Run(t, func() {
			if InChild() != enforced {
				t.Errorf("in a child process: %t", InChild())
			}
		})
	})
}

func TestAGreedyTestRunsOutOfMemory(t *testing.T) {
	switch {
	case !enforced:
		t.Skip("there are no caps in this build")
	case InChild():
		Run(t, func() {
			var held [][]byte
			for range 32 {
				held = append(held, make([]byte, maxMemory/16))
			}
			runtime.KeepAlive(held)
		})
	default:
		if output, err := rerun(t); err == nil || !strings.Contains(output, "memory") {
			t.Errorf("got %v:\n%s", err, output)
		}
	}
}
