package connect

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/shell"
)

// namespaceState is what a namespace holds at one moment.
type namespaceState struct {
	Options
	catalog  *services.Client
	resolver *resolver
	// credentials are those of each binding that is ready.
	credentials map[string]map[string]string
}

func readNamespace(ctx context.Context, opts Options) (_ *namespaceState, err error) {
	catalog := opts.Catalog
	if catalog == nil {
		if catalog, err = services.New(opts.Config, opts.Namespace); err != nil {
			return nil, err
		}
	}
	s := &namespaceState{Options: opts, catalog: catalog, credentials: map[string]map[string]string{}}
	if s.resolver, err = readResolver(ctx, catalog.Kube, opts.Namespace); err != nil {
		return nil, services.Explain(err)
	}
	if opts.Copies != nil {
		s.credentials = opts.Copies.Credentials
		return s, nil
	}
	bindings, err := catalog.Bindings(ctx)
	if err != nil && !meta.IsNoMatchError(err) { // A cluster without a catalog still has sites and a kubeconfig.
		return nil, services.Explain(err)
	}
	for _, binding := range bindings {
		if !binding.Status.Ready {
			continue
		}
		if s.credentials[binding.Name], err = catalog.Credentials(ctx, binding.Name); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// checkBound fails if a service of the project should be bound and is not,
// since the user's program would fail more obscurely.
func (s *namespaceState) checkBound(ctx context.Context) error {
	if s.Copies != nil {
		return nil
	}
	names := slices.Sorted(maps.Keys(s.Project.AllServices()))
	if len(s.Project.Compose.Files) > 0 {
		// What is wrong with the files is for start to say. It does not keep the services from being used.
		if project, err := s.Project.Compose.Load(ctx); err == nil {
			names = append(names, project.Names()...)
		}
	}
	for _, name := range names {
		if s.credentials[name] != nil {
			continue
		}
		if instance, err := s.catalog.Instance(ctx, name); err != nil || !instance.Status.Ready || instance.Bindable {
			return failure.Hint(fmt.Errorf("service %s is not bound in namespace %s", name, s.Namespace), "provision and bind it with: tsbup start")
		}
	}
	return nil
}

func (s *namespaceState) bindingsOf(target forward.Target) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.credentials)), func(binding string) bool {
		return !slices.Contains(s.resolver.targetsOf(s.credentials[binding]), target)
	})
}

// targets returns the ports that any credentials lead to, each once.
func (s *namespaceState) targets() []forward.Target {
	var targets []forward.Target
	for binding := range s.credentials {
		targets = append(targets, s.resolver.targetsOf(s.credentials[binding])...)
	}
	slices.SortFunc(targets, byName)
	return slices.Compact(targets)
}

func byName(a, b forward.Target) int { return strings.Compare(a.String(), b.String()) }

// openPorts returns the ports that are kept open and answer, by target.
func (s *namespaceState) openPorts(ctx context.Context) map[forward.Target]int {
	open := map[forward.Target]int{}
	for _, port := range s.resolver.open {
		if port.Namespace == s.Namespace || port.InstanceNamespace == s.Namespace {
			open[port.Target] = s.resolver.openPort(ctx, port.Target)
		}
	}
	maps.DeleteFunc(open, func(_ forward.Target, port int) bool { return port == 0 })
	return open
}

// projectPorts returns the numbers that the project gives its services, by target.
func (s *namespaceState) projectPorts(ctx context.Context) (map[forward.Target]int, error) {
	numbers := map[forward.Target]int{}
	for name, service := range s.Project.Services {
		resolved, err := ResolvePorts(ctx, s.catalog, name, service.Port)
		if err != nil {
			if instance, _ := s.catalog.Instance(ctx, name); instance.Status.Ready {
				return nil, err
			}
		}
		for _, port := range resolved {
			if port.Protocol == corev1.ProtocolTCP {
				numbers[port.Target] = port.HostPort
			}
		}
	}
	return numbers, nil
}

// variables returns a NAME_KEY for each credential, the project's own names, and a NAME_URL for each web Service.
func (s *namespaceState) variables(localPort func(forward.Target) int) (map[string]string, error) {
	variables, own := map[string]string{}, map[string]string{}
	for _, binding := range slices.Sorted(maps.Keys(s.credentials)) {
		credentials := rewriter{s.resolver, localPort}.rewrite(s.credentials[binding])
		keys := slices.Sorted(maps.Keys(credentials))
		for _, key := range keys {
			name := shell.Name(binding + "_" + key)
			if _, taken := variables[name]; taken {
				s.warnf("key %s of %s is left out: another key is already %s", key, binding, name)
				continue
			}
			variables[name] = credentials[key]
		}
		addAWSVariables(variables, credentials)
		for name, key := range s.Project.Services[binding].Env {
			value, err := config.Variable(binding, name, key, credentials)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.Project.Path, err)
			}
			own[name] = value
		}
	}
	maps.Copy(variables, own)
	for _, site := range s.resolver.sites() {
		name := shell.Name(site.Service + "_URL")
		target, reachable := s.Copies.siteTarget(site.Target)
		if _, taken := variables[name]; taken || !reachable {
			continue
		}
		url := site.urlAt(loopback, localPort(target))
		if callers, set := os.LookupEnv(name); !set || callers == url || target != site.Target {
			variables[name] = url
		}
	}
	maps.DeleteFunc(variables, func(name, value string) bool {
		binary := strings.ContainsRune(value, 0)
		if binary {
			s.warnf("%s is left out: a variable cannot hold binary data", name)
		}
		return binary
	})
	return variables, nil
}
