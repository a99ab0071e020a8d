// Package project brings a ready cluster in line with a project's files.
//
// It reads the files into a [Project], observes the cluster (observe.go), and
// decides in one pure function what has to change (plan.go). [Project.Diff] stops
// there. [Project.Apply] carries the plan out in stages (apply.go), and observes
// again after each stage that changed something. Each kind of thing that a project
// has, such as services.go, holds its own part of all three.
package project

import (
	"cmp"
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/compose"
	"github.com/tsbup/tsbup/internal/template/library"
)

// SkipManifests leaves out the manifests, the charts and the images, and leaves their objects in the cluster alone.
const SkipManifests = "manifests"

// Project is an environment with all that its files hold.
type Project struct {
	env       *config.Environment
	manifests []manifest
	// jobs are those of the setup, which are not among manifests.
	jobs      map[string]*batchv1.Job
	charts    []chart
	templates *template.Bundle
	// extraTemplates names those that came from the caller, which are not the file's to prune.
	extraTemplates []string
	skipManifests  bool

	sources []composeSource
	// containers names the services that come from those.
	containers map[string]bool
}

// ReadOptions say which parts of an environment count.
type ReadOptions struct {
	// Skip lists parts to leave out: [SkipManifests].
	Skip []string
	// ExtraTemplates are those of the environment's templates that its file does not list.
	ExtraTemplates []string
	// NodeMounts are the folders of this machine that the nodes have, and that need not be copied.
	NodeMounts []compose.NodeMount
}

// Read reads all that env names, and so finds its mistakes before there is a cluster.
func Read(ctx context.Context, env *config.Environment, opts ReadOptions) (_ *Project, err error) {
	p := &Project{env: new(*env)}
	for _, part := range opts.Skip {
		if part != SkipManifests {
			return nil, failure.Usagef("%q cannot be skipped: only %s can", part, SkipManifests)
		}
		p.skipManifests, p.env.Manifests, p.env.Images, p.env.Charts = true, nil, nil, nil
	}
	if p.manifests, err = readManifests(ctx, p.env.Manifests, cmp.Or(env.Namespace, metav1.NamespaceDefault)); err != nil {
		return nil, err
	}
	if err := p.readData(); err != nil {
		return nil, err
	}
	if p.charts, err = readCharts(ctx, p.env); err != nil {
		return nil, err
	}
	if err := p.readCompose(ctx, opts.NodeMounts); err != nil {
		return nil, err
	}
	if _, err := template.ParseImageMap(env.MapImages); err != nil {
		return nil, err
	}
	if p.templates, err = library.Load(ctx, env.Templates, nil); err != nil {
		return nil, err
	}
	extra, err := library.Load(ctx, opts.ExtraTemplates, nil)
	for _, t := range extra.Templates {
		p.extraTemplates = append(p.extraTemplates, t.Name)
	}
	return p, err
}

// OwnImages returns the images that the project lists, which it may well build itself.
func (p *Project) OwnImages() []string { return p.env.ImageNames() }

// Builds returns the images that a start builds, in the file's order.
func (p *Project) Builds() []config.Image {
	return slices.DeleteFunc(slices.Clone(p.env.Images), func(image config.Image) bool { return !image.IsBuilt() })
}

// Options say where and how a project is applied.
type Options struct {
	// Config is nil for a cluster that does not exist yet, which only [Project.Diff] takes.
	Config *rest.Config
	// Namespace is where services go, and manifests that name none.
	Namespace string
	// MapImages is the environment's, laid over the cluster's.
	MapImages []string
	// InitImage is tsbup's own image in the cluster.
	InitImage string
	// Prune removes the services and brokers that have left the project file.
	// PruneAll also removes the objects, charts and templates that have.
	Prune, PruneAll bool

	// LoadImages puts images in the nodes, and InspectImages tells what the nodes
	// have under their names. Both are nil for a cluster that pulls its own.
	LoadImages    func(ctx context.Context, images ...string) error
	InspectImages func(ctx context.Context, images ...string) (map[string]Image, error)
	// ReserveVolumes has volumes ready for claims that are about to be made. It is nil, or may fail, at no cost but time.
	ReserveVolumes func(ctx context.Context, claims ...corev1.PersistentVolumeClaim) error
	// HostAddress returns the address at which pods reach this machine. It is nil if they cannot.
	HostAddress func(ctx context.Context) (string, error)
	// Booted is when each node last started, where that is known.
	Booted map[string]time.Time
	// Resumed is set if this start has found the cluster stopped.
	Resumed bool
	// Ports keeps ports of this machine open. It is nil for a cluster that can have none.
	Ports *ports.Publisher
	// RunSteps is a [steps.Runner]'s Run.
	RunSteps func(context.Context, ...steps.Step) error
}
