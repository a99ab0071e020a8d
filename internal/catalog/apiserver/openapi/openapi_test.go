package openapi_test

import (
	"encoding/json"
	"math/rand"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/apitesting/fuzzer"
	"k8s.io/apimachinery/pkg/api/equality"
	metafuzzer "k8s.io/apimachinery/pkg/apis/meta/fuzzer"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/managedfields"
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	"k8s.io/apiserver/pkg/server"
	"k8s.io/kube-openapi/pkg/builder3"
	"k8s.io/kube-openapi/pkg/util"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/randfill"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/openapi"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/registry"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/validation"
)

// The field manager reads objects by reflection, against the generated schema. This
// fails if that is out of date, or if structs are embedded more deeply than it can follow.
func TestEveryFieldSurvivesJSONAndTheFieldManager(t *testing.T) {
	scheme := registry.NewPublicScheme()
	config := server.DefaultOpenAPIV3Config(openapi.GetOpenAPIDefinitions, openapinamer.NewDefinitionNamer(scheme))
	filler := fuzzer.FuzzerFor(metafuzzer.Funcs, rand.NewSource(1), serializer.NewCodecFactory(scheme)).NilChance(0).NumElements(1, 1).Funcs(
		func(raw *runtime.RawExtension, _ randfill.Continue) { raw.Raw = []byte(`{"a":{"b":[1,"c"]}}`) },
	)
	for gvk := range scheme.AllKnownTypes() {
		made, _ := scheme.New(gvk)
		obj, ok := made.(client.Object)
		if !ok || gvk.Group != v1beta1.GroupName {
			continue
		}
		t.Run(gvk.Kind, func(t *testing.T) {
			decoded := obj.DeepCopyObject()
			filler.Fill(obj)
			obj.SetManagedFields(nil)
			obj.GetObjectKind().SetGroupVersionKind(gvk)
			text := must(json.Marshal(obj))(t)
			if err := json.Unmarshal(text, decoded); err != nil {
				t.Fatal(err)
			}
			if !equality.Semantic.DeepEqual(obj.DeepCopyObject(), decoded) {
				t.Errorf("after JSON (-want +got):\n%s", cmp.Diff(obj, decoded))
			}

			schemas := must(builder3.BuildOpenAPIDefinitionsForResources(config, util.GetCanonicalTypeName(obj)))(t)
			converter := must(managedfields.NewTypeConverter(schemas, false))(t)
			managed := must(converter.TypedToObject(must(converter.ObjectToTyped(obj))(t)))(t)
			if !validation.Same(managed, obj) {
				t.Errorf("the field manager sees\n%s\nin\n%s", must(json.Marshal(managed))(t), text)
			}
		})
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
