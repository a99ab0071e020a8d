//go:build linux

package cluster

import (
	"strings"
	"testing"

	"github.com/docker/docker/api/types/image"

	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
)

func TestOnlyTheProjectsOwnImagesMustComeThroughTheEngine(t *testing.T) {
	engine := fakeEngine(t)
	engine.AddNode("a", "control-plane", "/etc/tsbup/node")
	engine.Images["unsavable:1"], engine.Unsavable = image.InspectResponse{ID: "one"}, []string{"unsavable:1"}
	nodes, err := node.Open(t.Context(), "a")
	if err != nil {
		t.Fatal(err)
	}
	env := &config.Environment{}
	s := &startState{request: &request{target: &target{env: env}}, nodes: nodes, images: []string{"absent:1", "unsavable:1"}}
	defer s.close()

	if err := s.pullImages(t.Context(), nil); err != nil {
		t.Errorf("a service's image that cannot be pulled: %v", err)
	}
	if err := s.preload(t.Context(), nil); err != nil {
		t.Errorf("a service's image that cannot be saved: %v", err)
	}
	s.ownImages = []string{"absent:1"}
	err = s.getOwnImages(t.Context(), nil)
	if err == nil || !strings.Contains(err.Error(), "pull image absent:1") {
		t.Errorf("an image of the project that cannot be pulled: got %v", err)
	}
	if hints := failure.Hints(err); len(hints) != 1 || !strings.Contains(hints[0], "build it") || !strings.Contains(hints[0], "--skip manifests") {
		t.Errorf("hints: %q", hints)
	}
}
