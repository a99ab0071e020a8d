//go:build integration

package compose

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/testing/testenv"
)

var cluster *testenv.Env

func TestMain(m *testing.M) {
	testenv.Main(m, func(_ context.Context, env *testenv.Env) error {
		cluster = env
		return nil
	})
}

// corpus holds public Compose files, which are not ours to ship.
const corpus = "../../../../shared/corpus/compose"

func TestTheServerAcceptsEveryCorpusServiceThatNeedsNothingOfTheHost(t *testing.T) {
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("no corpus beside the checkout:", err)
	}
	paths, _ := filepath.Glob(corpus + "/*/compose.y*ml")
	var refused []string
	accepted := 0
	for _, path := range paths {
		project, err := Load(t.Context(), Source{Files: []string{path}})
		if err != nil {
			t.Error(err)
			continue
		}
		for name, service := range translateAll(t, project, Options{}) {
			if len(service.Problems) > 0 {
				refused = append(refused, filepath.Base(filepath.Dir(path))+"/"+name)
			} else if dryRun(t, service) {
				accepted++
			}
		}
	}
	expect(t, "files, and services that the server accepts", []int{len(paths), accepted}, []int{39, 78})
	expect(t, "refused", slices.Sorted(slices.Values(refused)), []string{"plex/plex", "portainer/portainer", "traefik-golang/frontend"})
}

func TestTheServerAcceptsEveryKeyThatIsTranslated(t *testing.T) {
	text, err := os.ReadFile("testdata/every-key.yaml")
	must(t, err)
	for _, service := range translateText(t, string(text), nil) {
		expect(t, service.Source, texts(service.Problems), nil)
		dryRun(t, service)
	}
}

func dryRun(t *testing.T, service translated) bool {
	c, ok := client.NewDryRunClient(client.WithFieldValidation(cluster.Client, "Strict")), true
	for _, object := range service.objects {
		object.SetNamespace("default")
		if err := c.Create(t.Context(), object); err != nil {
			t.Errorf("service %s: %v", service.Source, err)
			ok = false
		}
	}
	return ok
}
