package bootstrap

import (
	"context"
	"errors"

	"github.com/docker/docker/api/types/system"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/tsbup/tsbup/internal/cluster/image"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/component"
)

// Start makes the cluster that opts describe, from whatever there is: nothing,
// or one that is running, stopped, half made or older. When it returns, classes
// can be listed and provisioned and DNS answers.
//
// If it fails or ctx ends, it removes a cluster that it created, and never one that was there.
func Start(ctx context.Context, opts Options) (*Cluster, error) {
	return new(starter).start(ctx, opts)
}

func (s *starter) start(ctx context.Context, opts Options) (_ *Cluster, err error) {
	if s.request, err = newRequest(opts); err != nil {
		return nil, err
	}
	release, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer release()

	defer s.close()
	if err := s.run(ctx, s.preparation()...); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	if err := s.run(ctx, s.convergence()...); err != nil {
		return nil, errors.Join(err, s.undo(ctx))
	}
	return s.result(), nil
}

// starter holds what the steps of one start pass to each other. Each field is set
// by the step named beside it, and read only by steps that come after that one.
type starter struct {
	*request

	nodes       *node.Cluster         // engine; nil for a cluster that tsbup did not make
	info        system.Info           // engine
	isNew       bool                  // engine
	wasRunning  bool                  // engine
	images      []string              // files
	kindConfig  *v1alpha4.Cluster     // node-image
	image       *image.Image          // build
	creation    *node.Creation        // nodes
	credentials *api.Config           // api
	cluster     *component.Cluster    // api
	kubernetes  string                // api
	nodeNames   []string              // api
	wanted      component.Settings    // compare
	unwanted    []component.Component // compare
}

// preparation is what may take long for reasons outside the cluster, so the timeout does not count it.
func (s *starter) preparation() []step {
	if !s.own() {
		return []step{
			{name: "files", run: s.readProject},
			{name: "api", title: "Reach " + s.Context, after: on("files"), run: s.reachContext},
			{name: "compare", title: "Compare the cluster with the settings", after: on("api"), run: s.compare},
		}
	}
	return []step{
		{name: "engine", title: "Check the container engine", run: s.checkEngine},
		{name: "files", after: on("engine"), run: s.readProject},
		{name: "node-image", title: "Get the node image", after: on("files"), when: s.creating, run: s.fetchNodeImage},
		{name: "build", title: "Find tsbup's Linux build", after: on("engine"), run: s.findImage},
	}
}

// convergence is the whole of a start: each step, and what it waits for.
func (s *starter) convergence() []step {
	if !s.own() {
		return s.withComponents(nil,
			step{name: "image", title: "Push tsbup's image", run: s.pushImage},
			step{name: "save", after: on("image"), run: s.save})
	}
	return append(s.withComponents(on("dns", "kubeconfig", "registries", "preload"),
		step{name: "pack", title: "Pack tsbup's image", when: s.creating, run: s.packImage},
		step{name: "nodes", title: "Start the nodes", when: s.booting, run: s.bootNodes},
		step{name: "kubernetes", title: "Set up Kubernetes", after: on("nodes"), when: s.creating, run: s.finishNodes},
		step{name: "registries", title: "Configure registries", after: on("nodes"), when: s.hasRegistries, run: s.configureRegistries},
		step{name: "image", title: "Load tsbup's image", after: on("nodes", "pack"), run: s.loadImage},
		step{name: "pull", title: "Get the project's images", when: s.preloading, run: s.pullImages},
		step{name: "preload", title: "Load the project's images", after: on("image", "pull"), when: s.preloading, run: s.preload},
		step{name: "api", title: "Wait for the API server", after: on("nodes"), run: s.reachNodes},
		step{name: "compare", title: "Compare the cluster with the settings", after: on("api"), run: s.compare},
		step{name: "save", after: on("compare"), run: s.save},
		step{name: "dns", title: "Wait for the network and DNS", after: on("api"), run: s.awaitNetwork},
		step{name: "kubeconfig", title: "Write context " + s.contextName(), after: on("api", "kubernetes"), run: s.writeContext},
	),
		step{name: "context", title: "Make it kubectl's current context", after: on("project"), when: s.switching, run: s.useContext})
}

// withComponents adds the steps that are the same in any cluster. The project comes last, after them and usable.
func (s *starter) withComponents(usable []string, steps ...step) []step {
	steps = append(steps, step{name: "remove", title: "Remove disabled components", after: on("save"), when: s.removing, run: s.remove})
	for _, c := range component.Charted() {
		var settled bool
		steps = append(steps, step{
			name: "install/" + c.Name, title: "Install " + c.Name, after: on("remove", "image"),
			when: func() bool { return s.wanted.Enabled(c.Name) },
			run: func(ctx context.Context, r reporter) (err error) {
				settled, err = s.cluster.Install(ctx, c, s.wanted, r)
				return err
			},
		}, step{
			name: "ready/" + c.Name, title: "Wait for " + c.Name, after: on("install/" + c.Name),
			when: func() bool { return s.wanted.Enabled(c.Name) && !settled },
			run:  func(ctx context.Context, r reporter) error { return s.cluster.Ready(ctx, c, s.wanted, r) },
		})
		usable = append(usable, "ready/"+c.Name)
	}
	return append(steps, step{name: "project", after: usable, run: s.applyProject})
}

func on(steps ...string) []string { return steps }

func (s *starter) creating() bool      { return s.isNew }
func (s *starter) booting() bool       { return !s.wasRunning }
func (s *starter) hasRegistries() bool { return !s.registries.Empty() }
func (s *starter) removing() bool      { return len(s.unwanted) > 0 }
func (s *starter) switching() bool     { return !s.KeepContext }
func (s *starter) preloading() bool    { return s.isNew && len(s.images) > 0 }
