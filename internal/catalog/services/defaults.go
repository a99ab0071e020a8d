package services

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/failure"
)

// Defaults are an operator's settings on a class or plan, for new instances and bindings.
type Defaults struct {
	Parameters       map[string]any            `json:"parameters,omitempty"`
	BindParameters   map[string]any            `json:"bindParameters,omitempty"`
	SecretTransforms []v1beta1.SecretTransform `json:"secretTransforms,omitempty"`
}

// Settings are a change to a class or plan.
type Settings struct {
	// Defaults are set over those that it has. Transforms, if any, replace its own.
	Defaults
	// Unset and UnsetBind name default parameters to drop.
	Unset, UnsetBind []string
	// Clear drops all its defaults first.
	Clear bool
	// Default, if set, says whether it is the one to take when several would do.
	Default *bool
	// Description, if set, replaces that of a user-defined class or plan.
	Description string
}

func (c *Client) defaultsView(defaults *v1beta1.CatalogEntrySpec) Defaults {
	view := Defaults{
		Parameters:     schema{}.redactAll(decodeLoosely[map[string]any](defaults.DefaultProvisionParameters), c.ShowSecrets),
		BindParameters: schema{}.redactAll(decodeLoosely[map[string]any](defaults.DefaultBindParameters), c.ShowSecrets),
	}
	for _, transform := range defaults.DefaultSecretTransforms {
		if add := transform.AddKey; add != nil && add.JSONPathExpression == nil && !c.ShowSecrets {
			transform.AddKey = &v1beta1.AddKeyTransform{Key: add.Key, StringValue: new(Hidden)}
		}
		view.SecretTransforms = append(view.SecretTransforms, transform)
	}
	return view
}

// SetClass changes the settings of a class. Existing instances stay as they are.
func (c *Client) SetClass(ctx context.Context, name string, settings Settings) (Class, error) {
	class, err := c.findClass(ctx, name)
	if err != nil {
		return Class{}, err
	}
	plans, err := lookup.PlansOf(ctx, c.Kube, class)
	if err == nil {
		err = c.set(ctx, class, plans, settings)
	}
	return c.classView(name, class, plans), err
}

// SetPlan changes the settings of a plan, which is named as for [Client.Plan].
func (c *Client) SetPlan(ctx context.Context, class, name string, settings Settings) (Plan, error) {
	class, o, err := c.findPlan(ctx, class, name)
	if err != nil {
		return Plan{}, err
	}
	if o.plan.ClassName() != o.class.GetName() {
		return Plan{}, failure.Hint(failure.Usagef("class %s only borrows plan %s from the class that it was copied from", class, name),
			"give it a plan of its own with: tsbup plan create %s --class %s --from %[1]s", name, class)
	}
	if err = c.set(ctx, o.plan, []v1beta1.Plan{o.plan}, settings); err == nil {
		err = c.keepOneDefault(ctx, o)
	}
	return c.planView(class, o), err
}

// keepOneDefault takes the mark off the class's other plans if o's plan is marked default.
func (c *Client) keepOneDefault(ctx context.Context, o offer) error {
	if !isDefault(o.plan) {
		return nil
	}
	plans, err := lookup.PlansOf(ctx, c.Kube, o.class)
	for _, plan := range plans {
		if plan.GetName() != o.plan.GetName() && isDefault(plan) {
			err = errors.Join(err, c.set(ctx, plan, nil, Settings{Default: new(false)}))
		}
	}
	return err
}

func isDefault(entry v1beta1.CatalogEntry) bool {
	return entry.GetAnnotations()[defaultAnnotation(entry)] == "true"
}

func defaultAnnotation(entry v1beta1.CatalogEntry) string {
	if _, isClass := entry.(v1beta1.Class); isClass {
		return v1beta1.AnnotationDefaultClass
	}
	return v1beta1.AnnotationDefaultPlan
}

func (c *Client) set(ctx context.Context, entry v1beta1.CatalogEntry, plans []v1beta1.Plan, settings Settings) error {
	name := entry.EntrySpec().ExternalName
	if settings.Description != "" && lookup.Managed(entry) {
		return failure.Hint(failure.Usagef("the description of %s is its broker's", name), "make a copy of your own with: tsbup class create, or tsbup plan create")
	}
	patch := client.MergeFrom(entry.DeepCopyObject().(client.Object))
	if err := settings.applyTo(entry, plans); err != nil {
		return err
	}
	if err := c.Kube.Patch(ctx, entry, patch); err != nil {
		return fmt.Errorf("update %s: %w", name, err)
	}
	return nil
}

// applyTo changes entry. The schemas of the plans that its defaults will serve give them their types.
func (s Settings) applyTo(entry v1beta1.CatalogEntry, plans []v1beta1.Plan) error {
	spec := entry.EntrySpec()
	if s.Clear {
		spec.DefaultProvisionParameters, spec.DefaultBindParameters, spec.DefaultSecretTransforms = nil, nil, nil
	}
	var provisionSchemas, bindSchemas []schema
	for _, plan := range plans {
		provisionSchemas = append(provisionSchemas, newSchema(plan.PlanSpec().InstanceCreateParameterSchema))
		bindSchemas = append(bindSchemas, newSchema(plan.PlanSpec().ServiceBindingCreateParameterSchema))
	}
	provision, err := edited(decodeLoosely[map[string]any](spec.DefaultProvisionParameters), union(provisionSchemas), s.Parameters, s.Unset)
	if err != nil {
		return err
	}
	bind, err := edited(decodeLoosely[map[string]any](spec.DefaultBindParameters), union(bindSchemas), s.BindParameters, s.UnsetBind)
	if err != nil {
		return err
	}
	spec.DefaultProvisionParameters, spec.DefaultBindParameters = encode(provision), encode(bind)
	if len(s.SecretTransforms) > 0 {
		spec.DefaultSecretTransforms = s.SecretTransforms
	}
	if s.Description != "" {
		spec.Description = s.Description
	}

	if s.Default != nil {
		key, annotations := defaultAnnotation(entry), map[string]string{}
		maps.Copy(annotations, entry.GetAnnotations())
		if delete(annotations, key); *s.Default {
			annotations[key] = "true"
		}
		entry.SetAnnotations(annotations)
	}
	return nil
}

// union returns a schema that knows every parameter that one of schemas knows.
func union(schemas []schema) schema {
	all := newSchema(nil)
	for _, s := range schemas {
		maps.Copy(all.Properties, s.Properties)
	}
	if len(schemas) > 0 && !slices.ContainsFunc(schemas, schema.open) {
		all.AdditionalProperties = false
	}
	return all
}
