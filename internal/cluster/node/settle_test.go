package node

import (
	"slices"
	"testing"

	"github.com/docker/docker/api/types/container"

	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func open(t *testing.T) *Cluster {
	t.Helper()
	cluster, err := Open(t.Context(), "a")
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}

// probed answers as a node of a finished cluster whose systemd is in the given state.
func probed(state string) func(string, []string, []byte) (string, int) {
	return func(string, []string, []byte) (string, int) { return "admin.conf\x00" + state + "\x00", 0 }
}

// afterInspections changes a node once it has been looked at so many times.
func afterInspections(fake *enginetest.Engine, n int, change func(*container.InspectResponse)) {
	fake.OnInspect = func(node *container.InspectResponse) {
		if n--; n == -1 {
			change(node)
		}
	}
}

func TestAnInterruptedStopIsFinishedAndANodeThatIsUpLeftAlone(t *testing.T) {
	for state, wantRunning := range map[string]bool{"stopping": false, "running": true} {
		fake := enginetest.New(t)
		fake.AddNode("a", "control-plane", owned).HostConfig.RestartPolicy.Name = container.RestartPolicyDisabled
		fake.Exec = probed(state)
		cluster := open(t)
		if err := cluster.Settle(t.Context()); err != nil || cluster.Running() != wantRunning {
			t.Errorf("systemd is %q: running is %v, error %v", state, cluster.Running(), err)
		}
	}
}

func TestANodeThatIsBeingRemovedIsWaitedFor(t *testing.T) {
	for name, state := range map[string]container.State{
		"once the engine says so":      {Status: container.StateRemoving},
		"while it still shows running": {Status: container.StateRunning, Running: true},
	} {
		t.Run(name, func(t *testing.T) {
			fake := enginetest.New(t)
			fake.AddNode("a", "control-plane", owned).State = &state
			fake.Exec = func(string, []string, []byte) (string, int) { return "", 126 }
			afterInspections(fake, 2, fake.Drop)
			cluster := open(t)
			if finished, err := cluster.Finished(t.Context()); finished || err != nil || cluster.Exists() {
				t.Errorf("finished is %v, exists is %v, error %v", finished, cluster.Exists(), err)
			}
		})
	}
}

func TestANodeThatSomeoneElseRestartsIsWaitedForAndNotTouched(t *testing.T) {
	fake := enginetest.New(t)
	fake.AddNode("a", "control-plane", owned)
	fake.Exec = probed("stopping")
	afterInspections(fake, 2, func(node *container.InspectResponse) {
		fake.Boot(node)
		fake.Exec = probed("starting")
	})
	cluster := open(t)
	finished, err := cluster.Finished(t.Context())
	if changes := fake.Changes(); !finished || err != nil || cluster.Booted()["a-control-plane"].IsZero() || len(changes) > 0 {
		t.Errorf("finished is %v, booted %v, the engine did %q, error %v", finished, cluster.Booted(), changes, err)
	}
}

func TestAResumedNodeIsNotEnteredBeforeItsLogAllows(t *testing.T) {
	fake := enginetest.New(t)
	fake.AddNode("a", "control-plane", owned).State.Running = false
	// The engine's clock is far behind.
	fake.OnInspect = func(node *container.InspectResponse) { node.State.StartedAt = "2020-01-01T00:00:00Z" }
	err := open(t).Resume(t.Context())
	want := []string{"start a-control-plane", "update a-control-plane restart=on-failure"}
	if changes := fake.Changes(); err != nil || !slices.Equal(changes, want) {
		t.Errorf("the engine did %q, error %v", changes, err)
	}
}

func TestANodeThatDiesAsItResumesIsNamed(t *testing.T) {
	fake := enginetest.New(t)
	fake.AddNode("a", "control-plane", owned).State.Running = false
	fake.BootLog = "ERROR: no cgroups\n"
	fake.Exec = func(string, []string, []byte) (string, int) { return "", 137 }
	afterInspections(fake, 2, func(node *container.InspectResponse) { node.State = &container.State{ExitCode: 1} })
	expectError(t, open(t).Resume(t.Context()), "node a-control-plane exited with status 1")
}

func TestAPausedNodeIsNamedAtOnce(t *testing.T) {
	enginetest.New(t).AddNode("a", "control-plane", owned).State.Paused = true
	expectError(t, open(t).Settle(t.Context()), "node a-control-plane is paused")
}
