package cluster

import (
	"cmp"
	"slices"
	"time"

	"github.com/tsbup/tsbup/internal/cluster/image"
	"github.com/tsbup/tsbup/internal/cluster/kubeconfig"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/version"
)

const (
	defaultName    = "tsbup"
	defaultTimeout = 5 * time.Minute
)

// target is the cluster that Options pick, with the project file that had a say in it.
type target struct {
	Options
	runner     *steps.Runner
	env        *config.Environment
	kubeconfig kubeconfig.Files
}

func newTarget(opts Options) (*target, error) {
	env, err := config.Load(opts.File)
	if err != nil {
		return nil, err
	}
	if opts.Timeout < 0 {
		return nil, failure.Usagef("the timeout cannot be %s", opts.Timeout)
	}
	opts.Name = cmp.Or(opts.Name, env.Name, defaultName)
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	return &target{opts, &steps.Runner{OnEvent: opts.OnEvent}, env, kubeconfig.Find(opts.Kubeconfig)}, node.CheckName(opts.Name)
}

// own reports whether the nodes are tsbup's to make and remove.
func (t *target) own() bool { return t.Context == "" }

func (t *target) contextName() string { return cmp.Or(t.Context, kube.KindContext(t.Name)) }

// request is all that a start is asked for: Options laid over the project file,
// and checked as far as that can be done without an engine or a cluster.
type request struct {
	*target
	spec       *node.Spec
	registries *node.Registries
	toggles    component.Toggles
}

func newRequest(opts Options) (*request, error) {
	t, err := newTarget(opts)
	if err != nil {
		return nil, err
	}
	r, env := &request{target: t}, t.env
	env.With = slices.Concat(env.With, opts.With)
	env.Templates = slices.Concat(env.Templates, opts.Templates)
	env.MapImages = component.Override(env.MapImages, opts.MapImages)
	r.Set = component.Override(component.SplitSet(env.Set), component.SplitSet(opts.Set))
	r.Registry = cmp.Or(opts.Registry, env.Registry)

	if r.spec, err = (node.Settings{
		Image:      cmp.Or(opts.NodeImage, env.NodeImage),
		Workers:    cmp.Or(opts.Workers, env.Workers),
		Publish:    orList(opts.Publish, env.Publish),
		Mounts:     orList(opts.Mounts, env.Mounts),
		KindConfig: cmp.Or(opts.KindConfig, env.KindConfig),
		Ephemeral:  opts.Ephemeral || env.Ephemeral,
	}).Parse(); err != nil {
		return nil, err
	}
	if r.registries, err = node.ParseRegistries(orList(opts.RegistryMirrors, env.RegistryMirrors), orList(opts.CACerts, env.CACerts)); err != nil {
		return nil, err
	}
	inFile, err := component.ParseToggles(env.Enable, env.Disable)
	if err != nil {
		return nil, err
	}
	if r.toggles, err = component.ParseToggles(opts.Enable, opts.Disable); err != nil {
		return nil, err
	}
	r.toggles = r.toggles.Over(inFile)

	if err := cmp.Or(r.checkPlace(opts), component.CheckSet(r.Set)); err != nil {
		return nil, err
	}
	return r, r.check(r.settings(nil))
}

// checkPlace refuses options that are for the other kind of cluster. A project file may well serve both.
func (r *request) checkPlace(opts Options) error {
	switch {
	case r.own() && opts.Registry != "":
		return failure.Hint(failure.Usagef("a cluster that tsbup makes needs no registry"), "add --context, or leave --registry out")
	case !r.own() && (opts.Workers != nil || opts.KindConfig != "" || len(slices.Concat(opts.Publish, opts.Mounts, opts.RegistryMirrors, opts.CACerts)) > 0):
		return failure.Hint(failure.Usagef("tsbup does not change the nodes of the cluster at context %s", r.Context),
			"leave out --workers, --publish, --mount, --kind-config, --registry-mirror and --ca-cert")
	case !r.own() && r.Registry != "":
		return image.CheckRepository(r.Registry)
	}
	return nil
}

// settings lays the request over those that the cluster has, if any. The image has yet to get its tag.
func (r *request) settings(saved *component.Settings) component.Settings {
	s := component.Settings{Components: component.Names(component.All())}
	if saved != nil {
		s = *saved
	}
	s.Version = version.String()
	s.Components = r.toggles.Apply(s.Components)
	s.Set = component.Override(s.Set, r.Set)
	s.MapImages = component.Override(s.MapImages, r.env.MapImages)
	if r.own() {
		s.ControlPlane, s.Registry = node.ControlPlaneName(r.Name), ""
		s.Ephemeral = r.Ephemeral || r.env.Ephemeral
	} else {
		s.Registry = cmp.Or(r.Registry, s.Registry)
	}
	s.Image = repository(s) + ":BUILD"
	return s
}

func repository(s component.Settings) string { return cmp.Or(s.Registry, image.LocalRepository) }

// check refuses settings that the charts or the project cannot work with.
func (r *request) check(s component.Settings) error {
	for _, need := range []struct {
		what, component string
		count           int
	}{
		{"services", component.Catalog, len(r.env.AllServices())},
		{"brokers", component.Catalog, len(r.env.Brokers)},
		{"templates", component.Broker, len(r.env.Templates)},
	} {
		if need.count > 0 && !s.Enabled(need.component) {
			return failure.Hint(failure.Usagef("%s need %s, which is disabled", need.what, need.component), "add --enable %s", need.component)
		}
	}
	if len(r.Set) == 0 {
		return nil
	}
	s.Components = component.Names(component.All()) // A value for one that is off is saved too.
	_, err := component.Manifests(s)
	return err
}

func orList(first, second []string) []string {
	if len(first) > 0 {
		return first
	}
	return second
}
