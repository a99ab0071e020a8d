//go:build e2e

package bench

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/e2e/harness"
)

// ablation compares new clusters that differ in one tuning each, by what those tunings are there for.
type ablation struct {
	part     string
	measure  func(b *testing.B, c harness.Cluster, flags []string) float64
	variants []variant // The first is tsbup as it is.
}

type variant struct {
	flags []string
	*series
}

func ablations() []ablation {
	// The patch of a kind file wins over ours.
	without := func(tuning, unit string) variant {
		file := harness.Path("e2e", "bench", "testdata", "without", tuning+".yaml")
		return variant{[]string{"--kind-config", file}, &series{name: "without " + tuning, unit: unit}}
	}
	return slices.DeleteFunc([]ablation{
		{"tunings/start", startWithFlags, []variant{
			{series: &series{name: "`start`", unit: "s"}},
			without("controller-rate", "s"),
			without("ecdsa-keys", "s"),
			{[]string{"--ephemeral"}, &series{name: "with --ephemeral", unit: "s"}},
		}},
		{"tunings/resume", func(b *testing.B, c harness.Cluster, flags []string) float64 {
			startWithFlags(b, c, flags)
			return resume(b, c)
		}, []variant{
			{series: &series{name: "`start` after `stop`", unit: "s"}},
			without("no-leader-election", "s"),
			without("etcd-election", "s"),
		}},
		{"tunings/idle", func(b *testing.B, c harness.Cluster, flags []string) float64 {
			startWithFlags(b, c, flags)
			return idleMillicoresOf(b, c, "etcd", "kube-apiserver")
		}, []variant{
			{series: &series{name: "idle CPU of etcd and kube-apiserver", unit: "mCPU"}},
			without("etcd-progress", "mCPU"),
		}},
		{"tunings/instances", func(b *testing.B, c harness.Cluster, flags []string) float64 {
			startWithFlags(b, c, flags)
			before := cpuSecondsOf(b, c, "etcd")
			provisionMany(b, c, 200)
			return cpuSecondsOf(b, c, "etcd") - before
		}, []variant{
			{series: &series{name: "etcd's CPU time for 200 instances", unit: "s"}},
			without("etcd-grpc", "s"),
		}},
	}, func(a ablation) bool { return !wanted("tunings") && !wanted(a.part) })
}

func startWithFlags(b *testing.B, c harness.Cluster, flags []string) float64 {
	return coldSeconds(func() { c.Tsbup(b, append([]string{"start"}, flags...)...) })
}

// run lets the variants take turns at going first.
func (a ablation) run(b *testing.B, c harness.Cluster, round int) {
	for i := range a.variants {
		v := a.variants[(round+i)%len(a.variants)]
		v.add(a.measure(b, c, v.flags))
		c.Tsbup(b, "delete", "--yes")
	}
}

func (a ablation) comparisons() []comparison {
	var rows []comparison
	for _, v := range a.variants[1:] {
		rows = append(rows, comparison{ours: a.variants[0].series, peer: v.series})
	}
	return rows
}

// dnsDelay is how long the last DNS pod ran before it counted as ready. Kubernetes records whole seconds.
func dnsDelay(b *testing.B, c harness.Cluster) float64 {
	var pods corev1.PodList
	must(b, c.Client(b).List(b.Context(), &pods, client.InNamespace("kube-system"), client.MatchingLabels{"k8s-app": "kube-dns"}))
	var delays []float64
	for _, pod := range pods.Items {
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
				delays = append(delays, condition.LastTransitionTime.Sub(pod.Status.ContainerStatuses[0].State.Running.StartedAt.Time).Seconds())
			}
		}
	}
	if len(delays) == 0 || len(delays) < len(pods.Items) {
		b.Fatalf("%d of %d DNS pods are ready", len(delays), len(pods.Items))
	}
	return slices.Max(delays)
}
