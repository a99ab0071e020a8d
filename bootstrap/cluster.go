package bootstrap

import "k8s.io/client-go/rest"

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
	Message           string      `json:"message,omitempty"`
	KubernetesVersion string      `json:"kubernetesVersion,omitempty"`
	Nodes             []string    `json:"nodes,omitempty"`
	Components        []Component `json:"components,omitempty"`
	// Ports are those of this machine that are kept open to Services.
	Ports []Port `json:"ports,omitempty"`
	// Addresses are those of the Ingresses and the registry, where their components are enabled.
	Addresses []Address `json:"addresses,omitempty"`
	// Services and Workloads are set by [Status]. If one of the project file's is not ready, neither is the cluster.
	Services  []Service  `json:"services,omitempty"`
	Workloads []Workload `json:"workloads,omitempty"`
	// Changes are what [Start] did, or for [Diff] what it would do.
	Changes []Change `json:"changes,omitempty"`

	// Config holds the credentials for a running cluster.
	Config *rest.Config `json:"-"`
}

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

// Address is where this machine reaches something through a component.
type Address struct {
	Component string `json:"component"`
	// Namespace and Name are those of what answers, such as an Ingress.
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// URL has no scheme where it is the first part of an image's name.
	URL string `json:"url"`
}

// Port is a port of this machine that leads to a Service.
type Port struct {
	// Address is where it listens, as IP:PORT.
	Address  string `json:"address"`
	Protocol string `json:"protocol"`
	// Instance is the service instance that the Service belongs to, if any.
	Instance  string `json:"instance,omitempty"`
	Namespace string `json:"namespace"`
	Service   string `json:"service"`
	// ServicePort is the port of the Service.
	ServicePort int32 `json:"servicePort"`
	// Message says why it is closed. It is empty for an open one.
	Message string `json:"message,omitempty"`
}
