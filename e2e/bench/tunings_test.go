//go:build e2e

package bench

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/e2e/harness"
)

// ablation is a cluster that differs in one tuning, measured by what that tuning is there for.
type ablation struct {
	flags   []string
	measure func(b *testing.B, c harness.Cluster, startSeconds float64) float64
	into    *series
	row     comparison
}

func ablations(b *testing.B) []ablation {
	if !wanted("start") || !wanted("idle") {
		b.Fatal("tunings are compared with the parts start and idle")
	}
	starting := func(_ *testing.B, _ harness.Cluster, startSeconds float64) float64 { return startSeconds }
	resuming := func(b *testing.B, c harness.Cluster, _ float64) float64 { return resume(b, c) }
	idling := func(b *testing.B, c harness.Cluster, _ float64) float64 { return idleMillicores(b, c) }
	// The patch of a kind file wins over ours.
	without := func(tuning string, tuned *series, measure func(*testing.B, harness.Cluster, float64) float64) ablation {
		flags := []string{"--kind-config", harness.Path("e2e", "bench", "testdata", "without", tuning+".yaml")}
		untuned := &series{name: "without " + tuning, unit: tuned.unit}
		return ablation{flags, measure, untuned, comparison{ours: tuned, peer: untuned}}
	}
	ephemeral := &series{name: "`start --ephemeral`", unit: "s"}
	resumed := &series{name: "`start` after `stop`, new cluster", unit: "s"}
	return []ablation{
		without("controller-rate", start, starting),
		without("ecdsa-keys", start, starting),
		without("no-kubelet-restart", start, starting),
		{measure: resuming, into: resumed, row: comparison{ours: resumed, peer: kind}},
		without("no-leader-election", resumed, resuming),
		without("etcd-progress", ourCPU, idling),
		{[]string{"--ephemeral"}, starting, ephemeral, comparison{ours: ephemeral, peer: start}},
	}
}

func (a ablation) run(b *testing.B, c harness.Cluster) {
	started := coldSeconds(func() { c.Tsbup(b, append([]string{"start"}, a.flags...)...) })
	a.into.add(a.measure(b, c, started))
	c.Tsbup(b, "delete", "--yes")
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
