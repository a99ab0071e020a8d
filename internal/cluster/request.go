package cluster

import (
	"cmp"
	"maps"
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

const defaultTimeout = 5 * time.Minute

// target is the cluster that Options pick. The settings to act on are those of env.
type target struct {
	Options
	runner     *steps.Runner
	env        *config.Environment
	kubeconfig kubeconfig.Files
}

func newTarget(opts Options) (*target, error) {
	env, err := config.Resolve(opts.File, opts.Settings)
	if err != nil {
		return nil, err
	}
	if opts.Timeout < 0 {
		return nil, failure.Usagef("the timeout cannot be %s", opts.Timeout)
	}
	opts.Name, opts.Timeout = env.Name, cmp.Or(opts.Timeout, defaultTimeout)
	return &target{opts, &steps.Runner{OnEvent: opts.OnEvent}, env, kubeconfig.Find(opts.Kubeconfig)}, node.CheckName(opts.Name)
}

// newTargetWithSpec also parses the settings of the nodes.
func newTargetWithSpec(opts Options) (*target, *node.Spec, error) {
	t, err := newTarget(opts)
	if err != nil {
		return nil, nil, err
	}
	spec, err := node.Parse(t.env.Settings)
	return t, spec, err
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
	t, spec, err := newTargetWithSpec(opts)
	if err != nil {
		return nil, err
	}
	r, env := &request{target: t, spec: spec}, t.env
	if r.registries, err = node.ParseRegistries(env.RegistryMirrors, env.CACerts); err != nil {
		return nil, err
	}
	if r.toggles, err = component.ParseToggles(env.Enable, env.Disable); err != nil {
		return nil, err
	}
	overFile, err := component.ParseToggles(opts.Enable, opts.Disable)
	if err != nil {
		return nil, err
	}
	maps.Copy(r.toggles, overFile)

	if err := cmp.Or(r.checkPlace(), component.CheckSet(env.Set)); err != nil {
		return nil, err
	}
	return r, r.check(r.settings(nil))
}

// checkPlace refuses options that are for the other kind of cluster. A project file may well serve both.
func (r *request) checkPlace() error {
	switch {
	case r.own() && r.Registry != "":
		return failure.Hint(failure.Usagef("a cluster that tsbup makes needs no registry"), "add --context, or leave --registry out")
	case !r.own() && (r.Workers != nil || r.KindConfig != "" || len(slices.Concat(r.Publish, r.Mounts, []string(r.env.RegistryMirrors), r.CACerts)) > 0):
		return failure.Hint(failure.Usagef("tsbup does not change the nodes of the cluster at context %s", r.Context),
			"leave out --workers, --publish, --mount, --kind-config, --registry-mirror and --ca-cert")
	case !r.own() && r.env.Registry != "":
		return image.CheckRepository(r.env.Registry)
	}
	return nil
}

// settings lays the request over those that the cluster has, if any. The image has yet to get its tag.
func (r *request) settings(saved *component.Settings) component.Settings {
	s := component.Settings{Components: component.Names(component.Defaults())}
	if saved != nil {
		s = *saved
	}
	s.Version = version.String()
	s.Components = r.toggles.Apply(s.Components)
	s.Set = config.Override(s.Set, r.env.Set)
	s.MapImages = config.Override(s.MapImages, r.env.MapImages)
	if r.own() {
		s.ControlPlane, s.Registry = node.ControlPlaneName(r.Name), ""
		s.Ephemeral = r.env.IsEphemeral()
	} else {
		s.Registry = cmp.Or(r.env.Registry, s.Registry)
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
		{"Compose files", component.Broker, len(r.env.Compose.Files)},
		{"templates", component.Broker, len(r.env.Templates)},
	} {
		if need.count > 0 && !s.Enabled(need.component) {
			return failure.Hint(failure.Usagef("%s need %s, which is disabled", need.what, need.component), "add --enable %s", need.component)
		}
	}
	if local := withPorts(s); len(local) > 0 && !r.own() {
		return failure.Hint(failure.Usagef("%s needs ports of this machine, which the cluster at context %s cannot have", local[0].Name, r.Context), "add --disable %s", local[0].Name)
	}
	if len(r.env.Set) == 0 {
		return nil
	}
	s.Components = component.Names(component.All()) // A value for one that is off is saved too.
	_, err := component.Manifests(s)
	return err
}
