package lookup

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

func TestTagsAndDeclaredLabelsBecomeLabelsWhereTheyCan(t *testing.T) {
	class := v1beta1.NewClass("team", "db")
	class.EntrySpec().ExternalName = "default"
	class.ClassSpec().Tags = []string{"PostgreSQL", "Key Value", "数据库", ""}
	class.EntrySpec().ExternalMetadata = &runtime.RawExtension{Raw: []byte(`{"labels": {
"tier": "gold", "version": 17, "ha": true, "bad key": "x", "long": "not a label", "nested": {}, "unset": null,
"servicecatalog.k8s.io/spec.externalID": "forged"}}`)}
	want := labels.Set{
		"servicecatalog.k8s.io/spec.externalName": "f0e8b3c2dda2512b55e4dc5d4859b1877e98109c7c4e755ccd2a5763",
		"tags.servicecatalog.k8s.io/postgresql":   "true",
		"tags.servicecatalog.k8s.io/key-value":    "true",
		"tier":                                    "gold", "version": "17", "ha": "true",
	}
	if diff := cmp.Diff(want, Labels(class)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnInstanceIsLabelledWithItsClassAndPlanOnly(t *testing.T) {
	instance := &v1beta1.ServiceInstance{}
	instance.Spec.ExternalID = "id"
	SetRefs(instance, v1beta1.NewClass("team", "db"), v1beta1.NewPlan("team", "small"))
	want := labels.Set{
		"servicecatalog.k8s.io/spec.serviceClassRef.name": Hash("db"),
		"servicecatalog.k8s.io/spec.servicePlanRef.name":  Hash("small"),
	}
	if diff := cmp.Diff(want, Labels(instance)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
