package ports

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/safefile"
)

// Proxy is what listens on this machine for one cluster.
type Proxy interface {
	// Ports returns those that it was last given, and whether it is listening on them now.
	Ports(ctx context.Context) (ports []Port, listening bool, err error)
	// Serve makes it lead exactly these to their node ports. With none, it goes.
	Serve(ctx context.Context, ports []Port) error
}

// Publisher opens and closes the ports of one cluster.
type Publisher struct {
	// Cluster is the cluster's name.
	Cluster string
	Proxy   Proxy
	// Client is not needed by [Publisher.Check].
	Client client.Client
	// AnyPort takes a free port for each that is asked for, so that copies of a cluster can run side by side.
	AnyPort bool
	// Warn, if set, hears of a port that was open and has been taken meanwhile.
	Warn func(message string)
}

// Check names the wanted ports that [Publisher.Set] would find taken. It changes nothing,
// and works before the cluster or the Services exist, when only a port's instance is known.
func (p *Publisher) Check(ctx context.Context, owner string, wanted ...Port) error {
	wanted = slices.DeleteFunc(slices.Clone(wanted), func(port Port) bool { return port.Auto || port.HostPort == 0 || p.AnyPort })
	if len(wanted) == 0 {
		return nil
	}
	allocator, known, err := p.allocator(ctx)
	if err != nil {
		return err
	}
	wanted = slices.DeleteFunc(wanted, func(want Port) bool {
		return slices.ContainsFunc(known, func(have Port) bool { return have.StandIn && have.sameInstance(want) })
	})
	_, err = allocator.assign(slices.DeleteFunc(known, ReplacedBy(owner, wanted)), wanted)
	return err
}

// ReplacedBy returns the test for the ports that [Publisher.Set] replaces with wanted.
func ReplacedBy(owner string, wanted []Port) func(Port) bool {
	return func(have Port) bool { return have.Owner == owner || slices.ContainsFunc(wanted, have.sameInstance) }
}

// Set makes wanted all the ports that owner has, and returns them with their numbers once they
// listen. An owner is any name, such as "component/ingress". One that asks for a target or an
// instance takes it over from another. If a wanted port is taken, or has no target, nothing is changed.
func (p *Publisher) Set(ctx context.Context, owner string, wanted ...Port) ([]Port, error) {
	wanted, err := p.complete(owner, wanted)
	if err != nil {
		return nil, err
	}
	all, err := p.converge(ctx, ReplacedBy(owner, wanted), wanted)
	return slices.DeleteFunc(all, func(port Port) bool { return port.Owner != owner }), err
}

// Sync opens the ports that the cluster has records of, closes any other, and returns them all.
func (p *Publisher) Sync(ctx context.Context) ([]Port, error) {
	return p.converge(ctx, func(Port) bool { return false }, nil)
}

// CloseInstance closes the ports that lead to an instance, whoever asked for them.
func (p *Publisher) CloseInstance(ctx context.Context, namespace, name string) error {
	_, err := p.converge(ctx, Port{Instance: name, InstanceNamespace: namespace}.sameInstance, nil)
	return err
}

func (p *Publisher) converge(ctx context.Context, replaced func(Port) bool, wanted []Port) ([]Port, error) {
	release, err := safefile.LockName(ctx, "ports-"+p.Cluster, func() {})
	if err != nil {
		return nil, err
	}
	defer release()

	have, err := List(ctx, p.Client)
	if err != nil {
		return nil, err
	}
	if len(have)+len(wanted) == 0 {
		return nil, p.Proxy.Serve(ctx, nil)
	}
	for i, port := range wanted {
		if j := slices.IndexFunc(have, port.sameRecord); j >= 0 && (port.Auto && have[j].Auto || have[j].StandIn) {
			wanted[i].HostPort, wanted[i].Auto, wanted[i].StandIn = have[j].HostPort, true, have[j].StandIn
		}
	}
	others := slices.DeleteFunc(slices.Clone(have), func(port Port) bool { return replaced(port) || slices.ContainsFunc(wanted, port.sameRecord) })
	targets, err := p.readTargets(ctx, slices.Concat(others, wanted))
	if err != nil {
		return nil, err
	}
	targetless := func(port Port) bool { return port.indexIn(targets[port.targetKey()]) < 0 }
	if i := slices.IndexFunc(wanted, targetless); i >= 0 {
		return nil, fmt.Errorf("open %s: there is no such Service with that %s port and a selector", wanted[i].Target, wanted[i].Protocol)
	}
	allocator, _, err := p.allocator(ctx)
	if err != nil {
		return nil, err
	}
	next, err := allocator.assign(slices.DeleteFunc(others, targetless), wanted)
	if err != nil {
		return nil, err
	}
	p.warnOfLosses(have, next)
	return next, p.apply(ctx, have, next, targets)
}

// complete fills in the defaults of wanted, and names their records.
func (p *Publisher) complete(owner string, wanted []Port) ([]Port, error) {
	var completed []Port
	for _, port := range wanted {
		port.Owner, port.Address, port.Protocol = owner, cmp.Or(port.Address, Loopback), cmp.Or(port.Protocol, corev1.ProtocolTCP)
		if err := port.validate(); err != nil {
			return nil, err
		}
		for nth := 0; nth == 0 || slices.ContainsFunc(completed, port.sameRecord); nth++ {
			port.name = port.recordName(nth)
		}
		if port.StandIn = p.AnyPort; p.AnyPort {
			port.HostPort = 0
		}
		port.Auto = port.Auto || port.HostPort == 0
		completed = append(completed, port)
	}
	return completed, nil
}

func (p Port) sameRecord(other Port) bool {
	return p.Namespace == other.Namespace && p.name == other.name
}

func (p Port) sameInstance(other Port) bool {
	return p.Instance != "" && p.Instance == other.Instance && p.InstanceNamespace == other.InstanceNamespace
}

func (p Port) targetKey() client.ObjectKey {
	return client.ObjectKey{Namespace: p.Namespace, Name: p.Service}
}

// readTargets returns the Services that ports lead to, with an empty one for each that is gone.
func (p *Publisher) readTargets(ctx context.Context, ports []Port) (map[client.ObjectKey]*corev1.Service, error) {
	targets := map[client.ObjectKey]*corev1.Service{}
	for _, port := range ports {
		service := &corev1.Service{}
		if err := p.Client.Get(ctx, port.targetKey(), service); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("read Service %s: %w", port.targetKey(), err)
		}
		targets[port.targetKey()] = service
	}
	return targets, nil
}

// allocator also returns the ports that the proxy was last given.
func (p *Publisher) allocator(ctx context.Context) (*allocator, []Port, error) {
	known, listening, err := p.Proxy.Ports(ctx)
	a := &allocator{seed: p.Cluster, probe: probe}
	if listening {
		a.held = slices.Clone(known)
	}
	return a, known, err
}

func (p *Publisher) warnOfLosses(have, next []Port) {
	for _, port := range next {
		switch i := slices.IndexFunc(have, port.sameRecord); {
		case p.Warn == nil || i < 0:
		case port.Message != "":
			p.Warn(fmt.Sprintf("%s stays closed: %s; free it and start again, or give it another", port.Destination(), port.Message))
		case port.Auto && have[i].Auto && port.HostPort != have[i].HostPort:
			p.Warn(fmt.Sprintf("port %s is taken, so %s is on %s from now on", have[i], port.Destination(), port))
		}
	}
}

// apply removes records last, so that the proxy never leads to a node port that another Service may be given.
func (p *Publisher) apply(ctx context.Context, have, next []Port, targets map[client.ObjectKey]*corev1.Service) error {
	for i := range next {
		if err := next[i].save(ctx, p.Client, targets[next[i].targetKey()]); err != nil {
			return err
		}
	}
	if err := p.Proxy.Serve(ctx, slices.DeleteFunc(slices.Clone(next), func(port Port) bool { return port.Message != "" })); err != nil {
		return err
	}
	for _, port := range have {
		if slices.ContainsFunc(next, port.sameRecord) {
			continue
		}
		if err := p.Client.Delete(ctx, port.record()); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("remove the node port of %s: %w", port.Target, err)
		}
	}
	return nil
}
