package project

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/connect/ports"
)

// HasPorts reports whether any service of env asks for a port.
func HasPorts(env *config.Environment) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(env.Services)), func(s config.Service) bool { return len(s.Port) > 0 })
}

// portOwner makes one owner of all the project's ports, so that two services can trade theirs.
func portOwner(env *config.Environment, namespace string) string {
	return path.Join("project", namespace, filepath.Base(filepath.Dir(env.Path)))
}

// CheckPorts names the ports of env that are taken. It needs no cluster.
func CheckPorts(ctx context.Context, env *config.Environment, namespace string, publisher *ports.Publisher) error {
	var wanted []ports.Port
	for _, name := range slices.Sorted(maps.Keys(env.Services)) {
		requested, err := connect.RequestedPorts(namespace, name, env.Services[name].Port)
		if err != nil {
			return err
		}
		wanted = append(wanted, requested...)
	}
	return publisher.Check(ctx, portOwner(env, namespace), wanted...)
}

// OpenPorts opens the ports of env's services, which are ready, and closes those that have left it.
func OpenPorts(ctx context.Context, env *config.Environment, catalog *services.Client, publisher *ports.Publisher) error {
	var wanted []ports.Port
	for _, name := range slices.Sorted(maps.Keys(env.Services)) {
		resolved, err := connect.ResolvePorts(ctx, catalog, name, env.Services[name].Port)
		if err != nil {
			return err
		}
		wanted = append(wanted, resolved...)
	}
	_, err := publisher.Set(ctx, portOwner(env, catalog.Namespace), wanted...)
	return err
}
