package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/internal/cluster/localpath"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/project"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/template/compose"
)

// readProject finds the mistakes in the project's files before a node is made for them.
func (s *startState) readProject(ctx context.Context, _ steps.Reporter) (err error) {
	if s.project, err = s.readFiles(ctx); err != nil {
		return err
	}
	if !s.isNew {
		return nil
	}
	if s.images, err = s.project.Images(); err != nil {
		return err
	}
	s.ownImages = s.project.OwnImages()
	return s.project.CheckServices(s.settings(nil).Enabled(component.Starters))
}

func (t *target) readFiles(ctx context.Context) (*project.Project, error) {
	return project.Read(ctx, t.env, project.ReadOptions{Skip: t.Skip, ExtraTemplates: t.Templates, NodeMounts: t.nodeMounts()})
}

// getOwnImages comes before the nodes, since an image that has yet to be built is the usual mistake of a fresh clone.
func (s *startState) getOwnImages(ctx context.Context, _ steps.Reporter) error {
	errs := s.nodes.Engine().EnsureAll(ctx, s.ownImages)
	for i, image := range s.ownImages {
		errs[i] = explainMissing(image, errs[i])
	}
	return cmp.Or(ctx.Err(), errors.Join(errs...))
}

// explainMissing drops the hints of a failed pull: the project most likely builds the image itself.
func explainMissing(image string, err error) error {
	if err == nil || !strings.Contains(err.Error(), "pull image "+image) {
		return err
	}
	return failure.Hint(fmt.Errorf("the engine has no image %s; %s", image, err.Error()),
		"build it, or start the services alone with --skip manifests")
}

// pullImages uses the time that new nodes take to boot. A node may be able to pull
// what the engine cannot, so the step of the service that needs it tries again, and warns.
func (s *startState) pullImages(ctx context.Context, _ steps.Reporter) error {
	s.nodes.Engine().EnsureAll(ctx, s.images)
	return ctx.Err()
}

// preload uses the time that a new control plane takes to start. What fails here is tried again
// and reported by the step that needs the image.
func (s *startState) preload(ctx context.Context, _ steps.Reporter) error {
	pulled := slices.DeleteFunc(slices.Clone(s.images), func(ref string) bool {
		image, _ := s.nodes.Engine().Image(ctx, ref)
		return image == nil
	})
	_, _ = s.nodes.EnsureImages(ctx, pulled...)
	return ctx.Err()
}

// applyProject has steps of its own, for as much as there is to do.
func (s *startState) applyProject(ctx context.Context, _ steps.Reporter) (err error) {
	s.projectChanges, err = s.project.Apply(ctx, s.projectOptions())
	if s.isNew {
		// The images went in before the project's turn came.
		var loaded []project.Change
		for _, image := range slices.Compact(slices.Sorted(slices.Values(s.ownImages))) {
			if change := project.LoadedImage(image); !slices.Contains(s.projectChanges, change) {
				loaded = append(loaded, change)
			}
		}
		s.projectChanges = append(loaded, s.projectChanges...)
	}
	return err
}

// warnOfChanges is for a start that failed, and so has no result to list them in.
func (s *startState) warnOfChanges() {
	if s.isNew || len(s.projectChanges) == 0 {
		return
	}
	lines := []string{"start did not finish, but it made these changes:"}
	for _, change := range s.projectChanges {
		lines = append(lines, change.String())
	}
	s.runner.Reporter("project").Warning(strings.Join(lines, "\n"))
}

func (t *target) namespace() string {
	return cmp.Or(t.env.Namespace, t.kubeconfig.Namespace(t.contextName()), metav1.NamespaceDefault)
}

func (s *startState) projectOptions() project.Options {
	opts := project.Options{
		Namespace: s.namespace(), MapImages: s.wanted.MapImages, InitImage: s.wanted.Image,
		Prune: s.Prune, PruneAll: s.PruneAll, RunSteps: s.runner.Run,
	}
	if s.cluster != nil {
		opts.Config = s.cluster.Config
	}
	if s.own() {
		opts.LoadImages, opts.InspectImages = s.loadImages, s.inspectImages
		opts.ReserveVolumes = func(ctx context.Context, claims ...corev1.PersistentVolumeClaim) error {
			return localpath.Reserve(ctx, s.cluster.Client, s.nodes, claims...)
		}
		opts.HostAddress, opts.Booted = s.nodes.HostAddress, s.nodes.Booted()
		opts.Ports, opts.Resumed = s.publisher, !s.wasRunning
	}
	return opts
}

func (s *startState) loadImages(ctx context.Context, images ...string) error {
	_, err := s.nodes.EnsureImages(ctx, images...)
	for _, image := range images {
		if slices.Contains(s.project.OwnImages(), image) {
			err = explainMissing(image, err)
		}
	}
	return err
}

func (s *startState) inspectImages(ctx context.Context, images ...string) (map[string]project.Image, error) {
	states, err := s.nodes.InspectImages(ctx, images...)
	found := map[string]project.Image{}
	for name, state := range states {
		found[name] = project.Image(state)
	}
	return found, err
}

// StatusWithProject is [Status] with the namespace's services and the project's workloads.
// The cluster counts as ready only if those of the project file are.
func StatusWithProject(ctx context.Context, opts Options) (*Cluster, error) {
	status, err := Status(ctx, opts)
	if err != nil || !status.Ready {
		return status, err
	}
	t, err := newTarget(opts)
	if err != nil {
		return nil, err
	}
	status.Services, status.Workloads, err = project.Status(ctx, t.env, project.Options{Config: status.Config, Namespace: t.namespace(), Booted: status.booted})
	if status, err = status.conclude(ctx, err); err != nil {
		return nil, err
	}
	for _, service := range status.Services {
		_, inFile := t.env.Services[service.Name]
		inFile = inFile || len(t.env.Compose.Files) > 0 && service.Class == compose.ClassName(t.namespace(), service.Name)
		status.Ready = status.Ready && (service.Ready || !inFile)
	}
	status.Ready = status.Ready && !slices.ContainsFunc(status.Workloads, func(w project.Workload) bool { return !w.Ready })
	return status, nil
}
