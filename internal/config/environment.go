// Package config reads tsbup.yaml, the file in which a project says what
// cluster and services it needs.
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
	// Name is the cluster's name.
	Name string `json:"name,omitempty"`
	// Namespace is where services and manifests go.
	Namespace string `json:"namespace,omitempty"`

	// NodeImage is the image of the cluster's nodes, which sets the Kubernetes version.
	NodeImage string `json:"nodeImage,omitempty"`
	// Workers is the number of nodes beside the control plane.
	Workers *int `json:"workers,omitempty"`
	// Publish lists node ports to open on this machine, as [ADDRESS:]HOST:NODE[/PROTOCOL].
	Publish []string `json:"publish,omitempty"`
	// Mounts lists folders of this machine to mount in the nodes, as HOST:NODE[:ro].
	Mounts []string `json:"mounts,omitempty"`
	// KindConfig is the path of a kind configuration to merge with tsbup's own.
	KindConfig string `json:"kindConfig,omitempty"`
	// RegistryMirrors lists mirrors for the images that the nodes pull themselves, as [REGISTRY=]URL.
	RegistryMirrors Pairs `json:"registryMirrors,omitempty"`
	// CACerts lists paths of certificates for the nodes to trust.
	CACerts []string `json:"caCerts,omitempty"`
	// Registry is the HOST/REPO to push tsbup's image to, for a cluster that tsbup did not make.
	Registry string `json:"registry,omitempty"`
	// Ephemeral trades the durability of the cluster's data for speed.
	Ephemeral bool `json:"ephemeral,omitempty"`

	// Enable lists components to turn on, with what they need.
	Enable []string `json:"enable,omitempty"`
	// Disable lists components to turn off, with what depends on them.
	Disable []string `json:"disable,omitempty"`
	// Set gives chart values, as COMPONENT.KEY=VALUE.
	Set Pairs `json:"set,omitempty"`

	// Templates lists files, folders and URLs of templates to add to the catalog.
	Templates []string `json:"templates,omitempty"`
	// MapImages gives the images that the templates' streams stand for, as STREAM:TAG=IMAGE.
	MapImages Pairs `json:"mapImages,omitempty"`
	// Brokers are service brokers to register, by name.
	Brokers map[string]Broker `json:"brokers,omitempty"`
	// With lists classes to provision, each as a service named after its class.
	With []string `json:"with,omitempty"`
	// Services are instances to provision and bind, by name.
	Services map[string]Service `json:"services,omitempty"`
	// Images lists images to load from the container engine into the nodes.
	Images []string `json:"images,omitempty"`
	// Manifests lists files and folders of Kubernetes objects to apply.
	Manifests []string `json:"manifests,omitempty"`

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
	// Env names more variables for exec and env, each with the key of the credential that it holds.
	Env map[string]string `json:"env,omitempty"`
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
}

// Pairs is a list of KEY=VALUE. The file may give it as a mapping instead.
type Pairs []string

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
