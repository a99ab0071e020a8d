package cluster

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

func (s *startState) awaitNetwork(ctx context.Context, r steps.Reporter) error {
	if s.isNew {
		if err := s.cluster.TuneDNS(ctx, s.nodes.ControlPlane(), r); err != nil {
			return err
		}
	}
	// A node that resumes has kept its CNI configuration, and lost its routes to the others.
	if s.isNew || s.resuming() && len(s.nodeNames) > 1 {
		if err := s.connectPods(ctx, r); ctx.Err() != nil {
			return err
		} else if err != nil {
			r.Warning("the pod network will take longer to come up: " + err.Error())
		}
	}
	if err := s.cluster.Await(ctx, r, s.cluster.Networked(s.nodeNames, s.nodes.Reaches)...); err != nil || s.wasRunning {
		return err
	}
	return s.nodes.FlushConntrack(ctx)
}

// connectPods sets up each node's pod network as soon as the node has its range, without waiting for kindnetd's first tick.
func (s *startState) connectPods(ctx context.Context, r steps.Reporter) error {
	kindnet, err := s.nodes.Kindnet(ctx)
	if kindnet == nil {
		return err
	}
	for connected := 0; connected < len(s.nodeNames); {
		podCIDRs, err := s.awaitPodCIDRs(ctx, r, connected+1)
		if err != nil {
			return err
		}
		if err := kindnet.Connect(ctx, podCIDRs); err != nil {
			return err
		}
		connected = len(podCIDRs)
	}
	// Pods reach nothing beyond the cluster until kindnetd has set up masquerading, which it does as it starts.
	return s.cluster.Await(ctx, r, s.cluster.Workloads.DaemonSet(metav1.NamespaceSystem, "kindnet"))
}

// awaitPodCIDRs returns the nodes' pod ranges, once at least so many nodes have theirs.
func (s *startState) awaitPodCIDRs(ctx context.Context, r steps.Reporter, atLeast int) (map[string][]netip.Prefix, error) {
	var podCIDRs atomic.Pointer[map[string][]netip.Prefix] // An attempt that timed out may still be running.
	err := s.cluster.Await(ctx, r, ready.Check{Watch: []client.ObjectList{&corev1.NodeList{}}, Run: func(ctx context.Context) error {
		var nodes corev1.NodeList
		if err := s.cluster.Client.List(ctx, &nodes); err != nil {
			return err
		}
		found := map[string][]netip.Prefix{}
		for _, node := range nodes.Items {
			for _, text := range node.Spec.PodCIDRs {
				if cidr, err := netip.ParsePrefix(text); err == nil && slices.Contains(s.nodeNames, node.Name) {
					found[node.Name] = append(found[node.Name], cidr)
				}
			}
		}
		if len(found) < atLeast {
			return errors.New("a node has yet to join and get its pod range")
		}
		podCIDRs.Store(&found)
		return nil
	}})
	if err != nil {
		return nil, err
	}
	return *podCIDRs.Load(), nil
}
