package config

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestChartsKeepTheirOrderAndOnlyPathsAreResolved(t *testing.T) {
	env, err := resolveWithLocal(t, `
charts:
  z: ./chart
  archive: dist/app.tgz
  alias: stable/redis
  oci: {chart: "oci://registry.invalid/app", version: 1.10}
  named: {chart: app, repo: "https://charts.invalid", values: dev.yaml, set: {image: {tag: dev}, hosts: "a,b"}}
`, "charts: {z: {set: [a=1]}, named: {set: {image.tag: mine}}}")
	if err != nil {
		t.Fatal(err)
	}
	var got []Chart
	for _, name := range env.ChartNames() {
		got = append(got, env.Charts[name])
	}
	dir := filepath.Dir(env.Path)
	want := []Chart{
		{Chart: filepath.Join(dir, "chart"), Set: Pairs{"a=1"}},
		{Chart: filepath.Join(dir, "dist", "app.tgz"), position: 1},
		{Chart: "stable/redis", position: 2},
		{Chart: "oci://registry.invalid/app", Version: "1.10", position: 3},
		{
			Chart: "app", Repo: "https://charts.invalid", Values: []string{filepath.Join(dir, "dev.yaml")},
			Set: Pairs{"image.tag=dev", `hosts=a\,b`, "image.tag=mine"}, position: 4,
		},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(Chart{})); diff != "" {
		t.Error(diff)
	}
}
