package config

import (
	"cmp"
	"os"
	"slices"
)

// DefaultName is the cluster's name when nothing picks another.
const DefaultName = "tsbup"

// Settings are what a flag, a variable and the project file can all give. A zero field is unset.
type Settings struct {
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
	Ephemeral *bool `json:"ephemeral,omitempty"`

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
	// With lists classes to provision, each as a service named after its class.
	With []string `json:"with,omitempty"`

	// ComposeFiles take the place of those that the project file names.
	ComposeFiles []string `json:"-"`
	// DefaultNodeImage is for the nodes that neither NodeImage nor KindConfig gives an image.
	DefaultNodeImage string `json:"-"`
}

// Resolve loads the project file at path, if any, and lays the caller's settings over it.
// Enable and Disable stay the file's: only the table of components can say how two such lists combine.
func Resolve(path string, over Settings) (*Environment, error) {
	env, err := Load(path)
	if err != nil {
		return nil, err
	}
	env.Settings = Settings{
		Name:             cmp.Or(over.Name, env.Name, DefaultName),
		Namespace:        cmp.Or(over.Namespace, env.Namespace),
		NodeImage:        cmp.Or(over.NodeImage, env.NodeImage),
		Workers:          cmp.Or(over.Workers, env.Workers),
		Publish:          orList(over.Publish, env.Publish),
		Mounts:           orList(over.Mounts, env.Mounts),
		KindConfig:       cmp.Or(over.KindConfig, env.KindConfig),
		RegistryMirrors:  orList(over.RegistryMirrors, env.RegistryMirrors),
		CACerts:          orList(over.CACerts, env.CACerts),
		Registry:         cmp.Or(over.Registry, env.Registry),
		Ephemeral:        cmp.Or(over.Ephemeral, env.Ephemeral),
		Enable:           env.Enable,
		Disable:          env.Disable,
		Set:              Override(SplitSet(env.Set), SplitSet(over.Set)),
		Templates:        slices.Concat(env.Templates, over.Templates),
		MapImages:        Override(env.MapImages, over.MapImages),
		With:             slices.Concat(env.With, over.With),
		DefaultNodeImage: os.Getenv("TSBUP_IMAGE"),
	}
	return env, env.useCompose(over.ComposeFiles)
}

// IsEphemeral reports whether Ephemeral is set and true.
func (s Settings) IsEphemeral() bool { return s.Ephemeral != nil && *s.Ephemeral }

func orList(first, second []string) []string {
	if len(first) > 0 {
		return first
	}
	return second
}
