package compose

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tsbup/tsbup/internal/template"
)

// enter makes the current folder one called shop, with text as its compose.yaml, and the files that follow it as in a txtar.
func enter(t *testing.T, text string) {
	t.Helper()
	archive := txtar.Parse([]byte("-- compose.yaml --\n" + strings.TrimPrefix(text, "\n")))
	dir := filepath.Join(t.TempDir(), "shop")
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, source Source) *Project {
	t.Helper()
	source.Files = append(source.Files, "compose.yaml")
	project, err := Load(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return project
}

// translated is a service with its objects as the broker would make them.
type translated struct {
	Service

	objects []*unstructured.Unstructured
	kind    string
	pod     corev1.PodTemplateSpec
	main    corev1.Container
}

func translateAll(t *testing.T, project *Project, options Options) map[string]translated {
	t.Helper()
	options.Namespace, options.InitImage = "dev", "tsbup:test"
	options.Files = project.Pack(options)
	all := map[string]translated{}
	for _, service := range project.Translate(options) {
		result := translated{Service: service}
		if len(service.Problems) == 0 {
			var err error
			if result.objects, err = service.Render(); err != nil {
				t.Fatal(err)
			}
			workload := result.objects[len(result.objects)-1]
			pod, _, _ := unstructured.NestedMap(workload.Object, "spec", "template")
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(pod, &result.pod); err != nil {
				t.Fatal(err)
			}
			result.kind, result.main = workload.GetKind(), result.pod.Spec.Containers[0]
		}
		all[service.Source] = result
	}
	return all
}

func translateText(t *testing.T, text string, images map[string]Image) map[string]translated {
	t.Helper()
	enter(t, text)
	return translateAll(t, load(t, Source{}), Options{Images: images})
}

func (s translated) names(kind string) []string {
	var names []string
	for _, object := range s.objects {
		if object.GetKind() == kind {
			names = append(names, object.GetName())
		}
	}
	return names
}

// secret returns the data of one of the service's Secrets.
func (s translated) secret(name string) map[string]string {
	i := slices.IndexFunc(s.objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "Secret" && o.GetName() == name })
	data, _, _ := unstructured.NestedStringMap(s.objects[i].Object, "stringData")
	return data
}

func (s translated) digest() string { return template.Digest(s.Template) }

func texts(notes ...[]Note) []string {
	var all []string
	for _, note := range slices.Concat(notes...) {
		all = append(all, note.Subject())
	}
	return all
}
