package cluster

import (
	"context"
	"errors"
	"slices"
	"strings"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/compose"
)

// Pull gets the node, component, starter and project images into the engine, and returns their names. It tells pulling of each that
// is absent. It gets all that it can, so that one wrong name does not waste the time on a good network.
func Pull(ctx context.Context, opts Options, pulling func(image string)) ([]string, error) {
	images, err := neededImages(ctx, opts)
	if err != nil {
		return nil, err
	}
	e, err := engine.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	for _, image := range images {
		if found, err := e.Image(ctx, image); found == nil && err == nil {
			pulling(image)
		}
	}
	return images, errors.Join(e.EnsureAll(ctx, images)...)
}

func neededImages(ctx context.Context, opts Options) ([]string, error) {
	t, spec, err := newTargetWithSpec(opts)
	if err != nil {
		return nil, err
	}
	p, err := t.readFiles(ctx)
	if err != nil {
		return nil, err
	}
	images, err := p.Images()
	if err != nil {
		return nil, err
	}
	for _, built := range p.Builds() {
		images = slices.DeleteFunc(images, func(image string) bool { return image == built.Name })
	}
	images = slices.DeleteFunc(images, func(image string) bool {
		return slices.ContainsFunc(p.ImageNeeds(), func(need compose.Need) bool { return need.Image == image && need.Build != nil })
	})
	for _, n := range spec.Config(t.Name).Nodes {
		images = append(images, n.Image)
	}
	for _, c := range component.All() { // Any of them may be enabled later, without a network.
		own, err := c.Images(component.Settings{Set: t.env.Set})
		if err != nil {
			return nil, err
		}
		images = append(images, own...)
	}
	starters, err := template.Starters()
	for _, starter := range starters {
		// The fallbacks come to gigabytes, so they are only for a project that uses them.
		if !template.IsFallback(starter) || isPickedByTraits(starter, starters, t.env) {
			images = append(images, template.Check(starter, template.Options{}).Images...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(images))), err
}

// isPickedByTraits reports whether some service has traits that starter has, and no other of the starters.
func isPickedByTraits(starter *templatev1.Template, starters []*templatev1.Template, env *config.Environment) bool {
	for _, service := range env.Services {
		matches := slices.DeleteFunc(slices.Clone(starters), func(t *templatev1.Template) bool {
			tags := strings.Split(t.Annotations[template.AnnotationTags], ",")
			return slices.ContainsFunc(service.Traits, func(trait string) bool { return !slices.Contains(tags, trait) })
		})
		if len(matches) == 1 && matches[0] == starter {
			return true
		}
	}
	return false
}
