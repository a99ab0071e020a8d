package cluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/tsbup/tsbup/internal/cluster/doctor"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/steps"
)

// firstUnprivilegedPort is the lowest that a rootless engine can listen on.
const firstUnprivilegedPort = 1024

// withPorts returns the components of s that have ports of this machine.
func withPorts(s component.Settings) []component.Component {
	return slices.DeleteFunc(component.All(), func(c component.Component) bool { return !c.HasPorts() || !s.Enabled(c.Name) })
}

// checkComponentPorts names a port that cannot be had before anything is changed.
func (s *startState) checkComponentPorts(ctx context.Context, settings component.Settings) error {
	for _, c := range withPorts(settings) {
		if host := s.nodes.Engine().RemoteHost(); host != "" {
			return failure.Hint(fmt.Errorf("%s needs ports of this machine, and the engine is on %s", c.Name, host), "add --disable %s", c.Name)
		}
		wanted, err := c.Ports(settings)
		if err == nil && s.publisher != nil {
			err = s.publisher.Check(ctx, c.PortOwner(), wanted...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// loadComponentImages only warns, since a node may be able to pull what the engine cannot.
func (s *startState) loadComponentImages(ctx context.Context, c component.Component, r steps.Reporter) error {
	images, err := c.Images(s.wanted)
	if err != nil {
		return err
	}
	if _, err := s.nodes.EnsureImages(ctx, images...); err != nil && ctx.Err() == nil {
		r.Warning(err.Error() + "; the nodes will try to pull it themselves")
	}
	return ctx.Err()
}

func (s *startState) openComponentPorts(ctx context.Context, c component.Component) ([]ports.Port, error) {
	own, err := c.Ports(s.wanted)
	if err != nil {
		return nil, err
	}
	guests, err := s.cluster.GuestPorts(ctx, c, s.wanted)
	if err != nil {
		return nil, err
	}
	for i, port := range guests {
		if port.HostPort < firstUnprivilegedPort && doctor.Rootless(s.info) {
			guests[i].HostPort = 0
		}
	}
	return s.publisher.Set(ctx, c.PortOwner(), append(own, guests...)...)
}

// connectMirrors comes before the project, whose pods may name images in the component.
func (s *startState) connectMirrors(ctx context.Context, c component.Component) error {
	open, err := s.openComponentPorts(ctx, c)
	if err != nil {
		return err
	}
	mirrors, err := s.cluster.Mirrors(ctx, c, open)
	if err != nil {
		return err
	}
	registries, err := node.ParseRegistries(mirrors, nil)
	if err != nil {
		return err
	}
	return s.nodes.ConfigureRegistries(ctx, registries)
}

func (s *startState) followers() []component.Component {
	return slices.DeleteFunc(component.All(), func(c component.Component) bool { return !c.FollowsProject() || !s.wanted.Enabled(c.Name) })
}

func (s *startState) catchingUp() bool { return len(s.followers()) > 0 }

func (s *startState) catchUp(ctx context.Context, r steps.Reporter) error {
	for _, c := range s.followers() {
		if err := s.cluster.CatchUp(ctx, c, s.namespace(), r); err != nil {
			return err
		}
	}
	return nil
}
