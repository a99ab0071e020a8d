package publish

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func TestOnlyAProxyWhoseNodeIsGoneIsAnOrphan(t *testing.T) {
	fake := enginetest.New(t)
	stopped := fake.AddNode("kept", "control-plane")
	stopped.State.Running = false
	fake.AddNode("remade", "control-plane")
	for cluster, node := range map[string]string{"kept": stopped.ID, "remade": "an-earlier-node"} {
		fake.AddNode(cluster, "proxy").Config.Labels = map[string]string{clusterLabel: cluster, nodeLabel: node}
	}
	e, err := engine.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()

	if err := RemoveOrphans(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"remove remade-proxy volumes=1"}, fake.Changes()); diff != "" {
		t.Error(diff)
	}
}
