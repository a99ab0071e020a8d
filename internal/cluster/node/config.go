package node

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/tsbup/tsbup/internal/cluster/engine"
)

// DefaultImage is the node image of the Kubernetes version that tsbup is tested on.
const DefaultImage = "kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48"

func kindTypeMeta() v1alpha4.TypeMeta {
	return v1alpha4.TypeMeta{Kind: "Cluster", APIVersion: "kind.x-k8s.io/v1alpha4"}
}

// Config returns the kind configuration for the spec, going by the names of its images alone.
func (s *Spec) Config(name string) *v1alpha4.Cluster {
	config := s.untuned(name)
	tune(config, kubernetesVersion(config.Nodes[0].Image), s.ephemeral)
	return config
}

// Fetch is [Spec.Config] for an engine, into which it pulls the node images if they are absent.
func (s *Spec) Fetch(ctx context.Context, e *engine.Engine, name string, warn func(string)) (*v1alpha4.Cluster, error) {
	config := s.untuned(name)
	var names []string
	fetched := map[string]*engine.Image{}
	standIns := map[string]bool{}
	for i := range config.Nodes {
		node := &config.Nodes[i]
		ref := node.Image
		if fetched[ref] == nil {
			image, err := e.Ensure(ctx, ref)
			if err != nil {
				// A machine with no network may have got its node image from "docker load", which can change the digest.
				if image, _ = e.Image(ctx, engine.WithoutDigest(ref)); image == nil {
					return nil, err
				}
				warn(fmt.Sprintf("using the engine's %s, which has another digest: %v", image.Name, err))
				standIns[ref] = true
			}
			fetched[ref] = image
		}
		if standIns[ref] {
			node.ExtraMounts = append(node.ExtraMounts, mark(markInsteadOf(ref)))
		}
		node.Image = fetched[ref].Name
		names = slices.Concat(names, []string{node.Image}, fetched[ref].Tags)
	}
	tune(config, kubernetesVersion(names...), s.ephemeral)
	return config, adaptMarks(config, runtime.GOOS, e.Command)
}

// untuned lays the spec over the user's own kind configuration.
func (s *Spec) untuned(name string) *v1alpha4.Cluster {
	config := &v1alpha4.Cluster{TypeMeta: kindTypeMeta()}
	mounts := append(slices.Clone(s.mounts), mark(markOwned))
	if s.base != nil {
		config = s.base.DeepCopy()
		mounts = append(mounts, mark(s.base.mark))
	}
	if s.ephemeral {
		mounts = append(mounts, mark(markEphemeral))
	}
	config.Name = name

	if count(config.Nodes, v1alpha4.ControlPlaneRole) == 0 {
		config.Nodes = slices.Insert(config.Nodes, 0, v1alpha4.Node{})
	}
	for s.workers != nil && count(config.Nodes, v1alpha4.WorkerRole) < *s.workers {
		config.Nodes = append(config.Nodes, v1alpha4.Node{Role: v1alpha4.WorkerRole})
	}
	ports := s.ports
	for i := range config.Nodes {
		node := &config.Nodes[i]
		node.Role = role(*node)
		node.Image = cmp.Or(s.image, node.Image, s.defaultImage, DefaultImage)
		node.ExtraMounts = append(node.ExtraMounts, mounts...)
		if node.Role == v1alpha4.ControlPlaneRole {
			node.ExtraPortMappings, ports = append(node.ExtraPortMappings, ports...), nil
		}
	}
	return config
}

func role(node v1alpha4.Node) v1alpha4.NodeRole { return cmp.Or(node.Role, v1alpha4.ControlPlaneRole) }

func count(nodes []v1alpha4.Node, want v1alpha4.NodeRole) (n int) {
	for _, node := range nodes {
		if role(node) == want {
			n++
		}
	}
	return n
}
