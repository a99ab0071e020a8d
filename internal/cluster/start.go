package cluster

import (
	"context"
	"errors"

	"github.com/docker/docker/api/types/system"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/tsbup/tsbup/internal/cluster/image"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/project"
	"github.com/tsbup/tsbup/internal/steps"
)

// Start makes the cluster that opts describe, from whatever there is: nothing,
// or one that is running, stopped, half made or older. When it returns, classes
// can be listed and provisioned and DNS answers.
//
// If it fails or ctx ends, it removes a cluster that it created, and never one that was there.
func Start(ctx context.Context, opts Options) (*Cluster, error) {
	return new(startState).start(ctx, opts)
}

func (s *startState) start(ctx context.Context, opts Options) (_ *Cluster, err error) {
	if s.request, err = newRequest(opts); err != nil {
		return nil, err
	}
	release, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer release()

	defer s.close()
	if err := s.runner.Run(ctx, s.preparation()...); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	if err := s.runner.Run(ctx, s.convergence()...); err != nil {
		s.warnOfChanges()
		return nil, errors.Join(err, s.undo(ctx))
	}
	return s.result(), nil
}

// startState holds what the steps of one start pass to each other. Each field is set
// by the step named beside it, and read only by steps that come after that one.
type startState struct {
	*request
	// anyPort makes every open port a free one, as a [Sandbox] needs.
	anyPort bool

	nodes       *node.Cluster         // engine; nil for a cluster that tsbup did not make
	info        system.Info           // engine
	isNew       bool                  // engine
	wasRunning  bool                  // engine
	project     *project.Project      // files
	images      []string              // files; only for a new cluster
	ownImages   []string              // files; likewise
	publisher   *ports.Publisher      // check-ports; nil where ports cannot be kept open
	kindConfig  *v1alpha4.Cluster     // node-image
	image       *image.Image          // build
	creation    *node.Creation        // nodes
	otherImages bool                  // image
	credentials *api.Config           // api
	cluster     *component.Cluster    // api
	kubernetes  string                // api
	nodeNames   []string              // api
	wanted      component.Settings    // compare
	unwanted    []component.Component // compare
	ports       []ports.Port          // ports
	addresses   []Address             // ports

	componentChanges []project.Change // compare
	projectChanges   []project.Change // project
}

// preparation is what may take long for reasons outside the cluster, so the timeout does not count it.
func (s *startState) preparation() []steps.Step {
	if !s.own() {
		return []steps.Step{
			{Name: "files", Run: s.readProject},
			{Name: "service-images", Title: "Get the services' images", After: on("files"), When: s.hasContainers, Run: s.supplyImages},
			{Name: "api", Title: "Reach " + s.Context, After: on("files"), Run: s.reachContext},
			{Name: "compare", Title: "Compare the cluster with the settings", After: on("api"), Run: s.compare},
		}
	}
	return []steps.Step{
		{Name: "engine", Title: "Check the container engine", Run: s.checkEngine},
		{Name: "files", After: on("engine"), Run: s.readProject},
		{Name: "builds", Title: "Build the project's images", After: on("files"), When: s.hasBuilds, Run: s.buildImages},
		{Name: "own-images", Title: "Find the project's own images", After: on("builds"), When: s.hasOwnImages, Run: s.getOwnImages},
		{Name: "check-ports", After: on("files"), Run: s.checkPorts},
		{Name: "service-images", Title: "Get the services' images", After: on("own-images", "check-ports"), When: s.hasContainers, Run: s.supplyImages},
		{Name: "node-image", Title: "Get the node image", After: on("check-ports"), When: s.creating, Run: s.fetchNodeImage},
		{Name: "build", Title: "Find tsbup's Linux build", After: on("engine"), Run: s.findImage},
	}
}

// convergence is the whole of a start: each step, and what it waits for.
func (s *startState) convergence() []steps.Step {
	if !s.own() {
		return s.withComponents(nil,
			steps.Step{Name: "image", Title: "Push tsbup's image", Run: s.pushImage},
			steps.Step{Name: "save", After: on("image"), Run: s.save})
	}
	return append(s.withComponents(on("kubelets", "dns", "kubeconfig", "registries", "preload", "proxy-image"),
		steps.Step{Name: "pack", Title: "Pack tsbup's image", When: s.creating, Run: s.packImage},
		steps.Step{Name: "nodes", Title: "Start the nodes", When: s.booting, Run: s.bootNodes},
		steps.Step{Name: "kubernetes", Title: "Set up Kubernetes", After: on("nodes"), When: s.creating, Run: s.finishNodes},
		steps.Step{Name: "registries", Title: "Configure registries", After: on("nodes"), When: s.hasRegistries, Run: s.configureRegistries},
		steps.Step{Name: "image", Title: "Load tsbup's image", After: on("nodes", "pack"), Run: s.loadImage},
		steps.Step{Name: "pull", Title: "Get the project's images", When: s.preloading, Run: s.pullImages},
		steps.Step{Name: "preload", Title: "Load the project's images", After: on("image", "pull"), When: s.preloading, Run: s.preload},
		steps.Step{Name: "proxy-image", After: on("image"), When: s.wantsPorts, Run: s.loadProxyImage},
		steps.Step{Name: "certificates", Title: "Renew Kubernetes' certificates", After: on("nodes"), When: s.renewing, Run: s.renewCertificates},
		steps.Step{Name: "routes", After: on("nodes"), When: s.resuming, Run: s.refuseAbsentPods},
		steps.Step{Name: "kubelets", After: on("certificates"), When: s.resuming, Run: s.restartKubelets},
		steps.Step{Name: "api", Title: "Wait for the API server", After: on("certificates"), Run: s.reachNodes},
		steps.Step{Name: "compare", Title: "Compare the cluster with the settings", After: on("api"), Run: s.compare},
		steps.Step{Name: "save", After: on("compare"), Run: s.save},
		steps.Step{Name: "dns", Title: "Wait for the network and DNS", After: on("api"), Run: s.awaitNetwork},
		steps.Step{Name: "kubeconfig", Title: "Write context " + s.contextName(), After: on("api", "kubernetes"), Run: s.writeContext},
	),
		steps.Step{Name: "old-images", After: on("project"), When: s.hasOtherImages, Run: s.removeOldImages},
		steps.Step{Name: "ports", After: on("project"), Run: s.syncPorts},
		steps.Step{Name: "context", Title: "Make it kubectl's current context", After: on("ports", "caught-up"), When: s.switching, Run: s.useContext})
}

// withComponents adds the steps that are the same in any cluster. The project comes last, after them and nodesUsable.
func (s *startState) withComponents(nodesUsable []string, all ...steps.Step) []steps.Step {
	var usable []string
	all = append(all, steps.Step{Name: "remove", Title: "Remove disabled components", After: on("save"), When: s.removing, Run: s.remove})
	for _, c := range component.Charted() {
		var settled bool
		installAfter := on("remove", "images/"+c.Name)
		if c.HasImages() {
			// Another project's server may crash until a resumed node has its network. Installing replaces its pod, which would back off.
			installAfter = append(installAfter, nodesUsable...)
		}
		all = append(all, steps.Step{
			Name: "images/" + c.Name, Title: "Load the image of " + c.Name, After: on("save", "image"),
			When: func() bool { return s.wanted.Enabled(c.Name) && c.HasImages() && s.own() },
			Run:  func(ctx context.Context, r steps.Reporter) error { return s.loadComponentImages(ctx, c, r) },
		}, steps.Step{
			Name: "install/" + c.Name, Title: "Install " + c.Name, After: installAfter,
			When: func() bool { return s.wanted.Enabled(c.Name) },
			Run: func(ctx context.Context, r steps.Reporter) (err error) {
				settled, err = s.cluster.Install(ctx, c, s.wanted, r)
				return err
			},
		}, steps.Step{
			Name: "ready/" + c.Name, Title: "Wait for " + c.Name, After: on("install/" + c.Name),
			When: func() bool { return s.wanted.Enabled(c.Name) && !settled },
			Run:  func(ctx context.Context, r steps.Reporter) error { return s.cluster.Ready(ctx, c, s.wanted, r) },
		}, steps.Step{
			Name: "mirrors/" + c.Name, Title: "Have the nodes pull from " + c.Name, After: append(on("ready/"+c.Name), nodesUsable...),
			When: func() bool { return s.wanted.Enabled(c.Name) && c.HasMirrors() },
			Run:  func(ctx context.Context, _ steps.Reporter) error { return s.connectMirrors(ctx, c) },
		})
		usable = append(usable, "mirrors/"+c.Name)
	}
	return append(all,
		steps.Step{Name: "project", After: usable, Run: s.applyProject},
		steps.Step{Name: "caught-up", Title: "Wait for the components to see the project", After: on("project"), When: s.catchingUp, Run: s.catchUp})
}

func on(names ...string) []string { return names }

func (s *startState) creating() bool       { return s.isNew }
func (s *startState) booting() bool        { return !s.wasRunning }
func (s *startState) resuming() bool       { return !s.isNew && !s.wasRunning }
func (s *startState) hasRegistries() bool  { return !s.registries.Empty() }
func (s *startState) removing() bool       { return len(s.unwanted) > 0 }
func (s *startState) renewing() bool       { return !s.isNew && s.nodes.CertificatesExpiring() }
func (s *startState) hasOwnImages() bool   { return len(s.ownImages) > 0 }
func (s *startState) hasOtherImages() bool { return s.otherImages }
func (s *startState) switching() bool      { return !s.KeepContext }
func (s *startState) preloading() bool     { return s.isNew && len(s.images) > 0 }
