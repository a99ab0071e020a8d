package safefile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestANameHasOneHolderAndLeavesNoFile(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	var holders atomic.Int32
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			release, err := LockName(t.Context(), "arn:aws:eks/shop", nil)
			if err != nil {
				t.Error(err)
				return
			}
			defer release()
			defer holders.Add(-1)
			if holders.Add(1) > 1 {
				t.Error("two hold the lock")
			}
			_, _ = os.ReadDir(home) // Gives another the time to get in.
		})
	}
	group.Wait()
	if left, _ := filepath.Glob(filepath.Join(home, "tsbup", "*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAWaitIsAnnouncedAndCanBeEnded(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	release, err := LockName(t.Context(), "a", func() { t.Error("waited for a free lock") })
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := LockName(ctx, "a", cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the wait to be cancelled", err)
	}
}

func TestTheFileLockOfAKilledRunIsTakenOver(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	if err := createSigned(path + ".lock"); err != nil {
		t.Fatal(err)
	}
	release, err := LockFile(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	release()
	if _, err := os.Stat(path + ".lock"); err == nil {
		t.Error("the lock is still there, and would stop kubectl")
	}
}

func TestAFileLockIsNeverEmpty(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	done := make(chan struct{})
	go func() {
		defer close(done)
		for range 2000 {
			release, err := LockFile(t.Context(), path)
			if err != nil {
				t.Error(err)
				return
			}
			release()
		}
	}()
	for {
		select {
		case <-done:
			return
		default:
		}
		if info, err := os.Stat(path + ".lock"); err == nil && info.Size() == 0 {
			<-done
			t.Fatal("a kill now would have left a lock that looks like kubectl's")
		}
	}
}
