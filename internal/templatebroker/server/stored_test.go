//go:build integration

package server

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

func TestStoredObjectsStillLoadWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/stored.yaml")
	must(t, err)
	for document := range strings.SplitSeq(string(data), "\n---\n") {
		stored := &unstructured.Unstructured{}
		must(t, yaml.Unmarshal([]byte(document), stored))
		must(t, env.Client.Create(t.Context(), stored.DeepCopy(), client.DryRunAll, client.FieldValidation("Strict")))

		typed, err := env.Client.Scheme().New(stored.GroupVersionKind())
		must(t, err)
		must(t, yaml.Unmarshal([]byte(document), typed))
		loaded, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		must(t, err)
		equal(t, cmp.Diff(stored.Object, loaded), "")
	}
}
