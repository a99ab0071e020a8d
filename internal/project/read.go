package project

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/yamlfile"
	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// manifest is an object and the place where it was written.
type manifest struct {
	*unstructured.Unstructured
	source *yamlfile.Node
}

// readManifests returns the objects of the sources, with first those that others need.
// Namespace is that of the objects that name none.
func readManifests(ctx context.Context, sources []string, namespace string) ([]manifest, error) {
	var manifests []manifest
	for _, source := range sources {
		found, err := readSource(ctx, source, namespace)
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, found...)
	}
	rank := func(m manifest) int {
		return slices.Index([]string{"Secret", "ConfigMap", "ServiceAccount", "CustomResourceDefinition", "Namespace"}, m.GetKind())
	}
	slices.SortStableFunc(manifests, func(a, b manifest) int { return rank(b) - rank(a) })
	return manifests, nil
}

// readSource refuses copies of an object that differ: only the names of their files would say which one counts.
func readSource(ctx context.Context, source, namespace string) ([]manifest, error) {
	files, err := filesAt(ctx, source)
	if err != nil {
		return nil, failure.Usagef("read manifests: %w", err)
	}
	type copyOf struct {
		object *unstructured.Unstructured
		file   string
	}
	var manifests []manifest
	seen := map[ref]copyOf{}
	for _, file := range files {
		documents, err := file.Documents()
		if err != nil {
			return nil, err
		}
		found, err := appendObjects(nil, documents)
		if err != nil {
			return nil, err
		}
		for _, m := range found {
			placed := m.DeepCopy()
			placed.SetNamespace(cmp.Or(m.GetNamespace(), namespace))
			switch first, repeated := seen[refOf(placed)]; {
			case !repeated:
				seen[refOf(placed)], manifests = copyOf{placed, file.Name}, append(manifests, m)
			case !reflect.DeepEqual(first.object, placed):
				return nil, failure.Hint(m.source.Errorf("%s is also in %s, and the two differ", refOf(placed), first.file),
					"under manifests, list only the file or the overlay that you mean")
			}
		}
	}
	return manifests, nil
}

func appendObjects(manifests []manifest, documents []*yamlfile.Node) ([]manifest, error) {
	for _, document := range documents {
		apiVersion, kind := document.Get("apiVersion").Text, document.Get("kind").Text
		if items := document.Get("items"); strings.HasSuffix(kind, "List") && items.Kind == yamlfile.List {
			var err error
			if manifests, err = appendObjects(manifests, items.Items); err != nil {
				return nil, err
			}
			continue
		}
		if apiVersion == "" || kind == "" || document.Get("metadata", "name").Text == "" {
			return nil, document.Errorf("not a Kubernetes object: it needs an apiVersion, a kind and a metadata.name")
		}

		// The Go type, where there is one, tells that a label's 1.10 or yes is text.
		typed, _ := kube.Scheme().New(schema.FromAPIVersionAndKind(apiVersion, kind))
		object := &unstructured.Unstructured{}
		data, err := json.Marshal(document.Value(shape.Of(typed)))
		if err == nil {
			err = object.UnmarshalJSON(data)
		}
		if err != nil {
			return nil, document.Errorf("%w", err)
		}
		normalize(object)
		manifests = append(manifests, manifest{object, document})
	}
	return manifests, nil
}

// normalize makes an object one that can be applied to any cluster, any number of times.
func normalize(object *unstructured.Unstructured) {
	// What "kubectl get -o yaml" adds would tie the object to another cluster.
	for _, field := range []string{"resourceVersion", "uid", "managedFields", "creationTimestamp"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	// The server moves stringData to data, and would never remove a key from there.
	if texts, ok, _ := unstructured.NestedStringMap(object.Object, "stringData"); ok && refOf(object).is("Secret") {
		for key, text := range texts {
			setText(object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key)
		}
		delete(object.Object, "stringData")
	}
}
