package project

import (
	"context"
	"slices"

	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/library"
)

type wantedTemplate struct {
	name   string
	inFile bool
}

func (o *observer) templateOptions() (library.AddOptions, error) {
	images, err := template.ParseImageMap(o.MapImages)
	return library.AddOptions{ImageMap: images}, err
}

func (o *observer) observeTemplates(ctx context.Context, want *wanted, have *observed) error {
	if len(want.templates) == 0 {
		return nil
	}
	opts, err := o.templateOptions()
	if err == nil {
		have.templates, err = library.Compare(ctx, o.kube, o.templates, opts)
	}
	return err
}

func (p *planner) planTemplates() {
	for _, t := range p.want.templates {
		switch stored := p.have.templates[t.name]; {
		case !stored.Exists:
			p.templates = append(p.templates, Change{Action: Created, Kind: kindTemplate, Name: t.name})
		case stored.Differs:
			p.templates = append(p.templates, Change{Action: Updated, Kind: kindTemplate, Name: t.name})
		}
	}
}

func (p *plan) changesTemplate(name string) bool {
	return slices.ContainsFunc(p.templates, func(c Change) bool { return c.Name == name })
}

// addTemplates runs even with nothing to store: an earlier start may have ended before the catalog listed them.
func (a *applier) addTemplates(ctx context.Context, r steps.Reporter) error {
	opts, err := a.templateOptions()
	if err != nil {
		return err
	}
	added, err := library.Add(ctx, a.kube, a.templates, opts)
	for _, t := range added {
		if t.Changed {
			a.did()
		}
		if !t.Changed || a.isContainerClass(t.Name) {
			continue
		}
		a.did(slices.DeleteFunc(slices.Clone(a.plan.templates), func(c Change) bool { return c.Name != t.Name })...)
		for _, note := range slices.Concat(t.Problems, t.Notes) {
			r.Warning("template " + t.Name + ": " + note.String())
		}
	}
	return err
}
