package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template"
)

// Images returns the project's images, and those of its services that can be told from files alone.
func (p *Project) Images() ([]string, error) {
	images := p.OwnImages()
	for _, need := range p.ImageNeeds() {
		images = append(images, need.Image)
	}
	all := p.classServices()
	if len(all) == 0 {
		return images, nil
	}
	starters, err := template.Starters()
	if err != nil {
		return nil, err
	}
	if len(p.env.Brokers) > 0 { // One of them may have a class of the same name.
		starters = slices.DeleteFunc(starters, func(t *templatev1.Template) bool { return template.IsFallback(t) })
	}
	for name, service := range all {
		if t := findTemplate(service.Class, p.templates.Templates, starters); t != nil {
			images = append(images, p.tryTemplate(t, name, service).Images...)
		}
	}
	slices.Sort(images)
	return slices.Compact(images), nil
}

// CheckServices refuses the services that a new cluster could not provide. It
// can tell only where the project's templates and the starters are all the catalog will have.
func (p *Project) CheckServices(withStarters bool) error {
	all := p.classServices()
	if len(all) == 0 || len(p.env.Brokers)+len(p.charts) > 0 || slices.ContainsFunc(p.manifests, extendsCatalog) {
		return nil
	}
	starters, err := template.Starters()
	if err != nil {
		return err
	}
	if !withStarters {
		starters = nil
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch t := findTemplate(all[name].Class, p.templates.Templates, starters); {
		case t != nil:
			errs = append(errs, p.checkParameters(t, name, all[name]))
		case len(starters)+len(p.templates.Templates) == 0:
			return failure.Hint(failure.Usagef("service %s can have no class, since %s is disabled", name, component.Starters), "enable it, or add --templates PATH")
		case all[name].Class != "":
			errs = append(errs, unknownClass(all[name].Class, p.templates.Templates, starters))
		}
	}
	return errors.Join(errs...)
}

func extendsCatalog(m manifest) bool {
	group := m.GroupVersionKind().Group
	return group == v1beta1.GroupName || group == templatev1.GroupVersion.Group
}

func unknownClass(class string, own, starters []*templatev1.Template) error {
	var classes []string
	for _, t := range slices.Concat(own, starters) {
		classes = append(classes, t.Name)
	}
	what := "classes"
	if len(own) == 0 {
		what = "starters"
	}
	err := failure.Suggest(failure.Usagef("there is no class %q", class), class, classes)
	return failure.Hint(err, "the %s are %s; add your own with --templates PATH", what, strings.Join(classes, ", "))
}

func (p *Project) checkParameters(t *templatev1.Template, name string, service config.Service) error {
	var known []string
	for _, parameter := range t.Parameters {
		known = append(known, parameter.Name)
	}
	var errs []error
	for _, given := range slices.Sorted(maps.Keys(service.Parameters)) {
		if !slices.Contains(known, given) {
			errs = append(errs, failure.Suggest(fmt.Errorf("service %s: parameter %s is unknown", name, given), given, known))
		}
	}
	for _, missing := range p.tryTemplate(t, name, service).Required {
		if missing != template.InstanceNameParameter(t) {
			errs = append(errs, fmt.Errorf("service %s: parameter %s is required", name, missing))
		}
	}
	return failure.Usage(errors.Join(errs...))
}

func (p *Project) tryTemplate(t *templatev1.Template, name string, service config.Service) template.Verdict {
	mapped, _ := template.ParseImageMap(p.env.MapImages) // Read has checked it.
	opts := template.Options{InstanceName: name, Streams: p.templates.Streams, ImageMap: mapped, Parameters: map[string]string{}}
	for key, value := range service.Parameters {
		opts.Parameters[key] = services.Text(value)
	}
	return template.Check(t, opts)
}

func findTemplate(name string, own, starters []*templatev1.Template) *templatev1.Template {
	return cmp.Or(slices.DeleteFunc(slices.Concat(own, starters), func(t *templatev1.Template) bool { return t.Name != name })...)
}
