package project

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/steps"
)

// livePorts is what a cluster has of open ports.
type livePorts struct {
	recorded []ports.Port
	// served are those that the proxy has.
	served []ports.Port
	// resolved has the ports that each service of the project asks for, with their targets.
	resolved map[string]resolvedPorts
}

type resolvedPorts struct {
	ports []ports.Port
	err   error
}

type portPlan struct {
	changes []Change
	// want is to replace have. If err is set, some of want lack their targets.
	have, want []ports.Port
	err        error
}

// HasPorts reports whether any service asks for a port.
func (p *Project) HasPorts() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.env.Services)), func(s config.Service) bool { return len(s.Port) > 0 })
}

// CheckPorts names the ports that are asked for and taken. It needs no cluster.
func (p *Project) CheckPorts(ctx context.Context, namespace string, publisher *ports.Publisher) error {
	var wanted []ports.Port
	for _, name := range sortedKeys(p.env.Services) {
		requested, err := connect.RequestedPorts(namespace, name, p.env.Services[name].Port)
		if err != nil {
			return err
		}
		wanted = append(wanted, requested...)
	}
	return publisher.Check(ctx, portOwner(p.env.Path, namespace), wanted...)
}

// portOwner makes one owner of all a checkout's ports, so that two services can trade theirs.
func portOwner(file, namespace string) string {
	folder := filepath.Dir(file)
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	return "project/" + namespace + ":" + folder
}

func (o *observer) observePorts(ctx context.Context, want *wanted, have *observed) (err error) {
	if want.portOwner == "" {
		return nil
	}
	if have.ports.recorded, err = ports.List(ctx, o.kube); err != nil || !o.HasPorts() {
		return err
	}
	served, listening, err := o.Ports.Proxy.Ports(ctx)
	if err != nil {
		return err
	}
	if listening || o.Resumed { // That a stop closed them is no news.
		have.ports.served = served
	}
	have.ports.resolved, err = gather(ctx, sortedKeys(want.services), func(ctx context.Context, name string) (resolvedPorts, bool, error) {
		resolved, err := connect.ResolvePorts(ctx, o.catalog, name, want.services[name].Port)
		return resolvedPorts{resolved, err}, true, nil // An earlier stage may yet bring the service.
	})
	return err
}

// planPorts leaves alone those of another checkout's services.
func (p *planner) planPorts() {
	if p.want.portOwner == "" {
		return
	}
	for _, name := range sortedKeys(p.want.services) {
		if p.services[name].held {
			continue
		}
		resolved, known := p.have.ports.resolved[name]
		if resolved.err != nil && p.services[name].settled {
			p.obstacles = append(p.obstacles, resolved.err.Error())
		}
		if !known || resolved.err != nil {
			resolved.ports, _ = connect.RequestedPorts(p.want.namespace, name, p.want.services[name].Port) // The file has been checked.
		}
		p.ports.want, p.ports.err = append(p.ports.want, resolved.ports...), cmp.Or(p.ports.err, resolved.err)
	}
	replaced := ports.ReplacedBy(p.want.portOwner, p.ports.want)
	for _, port := range p.have.ports.recorded {
		if !replaced(port) {
			continue
		}
		if !slices.ContainsFunc(p.have.ports.served, port.Equal) {
			port.Message = cmp.Or(port.Message, "it was closed")
		}
		p.ports.have = append(p.ports.have, port)
	}
	p.ports.changes = comparePorts(p.ports.have, p.ports.want)
}

// comparePorts returns a change for each service whose ports differ.
func comparePorts(have, want []ports.Port) []Change {
	before, after := map[string][]ports.Port{}, map[string][]ports.Port{}
	for _, port := range have {
		before[port.Instance] = append(before[port.Instance], port)
		after[port.Instance] = nil
	}
	for _, port := range want {
		after[port.Instance] = append(after[port.Instance], port)
	}

	var changes []Change
	for _, name := range sortedKeys(after) {
		change := Change{Kind: kindPort, Name: name}
		closed := slices.IndexFunc(before[name], func(port ports.Port) bool { return port.Message != "" })
		switch gone, added := unmatched(before[name], after[name]); {
		case len(gone) > 0 && len(added) > 0:
			change.Action, change.Detail = Updated, fmt.Sprintf("from %s to %s", listPorts(gone), listPorts(added))
		case len(added) > 0:
			change.Action, change.Detail = Created, listPorts(added)
		case len(gone) > 0:
			change.Action, change.Detail = Removed, listPorts(gone)
		case closed >= 0:
			change.Action, change.Detail = Repaired, before[name][closed].Message
		default:
			continue
		}
		changes = append(changes, change)
	}
	return changes
}

// unmatched returns the ports that are no longer wanted, and the wanted ones that none satisfies.
func unmatched(have, want []ports.Port) (gone, added []ports.Port) {
	gone = slices.Clone(have)
	for _, port := range want {
		if i := slices.IndexFunc(gone, port.SatisfiedBy); i >= 0 {
			gone = slices.Delete(gone, i, i+1)
		} else {
			added = append(added, port)
		}
	}
	return gone, added
}

func listPorts(all []ports.Port) string {
	var addresses []string
	for _, port := range all {
		if port.HostPort == 0 {
			addresses = append(addresses, net.JoinHostPort(cmp.Or(port.Address, ports.Loopback), "auto"))
		} else {
			addresses = append(addresses, port.String())
		}
	}
	return strings.Join(addresses, ", ")
}

// openPorts runs even with no change in the plan, since a port has to follow an edit of its Service.
func (a *applier) openPorts(ctx context.Context, _ steps.Reporter) error {
	plan := a.plan.ports
	if plan.err != nil {
		return plan.err
	}
	opened, err := a.Ports.Set(ctx, a.want.portOwner, plan.want...)
	if err != nil {
		return err
	}
	if changes := comparePorts(plan.have, opened); len(changes) > 0 {
		a.did(changes...)
	}
	return nil
}
