package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template/compose"
)

// composeSource is the project's Compose files, or its services that are images.
type composeSource struct {
	*compose.Project
	options compose.Options
}

// readCompose adds the services of the Compose files to the environment's, with their published ports.
func (p *Project) readCompose(ctx context.Context, mounts []compose.NodeMount) error {
	projects, err := loadCompose(ctx, p.env)
	if err != nil || len(projects) == 0 {
		return err
	}
	p.env.Services, p.containers = maps.Clone(p.env.Services), map[string]bool{}
	if p.env.Services == nil {
		p.env.Services = map[string]config.Service{}
	}
	var all []compose.Service
	for _, project := range projects {
		source := composeSource{project, compose.Options{Namespace: "default", InitImage: "tsbup", NodeMounts: mounts}}
		p.sources, all = append(p.sources, source), append(all, project.Translate(source.options)...)
	}

	for _, translated := range all {
		name := translated.Name
		// An entry that says neither class nor image only adds env and port.
		service := p.env.Services[name]
		if p.containers[name] || service.Class != "" || service.Plan != "" || len(service.Traits)+len(service.Parameters) > 0 {
			return failure.Hint(failure.Usagef("service %s is both in the Compose file and in %s", name, config.FileName),
				"rename one, or leave it out of compose.services")
		}
		if len(service.Port) == 0 {
			service.Port = portsOf(translated.Published)
		}
		p.env.Services[name], p.containers[name] = service, true
	}
	return cmp.Or(refusalOf(all), checkDependencies(all, p.env.AllServices()))
}

func loadCompose(ctx context.Context, env *config.Environment) (projects []*compose.Project, _ error) {
	if len(env.Compose.Files) > 0 {
		project, err := env.Compose.Load(ctx)
		if err != nil {
			return nil, err
		}
		projects = append(projects, project)
	}
	images := map[string]map[string]any{}
	for name, service := range env.Services {
		if service.IsSet() {
			images[name] = service.Keys()
		}
	}
	if len(images) == 0 {
		return projects, nil
	}
	dir, err := filepath.Abs(filepath.Dir(env.Path))
	if err != nil {
		return nil, err
	}
	project, err := compose.Inline(ctx, dir, images, env.Files()...)
	if err != nil {
		return nil, err
	}
	for _, name := range sortedKeys(images) {
		if !slices.Contains(project.Names(), name) {
			return nil, failure.Usagef("%q cannot name an image's service: use up to 52 lower-case letters, digits and inner hyphens, starting with a letter", name)
		}
	}
	return append(projects, project), nil
}

func portsOf(published []compose.Published) config.Ports {
	var ports config.Ports
	for _, port := range published {
		key, value := strconv.Itoa(int(port.Port)), "auto"
		if port.Protocol == corev1.ProtocolUDP {
			key += "/udp"
		}
		if port.HostPort != 0 {
			value = strconv.Itoa(port.HostPort)
		}
		if port.Address != "" {
			value = net.JoinHostPort(port.Address, value)
		}
		ports = append(ports, key+"="+value)
	}
	return ports
}

func refusalOf(all []compose.Service) error {
	var problems []compose.Note
	for _, service := range all {
		problems = slices.Concat(problems, service.Problems, service.Missing)
	}
	return compose.Refusal(problems)
}

// checkDependencies is for the services that are images. Compose's reader has checked the others.
func checkDependencies(ordered []compose.Service, known map[string]config.Service) error {
	var errs []error
	for i, service := range ordered {
		for _, dependency := range service.DependsOn {
			if _, ok := known[dependency.Name]; !ok {
				errs = append(errs, fmt.Errorf("service %s depends on %s, which is none of: %s", service.Name, dependency.Name, strings.Join(sortedKeys(known), ", ")))
			} else if slices.ContainsFunc(ordered[i:], func(later compose.Service) bool { return later.Name == dependency.Name }) {
				errs = append(errs, fmt.Errorf("services %s and %s wait for each other", service.Name, dependency.Name))
			}
		}
	}
	return failure.Usage(errors.Join(errs...))
}

// ImageNeeds lists the images of the services that come from a Compose file or an image.
func (p *Project) ImageNeeds() []compose.Need {
	var needs []compose.Need
	for _, source := range p.sources {
		needs = append(needs, source.Needs()...)
	}
	return needs
}

// UseImages tells the project what is in the images of [Project.ImageNeeds], and has it read the files
// that those services mount. It must come before a diff or an apply, and refuses a service that cannot run.
func (p *Project) UseImages(images map[string]compose.Image) error {
	var all []compose.Service
	for i := range p.sources {
		source := &p.sources[i]
		source.options.Images = images
		source.options.Files = source.Pack(source.options)
		all = append(all, source.Translate(source.options)...)
	}
	return refusalOf(all)
}

// PortsOf returns the ports of this machine that a service asks for.
func (p *Project) PortsOf(service string) config.Ports { return p.env.Services[service].Port }

// classServices returns the services that are ordered from a class that exists without them.
func (p *Project) classServices() map[string]config.Service {
	all := p.env.AllServices()
	maps.DeleteFunc(all, func(name string, _ config.Service) bool { return p.containers[name] })
	return all
}
