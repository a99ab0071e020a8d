// Package config reads tsbup.yaml, the file in which a project says what
// cluster and services it needs, and lays the settings of flags and variables over it.
package config

import "strings"

// What identifies a project file.
const (
	FileName   = "tsbup.yaml"
	APIVersion = "tsbup.dev/v1alpha1"
	Kind       = "Environment"
)

// Environment is the cluster and the services that a project needs.
// In the file, paths are relative to the file itself.
type Environment struct {
	// APIVersion is the version of this format.
	APIVersion string `json:"apiVersion"`
	// Kind says what the file describes.
	Kind string `json:"kind"`

	Settings

	// Brokers are service brokers to register, by name.
	Brokers map[string]Broker `json:"brokers,omitempty"`
	// Compose names Compose files, each of whose services becomes one of the project's.
	Compose Compose `json:"compose,omitempty"`
	// Services are instances to provision and bind, by name.
	Services map[string]Service `json:"services,omitempty"`
	// Images lists images to load from the container engine into the nodes, and may say how to build them.
	Images []Image `json:"images,omitempty"`
	// Charts are Helm charts to install before the manifests, by the names of their releases.
	Charts map[string]Chart `json:"charts,omitempty"`
	// Manifests lists files and folders of Kubernetes objects to apply.
	Manifests []string `json:"manifests,omitempty"`
	// Setup lists steps to run in order, after the services' own seeds and before the workloads that read them.
	Setup []Step `json:"setup,omitempty"`

	// Path is the absolute path of the file, or empty if there is none.
	Path string `json:"-"`
}

// Service is an instance with a binding and a Secret, all of one name.
type Service struct {
	// Class is the class to provision. Without it or traits, it is the service's name.
	Class string `json:"class,omitempty"`
	// Traits picks the class by its tags and labels instead of by name.
	Traits []string `json:"traits,omitempty"`
	// Plan is the plan to use, if not the class's default.
	Plan string `json:"plan,omitempty"`
	// Parameters are passed to the broker.
	Parameters map[string]any `json:"parameters,omitempty"`
	// Seed lists files and folders to load once into a new instance.
	Seed []string `json:"seed,omitempty"`
	// Port keeps the service open on this machine: a number, auto, or a mapping from the names or numbers of its ports to those.
	Port Ports `json:"port,omitempty"`
	// Env names more variables for exec and env, each with the key of the credential that it holds, or a pattern such as {.host}:{.port}.
	Env map[string]string `json:"env,omitempty"`

	Container
}

// Broker is an Open Service Broker to register.
type Broker struct {
	// URL is where the broker listens: in the cluster, outside it, or on this machine's localhost.
	URL string `json:"url"`
	// BasicSecret names a Secret with the username and password to send.
	BasicSecret string `json:"basicSecret,omitempty"`
	// BearerSecret names a Secret with the token to send.
	BearerSecret string `json:"bearerSecret,omitempty"`
	// CA is the path of the certificate that signed the broker's.
	CA string `json:"ca,omitempty"`
	// UpdateParameters is which of an instance's parameters an update sends: all (the default) or changed.
	UpdateParameters string `json:"updateParameters,omitempty"`
}

// AllServices returns Services together with those of With, each with its class filled in.
func (e *Environment) AllServices() map[string]Service {
	all := make(map[string]Service, len(e.Services)+len(e.With))
	for _, class := range e.With {
		all[serviceName(class)] = Service{Class: class}
	}
	for name, service := range e.Services {
		if service.Class == "" && len(service.Traits) == 0 {
			service.Class = name
		}
		all[name] = service
	}
	return all
}

// serviceName makes the name of a service out of that of a class, which may have capitals and dots.
func serviceName(class string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(class), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
}
