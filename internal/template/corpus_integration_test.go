//go:build integration

package template

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template/kinds"
	"github.com/tsbup/tsbup/internal/testing/testcap"
	"github.com/tsbup/tsbup/internal/testing/testenv"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// Cluster is shared with the tests of package template_test.
var Cluster *testenv.Env

func TestMain(m *testing.M) {
	if testcap.InChild() {
		m.Run()
		return
	}
	testenv.Main(m, func(ctx context.Context, env *testenv.Env) error {
		Cluster = env
		return env.Install(ctx, "template-service-broker")
	})
}

// corpus holds public templates and image streams, which are not ours to ship.
const corpus = "../../../shared/corpus"

// runnableFiles is how many of the corpus's files translate.
const runnableFiles = 49

func TestTheServerAcceptsEveryCorpusTemplateThatTranslates(t *testing.T) {
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("no corpus beside the checkout:", err)
	}
	var bundle Bundle
	paths, _ := filepath.Glob(corpus + "/*/*--*")
	for _, path := range paths {
		file, err := yamlfile.Open(path, nil)
		if err == nil {
			err = bundle.Read(file)
		}
		if err != nil {
			t.Error(err)
		}
	}

	namespace, accepted := Cluster.Namespace(t), map[string]bool{}
	for _, template := range bundle.Templates {
		file := filepath.Base(bundle.File(template))
		options := Options{Namespace: namespace, Streams: bundle.Streams, Parameters: map[string]string{}}
		verdict := Check(template, options)
		for _, name := range verdict.Required {
			options.Parameters[name] = "some" // Both a name and base64.
		}
		if _, err := Process(template, options); err != nil {
			t.Errorf("%s: %v", file, err)
		}
		result, err := Render(template, options)
		if runnable := err == nil && !slices.ContainsFunc(result.Objects, clusterScoped); runnable != verdict.Runnable {
			t.Errorf("%s: check says %v, rendering says %v", file, verdict.Runnable, err)
		}
		if err != nil {
			continue
		}
		if err := dryRun(t, namespace, result.Objects); err != nil {
			t.Errorf("%s: %v", file, err)
			continue
		}
		accepted[file] = true
	}
	t.Logf("%d templates processed; the server accepts those of %d files", len(bundle.Templates), len(accepted))
	if len(accepted) < runnableFiles {
		t.Errorf("want at least %d files", runnableFiles)
	}
}

func TestTheServerAcceptsTheStartersAndTheExpectedTranslations(t *testing.T) {
	templates := map[string]*templatev1.Template{}
	for _, starter := range starters(t) {
		templates[starter.Name] = starter
	}
	for path, archive := range translations(t) {
		if !strings.Contains(path, "problems") {
			templates[path] = parse(t, string(archive.Files[0].Data))
		}
	}
	namespace := Cluster.Namespace(t)
	for name, template := range templates {
		if err := dryRun(t, namespace, must(t, Render, template, Options{Namespace: namespace}).Objects); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheServerAgreesOnWhichKindsAreClusterScoped(t *testing.T) {
	lists, err := discovery.NewDiscoveryClientForConfigOrDie(Cluster.Config).ServerPreferredResources()
	if len(lists) == 0 {
		t.Fatal(err)
	}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			kind := schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind).GroupKind()
			stored := slices.Contains(resource.Verbs, "watch")
			if stored && scheme.Scheme.IsGroupRegistered(kind.Group) && kinds.ClusterScoped(kind) == resource.Namespaced {
				t.Errorf("%s is namespaced: %t", kind, resource.Namespaced)
			}
		}
	}
}

func clusterScoped(object *unstructured.Unstructured) bool {
	namespaced, err := Cluster.Client.IsObjectNamespaced(object)
	return err == nil && !namespaced
}

// dryRun offers each object to the server both ways that it may be sent, under strict validation.
func dryRun(t *testing.T, namespace string, objects []*unstructured.Unstructured) error {
	c := client.NewDryRunClient(client.WithFieldValidation(Cluster.Client, "Strict"))
	var errs []error
	for _, object := range objects {
		object.SetNamespace(namespace)
		errs = append(errs,
			c.Create(t.Context(), object.DeepCopy()),
			c.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test")))
	}
	return errors.Join(errs...)
}
