package node

import (
	"testing"

	"github.com/docker/docker/api/types/container"

	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func TestAnInterruptedStopIsFinishedAndANodeThatIsUpLeftAlone(t *testing.T) {
	for state, wantRunning := range map[string]bool{"stopping\n": false, "running\n": true} {
		fake := enginetest.New(t)
		fake.AddNode("a", "control-plane", owned).HostConfig.RestartPolicy.Name = container.RestartPolicyDisabled
		fake.Exec = func(string, []string, []byte) (string, int) { return state, 0 }
		cluster, err := Open(t.Context(), "a")
		if err != nil {
			t.Fatal(err)
		}
		if err := cluster.Settle(t.Context()); err != nil || cluster.Running() != wantRunning {
			t.Errorf("systemd is %q: running is %v, error %v", state, cluster.Running(), err)
		}
	}
}

func TestAClusterThatIsBeingRemovedDoesNotCountAsFinished(t *testing.T) {
	fake := enginetest.New(t)
	fake.AddNode("a", "control-plane", owned).State = &container.State{Status: container.StateRemoving}
	cluster, err := Open(t.Context(), "a")
	if err != nil {
		t.Fatal(err)
	}
	if finished, err := cluster.Finished(t.Context()); finished || err != nil {
		t.Errorf("got %v, %v", finished, err)
	}
}
