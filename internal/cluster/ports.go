package cluster

import (
	"context"
	"errors"
	"slices"

	"github.com/tsbup/tsbup/internal/cluster/publish"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/steps"
)

// Port is a port of this machine that leads to a Service.
type Port struct {
	// Address is where it listens, as IP:PORT.
	Address  string `json:"address"`
	Protocol string `json:"protocol"`
	// Instance is the service instance that the Service belongs to, if any.
	Instance  string `json:"instance,omitempty"`
	Namespace string `json:"namespace"`
	Service   string `json:"service"`
	// ServicePort is the port of the Service.
	ServicePort int32 `json:"servicePort"`
	// Message says why it is closed. It is empty for an open one.
	Message string `json:"message,omitempty"`
}

func describePorts(all []ports.Port) []Port {
	var described []Port
	for _, p := range all {
		described = append(described, Port{p.ListenAddress(), string(p.Protocol), p.Instance, p.Namespace, p.Service, p.Port, p.Message})
	}
	return described
}

// checkPorts names a port that is taken before anything is changed.
func (s *startState) checkPorts(ctx context.Context, r steps.Reporter) error {
	if s.publisher = publish.NewPublisher(s.nodes.Engine(), s.Name); s.publisher == nil {
		if s.project.HasPorts() {
			r.Warning("the engine is on another machine, so the services' ports open only with: tsbup forward")
		}
		return s.checkComponentPorts(ctx, s.settings(nil))
	}
	s.publisher.AnyPort, s.publisher.Warn = s.anyPort, r.Warning
	if s.isNew || s.wantsPorts() {
		if err := publish.RemoveOrphans(ctx, s.nodes.Engine()); err != nil {
			return err
		}
	}
	// What else the cluster has enabled shows only once it runs, and is checked then.
	return errors.Join(s.project.CheckPorts(ctx, s.namespace(), s.publisher), s.checkComponentPorts(ctx, s.settings(nil)))
}

// inspectTakenPorts is [startState.checkPorts] for a diff, which only warns and clears nothing up.
func (s *startState) inspectTakenPorts(ctx context.Context, r steps.Reporter) error {
	if s.publisher = publish.NewPublisher(s.nodes.Engine(), s.Name); s.publisher == nil {
		return nil
	}
	if err := s.project.CheckPorts(ctx, s.namespace(), s.publisher); err != nil {
		r.Warning(err.Error())
	}
	return nil
}

func (s *startState) wantsPorts() bool {
	return s.publisher != nil && (s.project.HasPorts() || len(withPorts(s.settings(nil))) > 0)
}

// loadProxyImage uses the time that the cluster takes to get ready.
func (s *startState) loadProxyImage(ctx context.Context, _ steps.Reporter) error {
	_, err := s.proxy().LoadImage(ctx)
	return err
}

func (s *startState) proxy() publish.Container {
	return publish.Container{Engine: s.nodes.Engine(), Cluster: s.Name, Image: s.image}
}

// syncPorts opens again those that were asked for earlier, whoever by.
func (s *startState) syncPorts(ctx context.Context, _ steps.Reporter) (err error) {
	if s.publisher == nil {
		return nil
	}
	for _, c := range withPorts(s.wanted) {
		if _, err := s.openComponentPorts(ctx, c); err != nil {
			return err
		}
	}
	if s.ports, err = s.publisher.Sync(ctx); err != nil {
		return err
	}
	s.addresses, err = s.cluster.Addresses(ctx, s.ports)
	return err
}

// inspectPorts takes a proxy that is nil on trust.
func inspectPorts(ctx context.Context, cluster *component.Cluster, proxy ports.Proxy, status *Cluster) error {
	all, _ := ports.List(ctx, cluster.Client) // A user who may not list Services can still see the rest.
	if status.Ports = describePorts(all); len(all) == 0 || proxy == nil {
		return nil
	}
	served, listening, err := proxy.Ports(ctx)
	if err != nil {
		return err
	}
	if status.Addresses, err = cluster.Addresses(ctx, all); err != nil {
		return err
	}
	for i, port := range all {
		if port.Message == "" && (!listening || !slices.ContainsFunc(served, port.Equal)) {
			status.Ports[i].Message, err = "the proxy container does not serve it", errors.New("ports that should be open are not")
		}
	}
	return err
}
