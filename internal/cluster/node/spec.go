package node

import (
	"cmp"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
)

// maxWorkers is far more nodes than one engine can run.
const maxWorkers = 50

// Spec holds the settings that are fixed when the nodes are made, parsed and checked.
type Spec struct {
	image, defaultImage string
	workers             *int
	ports               []v1alpha4.PortMapping
	mounts              []v1alpha4.Mount
	base                *kindFile
	ephemeral           bool
}

// Parse checks the settings and reads the files that they name.
func Parse(s config.Settings) (*Spec, error) {
	spec := &Spec{image: s.NodeImage, defaultImage: s.DefaultNodeImage, workers: s.Workers, ephemeral: s.IsEphemeral()}
	if s.NodeImage != "" {
		if _, err := engine.ParseReference(s.NodeImage); err != nil {
			return nil, err
		}
	}
	if s.Workers != nil && (*s.Workers < 0 || *s.Workers > maxWorkers) {
		return nil, failure.Usagef("the number of workers must be from 0 to %d, not %d", maxWorkers, *s.Workers)
	}
	var err error
	if spec.ports, err = parseEach(s.Publish, parsePort); err != nil {
		return nil, err
	}
	if spec.mounts, err = parseEach(s.Mounts, parseMount); err != nil {
		return nil, err
	}
	if s.KindConfig == "" {
		return spec, nil
	}
	if spec.base, err = readKindFile(s.KindConfig); err != nil {
		return nil, err
	}
	if listed := count(spec.base.Nodes, v1alpha4.WorkerRole); s.Workers != nil && *s.Workers < listed {
		return nil, failure.Usagef("%d workers are asked for, but %s lists %d", *s.Workers, s.KindConfig, listed)
	}
	return spec, nil
}

func parseEach[T any](values []string, parse func(string) (T, error)) ([]T, error) {
	var all []T
	for _, value := range values {
		parsed, err := parse(value)
		if err != nil {
			return nil, err
		}
		all = append(all, parsed)
	}
	return all, nil
}

func parsePort(value string) (v1alpha4.PortMapping, error) {
	if match := regexp.MustCompile(`^(?:\[?([^\]]+)\]?:)?(\d+):(\d+)(?i:/(tcp|udp|sctp))?$`).FindStringSubmatch(value); match != nil {
		address, addressErr := netip.ParseAddr(cmp.Or(match[1], "127.0.0.1"))
		host, hostErr := strconv.ParseUint(match[2], 10, 16)
		node, nodeErr := strconv.ParseUint(match[3], 10, 16)
		if cmp.Or(addressErr, hostErr, nodeErr) == nil && host > 0 && node > 0 {
			return v1alpha4.PortMapping{
				ListenAddress: address.String(), HostPort: int32(host), ContainerPort: int32(node),
				Protocol: v1alpha4.PortMappingProtocol(strings.ToUpper(cmp.Or(match[4], "tcp"))),
			}, nil
		}
	}
	return v1alpha4.PortMapping{}, failure.Hint(failure.Usagef("cannot publish %q", value),
		"give [ADDRESS:]HOST:NODE[/PROTOCOL] with ports from 1 to 65535, such as 8080:30080")
}

func parseMount(value string) (v1alpha4.Mount, error) {
	match := regexp.MustCompile(`^((?:[A-Za-z]:[\\/])?[^:]+):(/[^:]+?)/?(?::(ro|rw))?$`).FindStringSubmatch(value)
	if match == nil {
		return v1alpha4.Mount{}, failure.Hint(failure.Usagef("cannot mount %q", value),
			"give HOST:NODE[:ro] with an absolute path in the node, such as ./src:/src")
	}
	host, err := filepath.Abs(match[1])
	return v1alpha4.Mount{HostPath: host, ContainerPath: match[2], Readonly: match[3] == "ro"}, err
}

// checkMounts refuses a path that is not there, which the engine would create for root.
func (s *Spec) checkMounts() error {
	for _, mount := range s.mounts {
		if _, err := os.Stat(mount.HostPath); err != nil {
			return failure.Usagef("cannot mount %s: %w", mount.ContainerPath, err)
		}
	}
	return nil
}

// Mounts returns the paths of this machine that the settings put in every node.
func (s *Spec) Mounts() []v1alpha4.Mount { return s.mounts }
