package services

import (
	"context"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// Manifest is a List of the objects that an order comes to, with only what a person would write.
type Manifest struct {
	metav1.TypeMeta
	Items []manifestObject `json:"items"`
}

type manifestObject struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     manifestSpec      `json:"spec"`
}

// manifestSpec has the fields of instances and bindings that an order sets.
// The API's own types spell out empty fields, as upstream's clients expect.
type manifestSpec struct {
	v1beta1.PlanReference
	InstanceRef    v1beta1.LocalObjectReference   `json:"instanceRef,omitzero"`
	Parameters     *runtime.RawExtension          `json:"parameters,omitempty"`
	ParametersFrom []v1beta1.ParametersFromSource `json:"parametersFrom,omitempty"`
	ExternalID     string                         `json:"externalID,omitempty"`
}

// Manifest checks an order against the catalog, and returns what [Client.Provision]
// would create. Unless the client shows secrets, those among the parameters are [Hidden].
func (c *Client) Manifest(ctx context.Context, order Order) (Manifest, error) {
	instance, o, err := c.draft(ctx, order, nil)
	if err != nil {
		return Manifest{}, err
	}
	instance.Spec.Parameters = encode(o.provisionSchema().redactAll(decodeLoosely[map[string]any](instance.Spec.Parameters), c.ShowSecrets))
	manifest := Manifest{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}}
	add := func(kind, name string, spec manifestSpec) {
		typeMeta := metav1.TypeMeta{APIVersion: v1beta1.GroupVersion.String(), Kind: kind}
		metadata := instance.ObjectMeta
		metadata.Name = name
		manifest.Items = append(manifest.Items, manifestObject{typeMeta, metadata, spec})
	}
	spec := instance.Spec
	add("ServiceInstance", instance.Name, manifestSpec{PlanReference: spec.PlanReference, Parameters: spec.Parameters, ParametersFrom: spec.ParametersFrom, ExternalID: spec.ExternalID})
	if order.Bind {
		add("ServiceBinding", order.binding(), manifestSpec{InstanceRef: v1beta1.LocalObjectReference{Name: instance.Name}})
	}
	return manifest, nil
}

// YAML returns the objects as a stream of documents.
func (m Manifest) YAML() string {
	documents := make([]string, len(m.Items))
	for i, item := range m.Items {
		document, _ := yaml.Marshal(item) // Its parameters are JSON that this package wrote.
		documents[i] = string(document)
	}
	return strings.Join(documents, "---\n")
}
