package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/go-connections/nat"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	"sigs.k8s.io/kind/pkg/cluster/constants"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/failure"
)

// Preflight reports what would keep the engine from making a usable cluster of the spec.
func (s *Spec) Preflight(endpoint engine.Endpoint) error {
	config := s.untuned("")
	if remote := endpoint.RemoteHost(); remote != "" {
		if address := config.Networking.APIServerAddress; address == "" || engine.IsLoopback(address) {
			return failure.Hint(fmt.Errorf("the engine is on %s, where the API server would listen on loopback only, out of this machine's reach", remote),
				`to open it to that machine's network, give --kind-config a file with networking.apiServerAddress: "0.0.0.0"`)
		}
		return nil // Its ports and paths cannot be seen from here.
	}

	ports := []v1alpha4.PortMapping{{ListenAddress: cmp.Or(config.Networking.APIServerAddress, "127.0.0.1"), HostPort: config.Networking.APIServerPort}}
	for _, node := range config.Nodes {
		ports = append(ports, node.ExtraPortMappings...)
	}
	return errors.Join(s.checkMounts(), checkPorts(ports))
}

// CheckPorts reports a port that a stopped node would publish, and that something else has taken meanwhile.
func (c *Cluster) CheckPorts() error {
	var ports []v1alpha4.PortMapping
	for _, n := range c.containers {
		if n.State.Running || c.engine.RemoteHost() != "" {
			continue
		}
		for inside, bindings := range n.HostConfig.PortBindings {
			for _, binding := range bindings {
				port, _ := strconv.ParseUint(binding.HostPort, 10, 16) // None if the engine picks it.
				protocol := v1alpha4.PortMappingProtocol(strings.ToUpper(inside.Proto()))
				ports = append(ports, v1alpha4.PortMapping{ListenAddress: binding.HostIP, HostPort: int32(port), Protocol: protocol})
			}
		}
	}
	return checkPorts(ports)
}

// checkPorts holds all the ports at once, so that it also finds one that is listed twice.
func checkPorts(ports []v1alpha4.PortMapping) error {
	for _, port := range ports {
		if port.HostPort <= 0 || port.Protocol == v1alpha4.PortMappingProtocolSCTP {
			continue
		}
		var held io.Closer
		var err error
		if address := net.JoinHostPort(port.ListenAddress, strconv.Itoa(int(port.HostPort))); port.Protocol == v1alpha4.PortMappingProtocolUDP {
			held, err = net.ListenPacket("udp", address)
		} else {
			held, err = net.Listen("tcp", address)
		}
		if err == nil {
			defer held.Close()
		} else if !errors.Is(err, os.ErrPermission) { // The engine may open a low port that we may not.
			return failure.Hint(fmt.Errorf("cannot publish port %d: %w", port.HostPort, err), "stop what uses it, or publish another port")
		}
	}
	return nil
}

// CheckCompatible refuses a spec that asks for something that the existing nodes lack. It ignores what the spec leaves unset.
func (c *Cluster) CheckCompatible(ctx context.Context, s *Spec) error {
	first := c.containers[0]
	var conflicts []string
	if s.image != "" && s.image != c.Image() && !marked(first, markInsteadOf(s.image)) {
		image, err := c.engine.Image(ctx, s.image)
		if err != nil {
			return err
		}
		if image == nil || image.ID != first.Image {
			conflicts = append(conflicts, fmt.Sprintf("--image %s (it has %s)", s.image, c.Image()))
		}
	}
	if workers := len(c.withRole(constants.WorkerNodeRoleValue)); s.workers != nil && *s.workers != workers {
		conflicts = append(conflicts, fmt.Sprintf("--workers %d (it has %d)", *s.workers, workers))
	}
	for _, port := range s.ports {
		if !publishes(first, port) {
			conflicts = append(conflicts, fmt.Sprintf("--publish %d:%d", port.HostPort, port.ContainerPort))
		}
	}
	for _, mount := range s.mounts {
		if !mounts(first, mount) {
			conflicts = append(conflicts, fmt.Sprintf("--mount %s:%s", mount.HostPath, mount.ContainerPath))
		}
	}
	if s.base != nil && !marked(first, s.base.mark) {
		conflicts = append(conflicts, "--kind-config (it was made without these contents)")
	}
	if s.ephemeral && !marked(first, markEphemeral) {
		conflicts = append(conflicts, "--ephemeral")
	}
	if len(conflicts) == 0 {
		return nil
	}
	return failure.Hint(failure.Usagef("cluster %s exists, and cannot take %s", c.Name, strings.Join(conflicts, ", ")),
		"pick another --name, or delete it and its data first: tsbup delete --name %s", c.Name)
}

func publishes(n engine.Container, port v1alpha4.PortMapping) bool {
	inside := nat.Port(fmt.Sprintf("%d/%s", port.ContainerPort, strings.ToLower(string(port.Protocol))))
	return slices.Contains(n.HostConfig.PortBindings[inside], nat.PortBinding{HostIP: port.ListenAddress, HostPort: strconv.Itoa(int(port.HostPort))})
}

func mounts(n engine.Container, want v1alpha4.Mount) bool {
	return slices.ContainsFunc(n.Mounts, func(m container.MountPoint) bool {
		// An engine in a virtual machine reports the path as it is there.
		sameSource := strings.HasSuffix(m.Source, want.HostPath) || runtime.GOOS == "windows" ||
			slices.ContainsFunc(n.HostConfig.Binds, func(bind string) bool { return strings.HasPrefix(bind, want.HostPath+":"+want.ContainerPath) })
		return m.Destination == want.ContainerPath && m.RW != want.Readonly && sameSource
	})
}
