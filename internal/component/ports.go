package component

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/connect/ports"
)

// Address is where this machine reaches something through a component.
type Address struct {
	Component string `json:"component"`
	// Namespace and Name are those of what answers, such as an Ingress.
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// URL has no scheme where it is the first part of an image's name.
	URL string `json:"url"`
}

// hostPort leads to a port of the component's Service: from the one that was chosen, or else from the usual one if that is free.
func hostPort(component string, port int32, chosen, usual int) ports.Port {
	return ports.Port{Target: forward.Target{Namespace: component, Service: component, Port: port}, HostPort: cmp.Or(chosen, usual), Auto: chosen == 0}
}

// HasPorts reports whether the component is reached through ports of this machine, which only a cluster that tsbup made has.
func (c Component) HasPorts() bool { return c.ports != nil }

// HasMirrors reports whether the nodes pull images from the component.
func (c Component) HasMirrors() bool { return c.mirrors != nil }

// PortOwner is the name under which its ports are opened.
func (c Component) PortOwner() string { return "component/" + c.Name }

// Ports returns those of its own Service, for a component that has any.
func (c Component) Ports(s Settings) ([]ports.Port, error) { return c.ports(s) }

// GuestPorts returns those that a component opens to the user's Services, except where someone else has asked for one.
func (c *Cluster) GuestPorts(ctx context.Context, component Component, s Settings) ([]ports.Port, error) {
	if component.guestPorts == nil {
		return nil, nil
	}
	wanted, err := component.guestPorts(ctx, c, s)
	if err != nil || len(wanted) == 0 {
		return nil, err
	}
	open, err := ports.List(ctx, c.Client)
	return slices.DeleteFunc(wanted, func(port ports.Port) bool {
		return slices.ContainsFunc(open, func(other ports.Port) bool {
			return other.Owner != component.PortOwner() && other.Target == port.Target && other.Protocol == port.Protocol
		})
	}), err
}

// Mirrors announces a component's registry, given the open ports, and returns where the nodes find it, as REGISTRY=URL.
func (c *Cluster) Mirrors(ctx context.Context, component Component, open []ports.Port) ([]string, error) {
	return component.mirrors(ctx, c, component.ownPorts(open))
}

// Addresses returns what the components serve on the open ports.
func (c *Cluster) Addresses(ctx context.Context, open []ports.Port) ([]Address, error) {
	var all []Address
	for _, component := range All() {
		if own := component.ownPorts(open); len(own) > 0 && component.addresses != nil {
			addresses, err := component.addresses(ctx, c, own)
			if err != nil {
				return nil, fmt.Errorf("list the addresses of %s: %w", component.Name, err)
			}
			all = append(all, addresses...)
		}
	}
	return all, nil
}

// ownPorts returns those of all that are open to the component's own Service, by its ports.
func (c Component) ownPorts(all []ports.Port) []ports.Port {
	own := slices.DeleteFunc(slices.Clone(all), func(port ports.Port) bool {
		return port.Owner != c.PortOwner() || port.Namespace != c.Name || port.Service != c.Name || port.Message != ""
	})
	slices.SortFunc(own, func(a, b ports.Port) int { return cmp.Compare(a.Port, b.Port) })
	return own
}
