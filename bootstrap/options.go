package bootstrap

import (
	"time"

	"github.com/tsbup/tsbup/internal/component"
)

// The components, all of which a new cluster has unless they are disabled.
const (
	ServiceCatalog        = component.Catalog
	TemplateServiceBroker = component.Broker
	StarterTemplates      = component.Starters
)

// Options pick a cluster and describe it. A field that is left empty takes its
// value from File, then from what the cluster already has, then the default.
type Options struct {
	// Name is the name of the kind cluster. The default is "tsbup".
	Name string
	// Kubeconfig is the file that holds the cluster's context. The default is kubectl's.
	Kubeconfig string
	// Context picks an existing cluster of any make from Kubeconfig, instead of one by Name.
	Context string
	// Registry is the repository, as HOST/REPO, from which the cluster at Context pulls tsbup's image.
	Registry string
	// File is the path of a project file (tsbup.yaml). None is looked for if it is empty.
	File string

	// NodeImage is the image of the nodes. The default is $TSBUP_IMAGE, or else a kindest/node.
	NodeImage string
	// Workers is the number of nodes beside the control plane.
	Workers *int
	// Publish lists ports of the control-plane node to open on the host, as [ADDRESS:]HOST:NODE[/PROTOCOL].
	Publish []string
	// Mounts lists paths of the host to show in every node, as HOST:NODE[:ro].
	Mounts []string
	// KindConfig is the path of a kind configuration to build on.
	KindConfig string
	// RegistryMirrors lists mirrors for the nodes' own pulls, as [REGISTRY=]URL. The default registry is docker.io.
	RegistryMirrors []string
	// CACerts lists PEM files of authorities that the nodes trust in their own pulls.
	CACerts []string
	// Ephemeral runs a new cluster's etcd without fsync: faster, but a crash of the host may destroy it.
	Ephemeral bool

	// Enable lists components to add, with what they need. It also takes "*" for all, and "-NAME".
	Enable []string
	// Disable lists components to remove, with what depends on them.
	Disable []string
	// Force removes components even when service instances depend on them.
	Force bool
	// Set lists chart values, as COMPONENT.KEY=VALUE.
	Set []string
	// MapImages lists the images that the templates' streams stand for, as STREAM:TAG=IMAGE.
	MapImages []string

	// Namespace is where services and manifests go. The default is the context's.
	Namespace string
	// Templates lists files and folders of templates to add to the catalog.
	Templates []string
	// With lists classes to provision and bind, each under its own name.
	With []string
	// ComposeFiles are Compose files whose services to run, in place of those that File names.
	ComposeFiles []string
	// Prune deprovisions services that have left File.
	Prune bool
	// PruneAll is Prune, and also removes the objects and templates that have left File.
	// It keeps claims, namespaces and CRDs.
	PruneAll bool
	// Skip lists parts of File to leave out. With "manifests", its images are left out too.
	Skip []string

	// Timeout bounds the whole call, except for the download of the node image. The default is five minutes.
	Timeout time.Duration
	// KeepContext leaves the current context of Kubeconfig alone.
	KeepContext bool
	// Retain keeps a new cluster whose start failed or was interrupted.
	Retain bool
	// OnEvent, if set, is told of progress. It is never called concurrently.
	OnEvent func(Event)
}
