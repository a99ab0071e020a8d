package node

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/docker/docker/api/types/container"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/tsbup/tsbup/internal/cluster/engine"
)

// kind allows no label of ours, so a node is marked by mounts in markDir, which
// the engine shows even when the node is stopped.
const (
	markDir       = "/etc/tsbup"
	markOwned     = "node"
	markEphemeral = "ephemeral"
	markBase      = "kind-config-" // Followed by its digest.
)

// nullDevice is the one path that every engine's machine has.
const nullDevice = "/dev/null"

func mark(name string) v1alpha4.Mount {
	return v1alpha4.Mount{HostPath: nullDevice, ContainerPath: path.Join(markDir, name), Readonly: true}
}

// markInsteadOf is for a node whose image stands in for one that could not be pulled.
func markInsteadOf(image string) string {
	return fmt.Sprintf("instead-of-%.6x", sha256.Sum256([]byte(image)))
}

func marked(n engine.Container, mark string) bool {
	return slices.ContainsFunc(n.Mounts, func(m container.MountPoint) bool { return m.Destination == path.Join(markDir, mark) })
}

// adaptMarks mounts a real file for Podman on Windows, where kind would turn the null device into C:\dev\null.
// A node cannot start without that file, so it is not kept among the caches.
func adaptMarks(config *v1alpha4.Cluster, goos, command string) error {
	if goos != "windows" || command != "podman" {
		return nil
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return err
	}
	file := filepath.Join(dir, "tsbup", "node-mark")
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	for _, node := range config.Nodes {
		for i, mount := range node.ExtraMounts {
			if path.Dir(mount.ContainerPath) == markDir {
				node.ExtraMounts[i].HostPath = file
			}
		}
	}
	return os.WriteFile(file, nil, 0o600)
}
