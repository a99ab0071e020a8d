package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/cluster/image"
	"github.com/tsbup/tsbup/internal/cluster/kubeconfig"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

// dialGracePeriod is how long the port of an API server that kind has seen working may stay closed to us.
const dialGracePeriod = 10 * time.Second

// reachNodes does not wait for kind: the charts can go in while it installs the network and storage.
func (s *startState) reachNodes(ctx context.Context, r steps.Reporter) (err error) {
	if s.credentials, err = s.nodes.Kubeconfig(ctx); err != nil {
		return err
	}
	config, err := kubeconfig.Credentials(s.credentials)
	if err != nil {
		return err
	}
	if s.cluster, err = component.Connect(config, s.nodes.Booted()); err != nil {
		return err
	}
	s.nodeNames = s.nodes.Nodes()
	if s.publisher != nil {
		s.publisher.Client, s.publisher.Proxy = s.cluster.Client, s.proxy()
	}

	answers := s.cluster.Answers()
	err = s.cluster.Await(ctx, r, ready.Check{Run: func(ctx context.Context) error {
		err := answers.Run(ctx)
		if dial := (*net.OpError)(nil); errors.As(err, &dial) && dial.Op == "dial" && s.isNew && s.creation.Ended() {
			return ready.Stuck(failure.Hint(err, "the port is open on the engine's machine only; if tsbup runs in a container, give that --network host"), dialGracePeriod)
		}
		return err
	}})
	if err == nil {
		s.kubernetes, err = s.cluster.Version(ctx)
	}
	return err
}

func (s *startState) reachContext(ctx context.Context, r steps.Reporter) (err error) {
	if s.NodeImage != "" && s.NodeImage != s.env.DefaultNodeImage {
		r.Warning("--image has no effect: tsbup does not change the nodes of the cluster at context " + s.Context)
	}
	if s.IsEphemeral() {
		r.Warning("--ephemeral has no effect: tsbup does not change the etcd of the cluster at context " + s.Context)
	}
	if s.cluster, s.kubernetes, err = s.connect(ctx); err != nil {
		return err
	}
	var nodes corev1.NodeList
	if err := s.cluster.Client.List(ctx, &nodes); err != nil {
		return failure.Hint(err, "installing the components takes the rights of a cluster administrator")
	}
	var architectures []string
	for _, node := range nodes.Items {
		s.nodeNames = append(s.nodeNames, node.Name)
		if node.Status.NodeInfo.OperatingSystem == "linux" {
			architectures = append(architectures, node.Status.NodeInfo.Architecture)
		}
	}
	if len(architectures) == 0 {
		return fmt.Errorf("the cluster at context %s has no Linux node", s.Context)
	}
	s.image, err = image.New(ctx, slices.Compact(slices.Sorted(slices.Values(architectures)))...)
	return err
}

// compare settles what the cluster is to have, and refuses what it cannot become.
func (s *startState) compare(ctx context.Context, _ steps.Reporter) error {
	saved, err := s.cluster.Settings(ctx)
	if err != nil {
		return err
	}
	s.wanted = s.settings(saved)
	s.wanted.Image = s.image.Reference(repository(s.wanted))
	if saved != nil {
		if err := cmp.Or(saved.CheckUpgrade(s.wanted.Version), s.check(s.wanted)); err != nil {
			return err
		}
	}
	if s.own() {
		s.wanted.Ephemeral = s.nodes.Ephemeral()
	} else if err := s.checkGuest(ctx); err != nil {
		return err
	}
	if err := cmp.Or(s.cluster.CheckNames(ctx, s.wanted, saved), s.checkComponentPorts(ctx, s.wanted)); err != nil {
		return err
	}

	s.componentChanges = compareComponents(saved, s.wanted)
	if saved == nil {
		return nil // Whatever has our names is someone else's.
	}
	if s.unwanted, err = s.cluster.Unwanted(ctx, s.wanted); err != nil || s.Force {
		return err
	}
	// A removal that an earlier run began has been agreed to already.
	return s.cluster.CheckUnused(ctx, slices.DeleteFunc(slices.Clone(s.unwanted), func(c component.Component) bool { return !saved.Enabled(c.Name) }))
}

func (s *startState) save(ctx context.Context, _ steps.Reporter) error {
	return s.cluster.Save(ctx, s.wanted)
}

// checkGuest refuses a cluster that tsbup cannot move into.
func (s *startState) checkGuest(ctx context.Context) error {
	if name, made := strings.CutSuffix(s.wanted.ControlPlane, "-control-plane"); made {
		return failure.Hint(failure.Usagef("tsbup made the cluster at context %s", s.Context), "instead of --context, give: --name %s", name)
	}
	if err := s.cluster.CheckVacant(ctx, s.wanted); err != nil {
		return err
	}
	if s.wanted.Registry == "" {
		return failure.Hint(failure.Usagef("the cluster at context %s needs a registry to pull tsbup's image from", s.Context), "add --registry HOST/REPO")
	}
	return nil
}

func (s *startState) pushImage(ctx context.Context, _ steps.Reporter) error {
	return s.image.Push(ctx, s.wanted.Registry)
}

func (s *startState) remove(ctx context.Context, r steps.Reporter) error {
	for _, c := range s.unwanted {
		if c.HasPorts() && s.publisher != nil {
			if _, err := s.publisher.Set(ctx, c.PortOwner()); err != nil {
				return err
			}
		}
	}
	return s.cluster.Remove(ctx, s.unwanted, s.wanted, r)
}

func (s *startState) result() *Cluster {
	cluster := s.describe(Running)
	cluster.Ready, cluster.KubernetesVersion, cluster.Nodes, cluster.Config = true, s.kubernetes, s.nodeNames, s.cluster.Config
	cluster.Components = describeComponents(s.wanted, func(component.Component) error { return nil })
	cluster.Ports, cluster.Addresses = describePorts(s.ports), s.addresses
	cluster.Changes = s.allChanges()
	return cluster
}
