// Package cluster starts, inspects, stops and deletes clusters. start.go lists
// the steps of a start. The CLI calls it, and package bootstrap is its public face.
package cluster

import (
	"time"

	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/project"
)

// State is the condition of a cluster's nodes.
type State string

// The states of a cluster.
const (
	Running State = "running"
	Stopped State = "stopped"
	Absent  State = "absent"
)

// Cluster describes a cluster as it was found or left.
type Cluster struct {
	Name    string `json:"name"`
	Context string `json:"context"`
	State   State  `json:"state"`
	// Ready is set when the cluster and every enabled component are usable.
	Ready bool `json:"ready"`
	// Message says what is wrong with the cluster itself, if anything.
	Message           string             `json:"message,omitempty"`
	KubernetesVersion string             `json:"kubernetesVersion,omitempty"`
	Nodes             []string           `json:"nodes,omitempty"`
	Components        []Component        `json:"components,omitempty"`
	Ports             []Port             `json:"ports,omitempty"`
	Addresses         []Address          `json:"addresses,omitempty"`
	Services          []project.Service  `json:"services,omitempty"`
	Workloads         []project.Workload `json:"workloads,omitempty"`
	// Changes are what a start did, or for a diff what it would do.
	Changes []project.Change `json:"changes,omitempty"`

	// Config holds the credentials for a running cluster.
	Config *rest.Config `json:"-"`

	booted map[string]time.Time
}

// Address is where this machine reaches something through a component.
type Address = component.Address

// Component describes one of the parts that tsbup puts in a cluster.
type Component struct {
	Name    string `json:"name"`
	Enabled bool   `json:"enabled"`
	Ready   bool   `json:"ready"`
	// Version is that of the tsbup that installed it.
	Version string `json:"version,omitempty"`
	// Message says why it is not ready.
	Message string `json:"message,omitempty"`
}

// Health sums c up in a word.
func (c Component) Health() string {
	switch {
	case !c.Enabled:
		return "Disabled"
	case !c.Ready:
		return "NotReady"
	}
	return "Ready"
}
