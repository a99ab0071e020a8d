package services

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/failure"
)

// Order asks for an instance.
type Order struct {
	Name string
	// Class and Plan are names. Without Class, Traits pick the class. Without
	// Plan, PlanTraits pick it, or else it is the class's only or default plan.
	Class, Plan        string
	Traits, PlanTraits []string
	// Parameters are converted to the types in the plan's schema.
	Parameters map[string]any
	// ParametersFrom are keys of Secrets that hold further parameters as JSON objects.
	ParametersFrom []v1beta1.SecretKeyReference
	// SecretsChecked says that the caller has just read those Secrets and approves them, which a retry needs.
	SecretsChecked bool
	// ExternalID is the ID that the broker will know the instance by: by default a new one.
	ExternalID string
	// Labels go on the instance, and on its binding.
	Labels map[string]string
	// Annotations go on a new instance.
	Annotations map[string]string
	// Bind adds a binding, and so a Secret, called BindingName or else as the instance is.
	Bind        bool
	BindingName string
}

func (o Order) binding() string { return cmp.Or(o.BindingName, o.Name) }

// draft checks an order against the catalog, and returns its instance. Existing,
// which may be nil, is the instance that already has its name.
func (c *Client) draft(ctx context.Context, order Order, existing *v1beta1.ServiceInstance) (*v1beta1.ServiceInstance, offer, error) {
	ref, o, err := c.resolveAgain(ctx, order, existing)
	if err != nil {
		return nil, o, errors.Join(checkName("instance", order.Name), err)
	}
	class := cmp.Or(order.Class, o.class.EntrySpec().ExternalName)
	if order.Bind && !o.bindable() {
		return nil, o, failure.Hint(failure.Usagef("class %s has no credentials to bind", class), "leave out --bind")
	}
	parameters, err := o.provisionSchema().complete(order.Parameters, len(order.ParametersFrom) > 0)
	errs := []error{checkName("instance", order.Name), failure.Hint(err, "see the parameters with: tsbup describe class %s", class)}
	if order.BindingName != "" {
		errs = append(errs, checkName("binding", order.BindingName))
	}
	if existing == nil {
		errs = append(errs, c.checkRunnable(ctx, class, o, order))
	}
	if existing == nil && order.Bind {
		errs = append(errs, checkBindParameters(o, order.Name))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, o, err
	}

	instance := c.asking(ref)
	instance.Name, instance.Labels, instance.Annotations = order.Name, order.Labels, order.Annotations
	instance.Spec.RequestSpec = request(parameters, order.ParametersFrom, order.ExternalID)
	return instance, o, nil
}

// checkBindParameters refuses to bind along with an order, which has no parameters for the binding, if it needs some.
func checkBindParameters(o offer, instance string) error {
	var needed []string
	for _, parameter := range o.bindSchema().parameters(false) {
		if parameter.Required {
			needed = append(needed, parameter.Name)
		}
	}
	if len(needed) == 0 {
		return nil
	}
	return failure.Hint(failure.Usagef("a binding of this plan needs parameters: %s", enumerate(needed)),
		"order it unbound, and then bind it: tsbup bind %s -p %s=VALUE", instance, needed[0])
}

func request(parameters map[string]any, from []v1beta1.SecretKeyReference, externalID string) v1beta1.RequestSpec {
	spec := v1beta1.RequestSpec{Parameters: encode(parameters), ExternalID: externalID}
	for _, key := range from {
		spec.ParametersFrom = append(spec.ParametersFrom, v1beta1.ParametersFromSource{SecretKeyRef: &key})
	}
	return spec
}

// resolveAgain is [Client.resolve], except that the words which an instance was
// ordered with still mean its class and plan, whatever the catalog has become.
func (c *Client) resolveAgain(ctx context.Context, order Order, existing *v1beta1.ServiceInstance) (v1beta1.PlanReference, offer, error) {
	if existing == nil || len(order.PlanTraits) > 0 {
		return c.resolve(ctx, order)
	}
	ref := existing.Spec.PlanReference
	class, plan := lookup.Specified(&ref)
	selector, _ := traitSelector(order.Traits)
	if class != cmp.Or(order.Class, metav1.FormatLabelSelector(selector)) {
		return c.resolve(ctx, order)
	}
	if order.Plan == "" || order.Plan == plan {
		o, err := c.offerAfter(ctx, existing, "")
		return ref, o, err
	}
	o, err := c.offerAfter(ctx, existing, order.Plan)
	if err == nil {
		lookup.SetPlan(&ref, o.plan)
	}
	return ref, o, err
}

// resolve returns what an order comes to, and how an instance asks for that.
func (c *Client) resolve(ctx context.Context, order Order) (ref v1beta1.PlanReference, o offer, err error) {
	switch {
	case order.Class != "":
		o.class, err = c.findClass(ctx, order.Class)
	case len(order.Traits) > 0:
		o.class, err = c.classWithTraits(ctx, order.Traits)
	default:
		err = failure.Usagef("the order names neither a class nor traits")
	}
	if err != nil {
		return ref, o, err
	}

	ref = byName(o.class.GetNamespace(), order.Class, order.Plan)
	if order.Class == "" {
		ref.ClassSelector, _ = traitSelector(order.Traits) // They have just picked a class.
	}
	if ref.PlanSelector, err = traitSelector(order.PlanTraits); err != nil {
		return ref, o, err
	}
	o.plan, err = c.planOf(ctx, o.class, ref)
	return ref, o, err
}

func (c *Client) classWithTraits(ctx context.Context, traits []string) (v1beta1.Class, error) {
	selector, err := traitSelector(traits)
	if err != nil {
		return nil, err
	}
	class, err := lookup.Class(ctx, c.Kube, c.asking(v1beta1.PlanReference{ClassSelector: selector}))
	switch refusal, refused := errors.AsType[*lookup.Error](err); {
	case !refused:
		return class, err
	case !refusal.Missing():
		matches, _ := c.Catalog(ctx, Filter{Traits: traits})
		if len(matches) < 2 {
			return nil, failure.Usage(err)
		}
		var names []string
		for _, match := range matches {
			names = append(names, match.Name)
		}
		return nil, failure.Hint(failure.Usagef("several classes have the traits %s: %s", strings.Join(traits, ","), enumerate(names)),
			"name one with --class, or make exactly one the default with: tsbup class set NAME --default")
	}
	err = failure.Usagef("no class has the traits %s", strings.Join(traits, ","))
	classes, _ := c.Catalog(ctx, Filter{}) // Only for the suggestion.
	var known []string
	for _, class := range classes {
		known = append(known, class.Traits...)
	}
	for _, trait := range traits {
		if !slices.Contains(known, trait) {
			err = failure.Suggest(err, trait, known)
		}
	}
	return nil, failure.Hint(err, "list the classes and their traits with: tsbup catalog")
}

func (c *Client) planOf(ctx context.Context, class v1beta1.Class, ref v1beta1.PlanReference) (v1beta1.Plan, error) {
	plan, err := lookup.Plan(ctx, c.Kube, c.asking(ref), class)
	if _, refused := errors.AsType[*lookup.Error](err); !refused {
		return plan, err
	}
	plans, _ := lookup.PlansOf(ctx, c.Kube, class) // Only for the message.
	var known []string
	for _, plan := range plans {
		if !plan.EntryStatus().RemovedFromBrokerCatalog {
			known = append(known, plan.EntrySpec().ExternalName)
		}
	}
	slices.Sort(known)
	_, wanted := lookup.Specified(&ref)
	if wanted == "" && len(known) > 1 {
		return nil, failure.Hint(failure.Usagef("class %s has several plans: %s", class.EntrySpec().ExternalName, enumerate(known)), "name one with --plan")
	}
	return nil, failure.Hint(failure.Suggest(failure.Usage(err), wanted, known), "the plans are: %s", cmp.Or(enumerate(known), "none"))
}

// asking returns an instance in the client's namespace that asks for ref.
func (c *Client) asking(ref v1beta1.PlanReference) *v1beta1.ServiceInstance {
	return &v1beta1.ServiceInstance{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace},
		Spec:       v1beta1.ServiceInstanceSpec{PlanReference: ref},
	}
}

func byName(scope, class, plan string) v1beta1.PlanReference {
	if scope == "" {
		return v1beta1.PlanReference{ClusterServiceClassExternalName: class, ClusterServicePlanExternalName: plan}
	}
	return v1beta1.PlanReference{ServiceClassExternalName: class, ServicePlanExternalName: plan}
}
