//go:build linux

package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/docker/docker/api/types/image"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func fakeEngine(t *testing.T) *enginetest.Engine {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TSBUP_BINARY", self)
	return enginetest.New(t)
}

func TestCloseRemovesANodeThatKindMakesAfterAnInterruption(t *testing.T) {
	engine := fakeEngine(t)
	engine.Set(func() { engine.Images["node:1"] = image.InspectResponse{ID: "node:1"} })
	// kind's first command lasts for as long as the test has the pipe open.
	pipe := filepath.Join(engine.Bin, "pipe")
	script := fmt.Appendf(nil, "#!/bin/sh\nread -r _ <%q\nexit 1\n", pipe)
	if err := errors.Join(syscall.Mkfifo(pipe, 0o600), os.WriteFile(filepath.Join(engine.Bin, "docker"), script, 0o755)); err != nil {
		t.Fatal(err)
	}

	sandbox := Sandbox{Options: Options{Settings: config.Settings{NodeImage: "node:1"}}}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var kind *os.File
	go func() {
		kind, _ = os.OpenFile(pipe, os.O_WRONLY, 0) // Closing it shows a failure.
		interrupt()
	}()
	if err := sandbox.Start(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want an interruption", err)
	}

	engine.AddNode(sandbox.Options.Name, "control-plane", "/etc/tsbup/node")
	closed := make(chan error)
	go func() { closed <- sandbox.Close() }()
	if err := wait.PollUntilContextTimeout(t.Context(), 5*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return len(engine.Changes()) > 0, nil
	}); err != nil {
		t.Fatal("the first node was not removed")
	}
	engine.AddNode(sandbox.Options.Name, "worker", "/etc/tsbup/node")
	if err := errors.Join(os.Remove(pipe), kind.Close(), <-closed); err != nil {
		t.Fatal(err)
	}
	if status, err := Status(t.Context(), sandbox.Options); err != nil || status.State != Absent {
		t.Errorf("got %+v, %v; want no cluster", status, err)
	}
}

func TestTwoSandboxesOfOneNameShareNothing(t *testing.T) {
	fakeEngine(t)
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)

	// Each stops in its first step, with its lock held, until the other has got as far or waits for that lock.
	var arrived, ended sync.WaitGroup
	var sandboxes [2]Sandbox
	arrived.Add(len(sandboxes))
	for i := range sandboxes {
		arrive := sync.OnceFunc(func() { arrived.Done(); arrived.Wait() })
		sandboxes[i].Options = Options{Settings: config.Settings{Name: "shop", NodeImage: "absent:1"}, OnEvent: func(event steps.Event) {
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
