package catalog

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/cluster/publish"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
)

// instanceResult is an instance with the ports of this machine that lead to it.
type instanceResult struct {
	services.InstanceDetail
	Ports []ports.Port `json:"ports,omitempty"`
}

func readInstance(client *services.Client, ctx context.Context, name string) (instanceResult, error) { //nolint:revive // It is shaped as a method of the client.
	instance, err := client.Instance(ctx, name)
	return instanceResult{instance, ports.OfInstance(ctx, client.Kube, client.Namespace, name)}, err
}

func (p *page) instanceWithPorts(result instanceResult) {
	p.instance(result.InstanceDetail)
	p.table("Ports on this machine", []string{"ADDRESS", "SERVICE", "STATUS"}, output.Rows(result.Ports, func(port ports.Port) []string {
		if port.Message != "" {
			return []string{port.String(), port.Target.String(), "Closed: " + port.Message}
		}
		return []string{port.String(), port.Target.String(), "Open"}
	}))
}

// withPublisher runs do with the publisher of the session's cluster, if that can have one.
func (c *command) withPublisher(ctx context.Context, client *services.Client, do func(*ports.Publisher) error) error {
	target, err := c.session.Target()
	if err != nil {
		return err
	}
	refusal := failure.Hint(failure.Usagef("ports can be kept open only for a cluster that tsbup made on this machine, which %s is not", target.Context),
		"give the service a port in %s, and run: tsbup forward", config.FileName)
	name, isKind := kube.KindCluster(target.Context)
	if !isKind {
		return refusal
	}
	nodes, err := node.Open(ctx, name)
	if errors.Is(err, node.ErrNoCluster) {
		return refusal
	} else if err != nil {
		return err
	}
	defer nodes.Engine().Close()
	publisher := publish.NewPublisher(nodes.Engine(), name)
	if publisher == nil || !nodes.Exists() {
		return refusal
	}
	if err := publish.RemoveOrphans(ctx, nodes.Engine()); err != nil {
		return err
	}
	publisher.Client, publisher.Warn = client.Kube, c.warn
	return do(publisher)
}

func (c *command) warn(message string) {
	c.progress.Stop()
	c.session.Warn(message)
}

func portOwner(client *services.Client, instance string) string {
	return path.Join("instance", client.Namespace, instance)
}

// checkPorts refuses ports that could not be opened, before anything is ordered.
func (c *command) checkPorts(ctx context.Context, client *services.Client, instance string, wanted config.Ports) error {
	if len(wanted) == 0 {
		return nil
	}
	if client.NoWait {
		return failure.Hint(failure.Usagef("a port can be opened only once the instance is ready"), "leave out --no-wait, or repeat the order later with --port")
	}
	requested, err := connect.RequestedPorts(client.Namespace, instance, wanted)
	if err != nil {
		return err
	}
	return c.withPublisher(ctx, client, func(p *ports.Publisher) error { return p.Check(ctx, portOwner(client, instance), requested...) })
}

// openPorts makes wanted all the ports of an instance. With none it leaves them as they are.
func (c *command) openPorts(ctx context.Context, client *services.Client, instance string, wanted config.Ports) error {
	if len(wanted) == 0 {
		return nil
	}
	resolved, err := connect.ResolvePorts(ctx, client, instance, wanted)
	if err != nil {
		return err
	}
	return c.withPublisher(ctx, client, func(p *ports.Publisher) error {
		if len(resolved) == 0 {
			return p.CloseInstance(ctx, client.Namespace, instance)
		}
		_, err := p.Set(ctx, portOwner(client, instance), resolved...)
		return err
	})
}

// closePorts only warns if it fails: the instance is going all the same, and the next start closes them.
func (c *command) closePorts(ctx context.Context, client *services.Client, instance string) {
	err := c.withPublisher(ctx, client, func(p *ports.Publisher) error { return p.CloseInstance(ctx, client.Namespace, instance) })
	if err != nil {
		c.warn(fmt.Sprintf("close the ports of %s: %v", instance, err))
	}
}
