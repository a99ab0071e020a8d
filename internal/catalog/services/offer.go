package services

import (
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/template"
)

// offer is a class with one of its plans: all that an instance is made from.
type offer struct {
	class v1beta1.Class
	plan  v1beta1.Plan
}

func (o offer) bindable() bool {
	return ptr.Deref(o.plan.PlanSpec().Bindable, o.class.ClassSpec().Bindable)
}

func (o offer) provisionSchema() schema {
	s := newSchema(o.plan.PlanSpec().InstanceCreateParameterSchema,
		o.class.EntrySpec().DefaultProvisionParameters, o.plan.EntrySpec().DefaultProvisionParameters)
	s.order = decodeLoosely[template.PlanMetadata](o.plan.EntrySpec().ExternalMetadata).Schemas.Instance.Create.Order
	return s
}

// updateSchema describes what an instance's spec may hold after an update: what
// it was provisioned with, and what only an update takes. Which of the two
// schemas applies to which parameter is the controller's to judge.
func (o offer) updateSchema() schema {
	s, update := o.provisionSchema(), newSchema(o.plan.PlanSpec().InstanceUpdateParameterSchema)
	maps.Copy(s.Properties, update.Properties)
	s.Required, s.raw = nil, nil
	return s
}

func (o offer) bindSchema() schema {
	return newSchema(o.plan.PlanSpec().ServiceBindingCreateParameterSchema,
		o.class.EntrySpec().DefaultBindParameters, o.plan.EntrySpec().DefaultBindParameters)
}

// images returns what an instance with these parameters will run, as far as the broker tells.
func (o offer) images(parameters map[string]any) []string {
	about, values := metadataOf(o.class), o.provisionSchema().defaults
	maps.Copy(values, parameters)
	images := about.Images
	for name, usual := range about.ImageParameters {
		if image, _ := values[name].(string); image != "" {
			images = append(slices.DeleteFunc(images, func(other string) bool { return other == usual }), image)
		}
	}
	slices.Sort(images)
	return slices.Compact(images)
}
