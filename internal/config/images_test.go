package config

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tsbup/tsbup/internal/failure"
)

func TestAnImageIsANameABuildOrACommand(t *testing.T) {
	env := mustLoad(t, `
images:
  - plain:1
  - {name: "shop:dev", build: .}
  - {name: worker, build: {context: worker, dockerfile: ci/Dockerfile, args: {GO: 1.20}}}
  - {name: tool, build: {target: tool}}
  - {name: docs, build: "https://git.invalid/docs.git#main"}
  - {name: api, command: make image}
`)
	dir := filepath.Dir(env.Path)
	want := []Image{
		{Name: "plain:1"},
		{Name: "shop:dev", Build: &Build{Context: dir}},
		{Name: "worker", Build: &Build{Context: filepath.Join(dir, "worker"), Dockerfile: "ci/Dockerfile", Args: map[string]string{"GO": "1.20"}}},
		{Name: "tool", Build: &Build{Context: dir, Target: "tool"}},
		{Name: "docs", Build: &Build{Context: "https://git.invalid/docs.git#main"}},
		{Name: "api", Command: "make image"},
	}
	if diff := cmp.Diff(want, env.Images); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(want[5:], mustLoad(t, "images: {name: api, command: make image}").Images); diff != "" {
		t.Error(diff)
	}
}

func TestABadImageOrChartIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"images: [{build: .}]":                                         "needs a name",
		"images: [~]":                                                  "empty item",
		"images: [{name: a, biuld: .}]":                                "unknown key",
		"images: [{name: Shop, build: .}]":                             "not the name of an image",
		"images: [{name: a, build: ., command: make}]":                 "both a build and a command",
		"images: [{name: a, build: .}, {name: 'a:latest', build: ..}]": "built twice",
		"charts: {a: }":                                                "needs the key chart",
		"charts: {A: ./a}":                                             "cannot name a release",
		"charts: {" + strings.Repeat("a", 54) + ": ./a}":               "up to 53",
		"charts: {a: {chart: a, repo: stable}}":                        "must be a URL",
		"charts: {a: {chart: ./a, repo: 'https://charts.invalid'}}":    "must be a name",
		"charts: {a: {chart: ./a, namespace: A}}":                      "cannot name a namespace",
	} {
		_, err := Load(writeProject(t, "name: shop\n"+text))
		if failure.Status(err) != failure.StatusUsage || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), FileName+":2") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
