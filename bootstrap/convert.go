package bootstrap

import (
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/steps"
)

func (o Options) convert() cluster.Options {
	converted := cluster.Options{
		Settings: config.Settings{
			Name: o.Name, Namespace: o.Namespace, Registry: o.Registry,
			NodeImage: o.NodeImage, Workers: o.Workers, Publish: o.Publish, Mounts: o.Mounts, KindConfig: o.KindConfig,
			RegistryMirrors: o.RegistryMirrors, CACerts: o.CACerts,
			Enable: o.Enable, Disable: o.Disable, Set: o.Set, MapImages: o.MapImages, Templates: o.Templates, With: o.With,
			ComposeFiles: o.ComposeFiles,
		},
		Kubeconfig: o.Kubeconfig, Context: o.Context, File: o.File,
		Force: o.Force, Prune: o.Prune, PruneAll: o.PruneAll, Skip: o.Skip,
		Timeout: o.Timeout, KeepContext: o.KeepContext, Retain: o.Retain,
	}
	if o.Ephemeral {
		converted.Ephemeral = &o.Ephemeral
	}
	if o.OnEvent != nil {
		converted.OnEvent = func(e steps.Event) { o.OnEvent(Event{e.Time, e.Step, EventType(e.Type), e.Message}) }
	}
	return converted
}

func convertCluster(c *cluster.Cluster) *Cluster {
	if c == nil {
		return nil
	}
	converted := &Cluster{
		Name: c.Name, Context: c.Context, State: State(c.State), Ready: c.Ready, Message: c.Message,
		KubernetesVersion: c.KubernetesVersion, Nodes: c.Nodes, Config: c.Config,
	}
	for _, component := range c.Components {
		converted.Components = append(converted.Components, Component(component))
	}
	for _, address := range c.Addresses {
		converted.Addresses = append(converted.Addresses, Address(address))
	}
	for _, port := range c.Ports {
		converted.Ports = append(converted.Ports, Port(port))
	}
	for _, service := range c.Services {
		converted.Services = append(converted.Services, Service(service))
	}
	for _, workload := range c.Workloads {
		converted.Workloads = append(converted.Workloads, Workload(workload))
	}
	for _, change := range c.Changes {
		converted.Changes = append(converted.Changes, Change{string(change.Action), change.Kind, change.Name, change.Namespace, change.Detail})
	}
	return converted
}
