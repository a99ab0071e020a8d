package services

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

// Edit is a parameter, or the plan, that an order has otherwise than its instance.
type Edit struct {
	Name string
	// From and To are nil where there is no value.
	From, To any

	schema schema
}

// String shows no secret value.
func (e Edit) String() string {
	if e.schema.secret(e.Name) {
		return e.Name
	}
	show := func(value any) string {
		if value == nil {
			return "the default"
		}
		const longest = 40
		text := []rune(Text(e.schema.redact(e.Name, value, false)))
		if len(text) > longest {
			return string(text[:longest]) + "…"
		}
		return cmp.Or(string(text), `""`)
	}
	return fmt.Sprintf("%s from %s to %s", e.Name, show(e.From), show(e.To))
}

// Was reports whether the edit replaces the given value.
func (e Edit) Was(value string) bool { return e.From != nil && Text(e.From) == value }

// Compare returns what [Client.Ensure] would update in instance. If the catalog
// would refuse the order, it returns why, with the edits as far as they can be told.
func (c *Client) Compare(ctx context.Context, order Order, instance *v1beta1.ServiceInstance) ([]Edit, error) {
	wanted, o, err := c.draft(ctx, order, instance)
	var s schema
	if o.class != nil && o.plan != nil {
		s = o.updateSchema()
	}
	from := decodeLoosely[map[string]any](instance.Spec.Parameters)
	if err != nil {
		return parameterEdits(s, from, order.Parameters), err
	}
	if !hasClass(instance, o) {
		return nil, fmt.Errorf("instance %s %w, of another class", instance.Name, ErrExists)
	}
	var edits []Edit
	if !hasPlan(instance, wanted, o) {
		edit := Edit{Name: "plan", To: o.plan.EntrySpec().ExternalName}
		if _, given := lookup.Specified(&instance.Spec.PlanReference); given != "" {
			edit.From = given
		}
		edits = append(edits, edit)
	}
	return append(edits, parameterEdits(s, from, decodeLoosely[map[string]any](wanted.Spec.Parameters))...), nil
}

// hasClass takes an instance whose class the catalog has yet to find for one of any.
func hasClass(instance *v1beta1.ServiceInstance, o offer) bool {
	class, _ := lookup.Refs(instance)
	return class.Name == "" || class == client.ObjectKeyFromObject(o.class)
}

// hasPlan takes an order that leaves the plan open as content with the one that the instance has.
func hasPlan(instance, wanted *v1beta1.ServiceInstance, o offer) bool {
	_, plan := lookup.Refs(instance)
	_, wantedPlan := lookup.Specified(&wanted.Spec.PlanReference)
	_, givenPlan := lookup.Specified(&instance.Spec.PlanReference)
	return wantedPlan == "" || wantedPlan == givenPlan || plan.Name == o.plan.GetName()
}

func parameterEdits(s schema, from, to map[string]any) []Edit {
	var edits []Edit
	names := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		_, had := from[name]
		if _, has := to[name]; had != has || Text([]any{from[name]}) != Text([]any{to[name]}) {
			edits = append(edits, Edit{name, from[name], to[name], s})
		}
	}
	return edits
}

// CompareBroker names the settings that [Client.EnsureBroker] would update in broker.
func (c *Client) CompareBroker(r Registration, broker *v1beta1.ClusterServiceBroker) []string {
	wanted := broker.DeepCopy()
	r.applyTo(wanted, c.Namespace)
	var names []string
	for _, setting := range []struct {
		name       string
		have, want any
	}{
		{"url", broker.Spec.URL, wanted.Spec.URL},
		{"ca", broker.Spec.CABundle, wanted.Spec.CABundle},
		{"credentials", broker.Spec.AuthInfo, wanted.Spec.AuthInfo},
	} {
		if !equality.Semantic.DeepEqual(setting.have, setting.want) {
			names = append(names, setting.name)
		}
	}
	if len(names) == 0 && !equality.Semantic.DeepEqual(broker.Spec, wanted.Spec) {
		return []string{"settings"}
	}
	return names
}
