//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/tsbup/tsbup/bootstrap"
	"github.com/tsbup/tsbup/e2e/harness"
)

// shop is a checkout of testdata/shop: an API with a probe, a worker with none, and a
// migration, on PostgreSQL and Redis. Its exported fields fill the templates of its files.
type shop struct {
	harness.Cluster
	Image, Lifespan                             string
	Servers                                     []string
	Memory, Password, Colour, Migration, Period int

	builds, orders int
}

func openShop(t *testing.T) *shop {
	c := harness.Shared(t)
	s := &shop{Cluster: c, Image: "shop:" + c.Namespace, Servers: []string{"api", "worker"}, Memory: 400, Period: 1}
	source := harness.Path("e2e", "testdata", "shop")
	c.Run(t, "env", "CGO_ENABLED=0", "go", "-C", source, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", filepath.Join(c.Dir, "shop"))
	c.Run(t, "cp", filepath.Join(source, "Dockerfile"), c.Dir)
	s.rebuild(t)
	t.Cleanup(func() { c.Run(t, "docker", "image", "rm", s.Image) })
	s.start(t)
	s.expectAnswers(t)
	return s
}

func (s *shop) rebuild(t *testing.T) {
	s.builds++
	s.build(t, fmt.Sprint("build", s.builds))
}

func (s *shop) build(t *testing.T, name string) {
	check(t, os.WriteFile(filepath.Join(s.Dir, "build"), []byte(name), 0o600))
	s.Run(t, "docker", "build", "--quiet", "--tag", s.Image, ".")
}

func (s *shop) save(t *testing.T) {
	for _, name := range []string{"tsbup.yaml", "app.yaml"} {
		file, err := template.ParseFiles(harness.Path("e2e", "testdata", "shop", name+".tmpl"))
		check(t, err)
		var text bytes.Buffer
		check(t, file.Execute(&text, s))
		check(t, os.WriteFile(filepath.Join(s.Dir, name), text.Bytes(), 0o600))
	}
}

// start saves the files, and returns the changes as "ACTION KIND NAME", sorted.
func (s *shop) start(t *testing.T, flags ...string) []string {
	t.Helper()
	s.save(t)
	var result bootstrap.Cluster
	check(t, json.Unmarshal([]byte(s.Tsbup(t, append([]string{"start", "-o", "json"}, flags...)...)), &result))
	var changes []string
	for _, change := range result.Changes {
		changes = append(changes, strings.Join([]string{change.Action, change.Kind, change.Name}, " "))
	}
	slices.Sort(changes)
	return changes
}

// startFails returns what a start that has to fail says.
func (s *shop) startFails(t *testing.T) string {
	t.Helper()
	s.save(t)
	result := s.Try("tsbup", "start")
	if result.Status != 1 {
		t.Fatalf("want a failure:\n%s", result)
	}
	return result.Stderr
}

func (s *shop) ask(t *testing.T, server, path string) string {
	t.Helper()
	return s.Kubectl(t, "get", "--raw", fmt.Sprintf("/api/v1/namespaces/%s/services/%s:8080/proxy/%s", s.Namespace, server, path))
}

// expectAnswers asks once: a start that has ended leaves nothing to wait for.
func (s *shop) expectAnswers(t *testing.T) {
	t.Helper()
	var orders []int
	for id := range s.orders {
		orders = append(orders, id+1)
	}
	for _, server := range s.Servers {
		expect(t, s.ask(t, server, "orders"), fmt.Sprintf("build%d colour%d %v", s.builds, s.Colour, orders))
	}
}

// each returns a change for every server.
func (s *shop) each(action string) []string {
	var changes []string
	for _, server := range s.Servers {
		changes = append(changes, action+" Deployment "+server)
	}
	return changes
}
