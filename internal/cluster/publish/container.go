// Package publish keeps the proxy container through which a cluster's ports are open on this
// machine. A node's own ports are fixed when it is made; this container is replaced in a moment.
package publish

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/go-connections/nat"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/cluster/image"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/connect/proxy"
)

// The labels of a proxy. It lacks kind's, with which kind would take it for a node.
const (
	clusterLabel = "tsbup.dev/proxy"
	// nodeLabel has the ID of the control-plane node, which tells this cluster from a later one of its name.
	nodeLabel  = "tsbup.dev/node"
	portsLabel = "tsbup.dev/ports"
)

// kindNetwork is the one that kind puts nodes on, unless it is told otherwise.
const kindNetwork = "kind"

const inKernelFlag = "--in-kernel"

// Container is the proxy of one cluster, which exists only while it has ports. It is a [ports.Proxy].
type Container struct {
	Engine  *engine.Engine
	Cluster string
	// Image is tsbup's own. If it is nil it is looked for, which may take a compiler's time.
	Image *image.Image
}

// NewPublisher returns the publisher of a cluster's ports, which has yet to be given its client.
// It returns nil for an engine on another machine, since that is where the ports would be.
func NewPublisher(e *engine.Engine, cluster string) *ports.Publisher {
	if e.RemoteHost() != "" {
		return nil
	}
	return &ports.Publisher{Cluster: cluster, Proxy: Container{Engine: e, Cluster: cluster}}
}

func (c Container) find(ctx context.Context) (*engine.Container, error) {
	found, err := c.Engine.Containers(ctx, clusterLabel+"="+c.Cluster)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// Ports returns those that the proxy was made with, and whether it runs.
func (c Container) Ports(ctx context.Context) (all []ports.Port, listening bool, err error) {
	found, err := c.find(ctx)
	if found == nil {
		return nil, false, err
	}
	if err := json.Unmarshal([]byte(found.Config.Labels[portsLabel]), &all); err != nil {
		return nil, false, fmt.Errorf("read the ports of %s: %w", found.Name, err)
	}
	return all, running(found), nil
}

func running(found *engine.Container) bool {
	return found.State.Running && !found.State.Restarting && !found.State.Paused
}

// Serve replaces the proxy, unless it is running just as it should be.
func (c Container) Serve(ctx context.Context, wanted []ports.Port) error {
	if len(wanted) == 0 {
		return c.Remove(ctx)
	}
	old, err := c.find(ctx)
	if err != nil {
		return err
	}
	ref, err := c.LoadImage(ctx)
	if err != nil {
		return err
	}
	config, host, err := c.spec(ctx, ref, wanted)
	if err != nil {
		return err
	}
	if old != nil {
		if running(old) && matches(old, config) {
			return nil
		}
		if err := c.Engine.Remove(ctx, old.ID); err != nil {
			return fmt.Errorf("remove %s: %w", old.Name, err)
		}
		if !sameImage(old, config) {
			defer releaseImage(ctx, c.Engine, old)
		}
	}
	if err = c.run(ctx, config, host); cerrdefs.IsNotFound(err) { // Another cluster's proxy has just gone, and taken the image along.
		if _, err = c.LoadImage(ctx); err == nil {
			err = c.run(ctx, config, host)
		}
	}
	return err
}

// run prefers a proxy that forwards in the kernel. Where the engine refuses what that takes, one that only relays will do.
func (c Container) run(ctx context.Context, config *container.Config, host *container.HostConfig) error {
	name, ready := c.Cluster+"-tsbup-proxy", regexp.MustCompile(proxy.Ready)
	kernelConfig, kernelHost := *config, *host
	kernelConfig.Cmd = append(slices.Clone(config.Cmd), inKernelFlag)
	kernelConfig.User = "0:0" // Docker gives capabilities to no other user.
	kernelHost.CapAdd, kernelHost.Sysctls = []string{"NET_ADMIN"}, proxy.Sysctls()
	if err := c.Engine.Run(ctx, name, &kernelConfig, &kernelHost, ready); err == nil || ctx.Err() != nil {
		return err
	}
	return c.Engine.Run(ctx, name, config, host, ready)
}

func matches(old *engine.Container, config *container.Config) bool {
	command := slices.DeleteFunc(slices.Clone(old.Config.Cmd), func(arg string) bool { return arg == inKernelFlag })
	return sameImage(old, config) && slices.Equal(command, config.Cmd) &&
		old.Config.Labels[nodeLabel] == config.Labels[nodeLabel] && old.Config.Labels[portsLabel] == config.Labels[portsLabel]
}

func sameImage(old *engine.Container, config *container.Config) bool {
	return old.Config.Image == config.Image
}

// LoadImage puts tsbup's image in the engine, if it is not there, and returns its name.
func (c Container) LoadImage(ctx context.Context) (string, error) {
	own, err := c.ownImage(ctx)
	if err != nil {
		return "", err
	}
	ref := own.Reference(image.LocalRepository)
	if found, err := c.Engine.Image(ctx, ref); found != nil || err != nil {
		return ref, err
	}
	archive := own.Archive()
	defer archive.Close()
	if err := c.Engine.Load(ctx, archive); err != nil {
		return "", fmt.Errorf("load tsbup's image into the engine: %w", err)
	}
	return ref, nil
}

func (c Container) ownImage(ctx context.Context) (*image.Image, error) {
	if c.Image != nil {
		return c.Image, nil
	}
	info, err := c.Engine.Info(ctx)
	if err != nil {
		return nil, err
	}
	return image.New(ctx, engine.PlatformOf(info).Architecture)
}

// spec has the proxy listen on each node port's own number.
func (c Container) spec(ctx context.Context, image string, wanted []ports.Port) (*container.Config, *container.HostConfig, error) {
	nodeName := node.ControlPlaneName(c.Cluster)
	controlPlane, err := c.Engine.Inspect(ctx, nodeName)
	if err != nil {
		return nil, nil, err
	}
	if controlPlane == nil || len(controlPlane.NetworkSettings.Networks) == 0 {
		return nil, nil, errors.New("open ports: node " + nodeName + " is gone, or on no network")
	}
	network := kindNetwork
	if networks := controlPlane.NetworkSettings.Networks; networks[network] == nil {
		network = slices.Min(slices.Collect(maps.Keys(networks)))
	}
	described, err := json.Marshal(wanted)
	if err != nil {
		return nil, nil, err
	}

	config := &container.Config{
		Image:        image,
		Cmd:          []string{"serve", "proxy", nodeName},
		Labels:       map[string]string{clusterLabel: c.Cluster, nodeLabel: controlPlane.ID, portsLabel: string(described)},
		ExposedPorts: nat.PortSet{},
	}
	host := &container.HostConfig{
		NetworkMode:  container.NetworkMode(network),
		PortBindings: nat.PortMap{},
		// While the node is down, its name is not to be tried in this machine's domains.
		DNSSearch:      []string{"."},
		RestartPolicy:  container.RestartPolicy{Name: container.RestartPolicyUnlessStopped},
		LogConfig:      container.LogConfig{Type: "json-file", Config: map[string]string{"max-size": "1m"}},
		ReadonlyRootfs: true,
		CapDrop:        []string{"ALL"},
		SecurityOpt:    []string{"no-new-privileges"},
	}
	for _, port := range wanted {
		inside := nat.Port(fmt.Sprintf("%d/%s", port.NodePort, strings.ToLower(string(port.Protocol))))
		config.Cmd, config.ExposedPorts[inside] = append(config.Cmd, string(inside)), struct{}{}
		host.PortBindings[inside] = []nat.PortBinding{{HostIP: port.Address, HostPort: strconv.Itoa(port.HostPort)}}
	}
	return config, host, nil
}
