//go:build integration

package template_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	tsbupv1alpha1 "github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/library"
)

const (
	app = `
kind: Template
metadata: {name: app, namespace: openshift, uid: exported}
objects:
- {kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: "docker-registry.default.svc/p/app:1"}]}}
- {apiVersion: x.io/v1, kind: X, metadata: {name: x}, spec: {ratio: 1.50, html: "<a>", none: null}}`
	appStream = `{kind: ImageStream, metadata: {name: app}, spec: {tags: [{name: 1, from: {kind: DockerImage, name: "example.com/app:1"}}]}}`
)

func large(size int) string {
	return `{"kind": "Template", "metadata": {"name": "large"}, "message": "` + strings.Repeat("x", size) + `"}`
}

// The library's tests share this package's cluster rather than start another.
func TestTheLibraryKeepsTemplatesAndStreams(t *testing.T) {
	ctx, c, namespace := t.Context(), template.Cluster.Client, template.Cluster.Namespace(t)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	add := func(text string, options library.AddOptions) ([]library.Added, error) {
		bundle, err := library.Load(ctx, []string{"-"}, strings.NewReader(text))
		check(err)
		return library.Add(ctx, c, bundle, options)
	}
	wantList := func(want string) {
		t.Helper()
		entries, err := library.List(ctx, c, "")
		check(err)
		var got []string
		for _, entry := range entries {
			got = append(got, entry.Name+"="+strings.Join(entry.Images, ","))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("the library has %q, want %q", got, want)
		}
	}
	wantError := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	_, err := add(app, library.AddOptions{})
	wantError(err, "no template broker")
	check(c.Create(ctx, &tsbupv1alpha1.TemplateBroker{
		ObjectMeta: metav1.ObjectMeta{Name: tsbupv1alpha1.TemplateBrokerName},
		Spec:       tsbupv1alpha1.TemplateBrokerSpec{TemplateNamespaces: []string{namespace}},
	}))
	_, err = add(app, library.AddOptions{Namespace: "default"})
	wantError(err, "default is not a template namespace")

	for _, size := range []int{2 << 20, 7 << 19} { // For the first etcd has a message, and for the second the API server.
		_, err = add(large(size), library.AddOptions{})
		wantError(err, "limit of 1.5 MiB")
	}
	_, err = add(large(template.MaxStoredSize-500), library.AddOptions{})
	check(err)
	check(library.Remove(ctx, c, "", "large"))

	added, err := add("{kind: Template, metadata: {name: Bad_Name}}\n---"+app, library.AddOptions{})
	if wantError(err, "add template Bad_Name"); len(added) != 1 || !added[0].Changed || added[0].Runnable {
		t.Errorf("beside a bad template, added %+v", added)
	}
	added, err = add(app, library.AddOptions{})
	if check(err); added[0].Changed {
		t.Error("the same template was written again")
	}

	_, err = add(appStream, library.AddOptions{})
	check(err)
	wantList("app=example.com/app:1")
	check(library.RemoveStreams(ctx, c, "", "app"))
	wantList("app=")
	_, err = add(app, library.AddOptions{ImageMap: map[string]string{"app:1": "mine:dev"}})
	check(err)

	applied := &unstructured.Unstructured{}
	check(yaml.Unmarshal([]byte(`{apiVersion: template.openshift.io/v1, kind: Template, metadata: {name: numbers},
		parameters: [{name: A, value: 1}, {name: B, value: true}],
		objects: [{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: "${B}:${A}"}]}}]}`), applied))
	applied.SetNamespace(namespace)
	check(c.Create(ctx, applied))
	wantList("app=mine:dev numbers=true:1")

	wantError(library.Remove(ctx, c, "", "app", "numbrs"), `no template "numbrs"`)
	check(library.Remove(ctx, c, "", "numbers"))
	check(failure.IgnoreNotFound(library.Remove(ctx, c, "", "numbers")))
	wantList("app=mine:dev")
}
