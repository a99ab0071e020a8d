package project

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tsbup/tsbup/internal/kube/helm"
)

func TestAChartsWorkloadIsRepairedOnlyIfItIsDown(t *testing.T) {
	workload := func(replicas int64) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "apps/v1", "kind": "Deployment",
			"metadata": map[string]any{"namespace": "dev", "name": "api"}, "spec": map[string]any{"replicas": replicas},
		}}
	}
	for _, c := range []struct {
		wanted, live int64
		pods         podSummary
		want         []string
	}{
		{wanted: 1, live: 3},
		{wanted: 0, live: 0},
		{wanted: 1, live: 0, want: []string{"repaired chart shop: Deployment api was scaled to 0"}},
		{wanted: 1, live: 1, pods: podSummary{crashLoop: true}, want: []string{"repaired chart shop: Deployment api kept crashing"}},
	} {
		content, release, r := helm.Content{Files: "same"}, chartRef("dev", "shop"), refOf(workload(0))
		p := &planner{
			want: &wanted{namespace: "dev", charts: []chart{{release, &helm.Package{Content: content}}}},
			have: &observed{charts: map[ref]liveChart{release: {
				&helm.Status{Content: content, Ours: true, Objects: []*unstructured.Unstructured{workload(c.wanted)}},
				map[ref]*unstructured.Unstructured{r: workload(c.live)}, map[ref]podSummary{r: c.pods},
			}}},
		}
		p.planCharts()
		if diff := cmp.Diff(c.want, lines(p.chartChanges(false))); diff != "" {
			t.Errorf("%+v: %s", c, diff)
		}
	}
}
