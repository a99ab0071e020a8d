package bootstrap

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/tsbup/tsbup/internal/engine/enginetest"
)

func TestTwoSandboxesOfOneNameShareNothing(t *testing.T) {
	enginetest.New(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	scratch := t.TempDir()
	t.Setenv("TSBUP_BINARY", self)
	t.Setenv("TMPDIR", scratch)

	// Each stops in its first step, with its lock held, until the other has got as far or waits for that lock.
	var arrived, ended sync.WaitGroup
	var sandboxes [2]Sandbox
	arrived.Add(len(sandboxes))
	for i := range sandboxes {
		arrive := sync.OnceFunc(func() { arrived.Done(); arrived.Wait() })
		sandboxes[i].Options = Options{Name: "shop", NodeImage: "absent:1", OnEvent: func(event Event) {
			if event.Step == "lock" {
				t.Error("one sandbox waits for the other")
			}
			arrive()
		}}
		ended.Go(func() {
			defer arrive()
			if err := sandboxes[i].Start(t.Context()); err == nil || !strings.Contains(err.Error(), "absent:1") {
				t.Errorf("got %v, want it to get as far as the node image", err)
			}
		})
	}
	ended.Wait()

	if a, b := sandboxes[0].Options, sandboxes[1].Options; a.Name == b.Name || a.Kubeconfig == b.Kubeconfig {
		t.Errorf("got %s in %s, and %s in %s", a.Name, a.Kubeconfig, b.Name, b.Kubeconfig)
	}
	if err := errors.Join(sandboxes[0].Close(), sandboxes[1].Close()); err != nil {
		t.Error(err)
	}
	if left, err := os.ReadDir(scratch); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}
