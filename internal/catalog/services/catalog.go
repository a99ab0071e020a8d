package services

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/failure"
)

// Filter picks classes. The zero Filter picks all that can be ordered.
type Filter struct {
	// Words must each occur in the class's names, description or traits, in any case.
	Words  []string
	Traits []string
	Broker string
	// Removed adds the classes that their broker has dropped.
	Removed bool
}

// Catalog returns the classes that filter picks, by name, with their plans.
func (c *Client) Catalog(ctx context.Context, filter Filter) ([]Class, error) {
	traits, err := traitLabels(filter.Traits)
	if err != nil {
		return nil, err
	}
	var names v1alpha1.ServiceNameList
	if err := c.Kube.List(ctx, &names); err != nil {
		return nil, fmt.Errorf("read the catalog: %w", err)
	}
	nameOf := orderNames(names.Items)

	views := []Class{}
	for _, scope := range c.scopes() {
		classes, err := lookup.Classes(ctx, c.Kube, scope, client.MatchingLabelsSelector{Selector: labels.SelectorFromSet(traits)})
		if err != nil {
			return nil, err
		}
		plansOf, err := c.plansByClass(ctx, scope)
		if err != nil {
			return nil, err
		}
		for _, class := range classes {
			plans := plansOf[class.GetName()]
			if len(plans) == 0 {
				plans = plansOf[lookup.ObjectName(class.EntrySpec().ExternalID)]
			}
			if view := c.classView(nameOf(class), class, plans); filter.picks(view) {
				views = append(views, view)
			}
		}
	}
	slices.SortFunc(views, func(a, b Class) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Broker, b.Broker))
	})
	return views, nil
}

func (f Filter) picks(class Class) bool {
	text := strings.ToLower(strings.Join(append([]string{class.Name, class.DisplayName, class.Description}, class.Traits...), "\n"))
	return (f.Removed || !class.Removed) && (f.Broker == "" || f.Broker == class.Broker) &&
		!slices.ContainsFunc(f.Words, func(word string) bool { return !strings.Contains(text, strings.ToLower(word)) })
}

func (c *Client) plansByClass(ctx context.Context, scope string) (map[string][]v1beta1.Plan, error) {
	plans, err := lookup.Plans(ctx, c.Kube, scope)
	byClass := map[string][]v1beta1.Plan{}
	for _, plan := range plans {
		byClass[plan.ClassName()] = append(byClass[plan.ClassName()], plan)
	}
	return byClass, err
}

// orderNames returns a function that gives the name by which a class is
// ordered: its broker's name for it, unless that stands for another class.
func orderNames(names []v1alpha1.ServiceName) func(v1beta1.Class) string {
	idOf, nameOf := map[string]string{}, map[string]string{}
	for _, name := range names {
		idOf[name.Name], nameOf[name.Spec.ServiceGUID] = name.Spec.ServiceGUID, name.Name
	}
	return func(class v1beta1.Class) string {
		spec := class.EntrySpec()
		if id, taken := idOf[lookup.StableName(spec.ExternalName)]; taken && id != spec.ExternalID && class.GetNamespace() == "" {
			return cmp.Or(nameOf[spec.ExternalID], spec.ExternalName)
		}
		return spec.ExternalName
	}
}

// Class returns the class that an order with that name would get.
func (c *Client) Class(ctx context.Context, name string) (Class, error) {
	class, err := c.findClass(ctx, name)
	if err != nil {
		return Class{}, err
	}
	plans, err := lookup.PlansOf(ctx, c.Kube, class)
	return c.classView(name, class, plans), err
}

// Plan returns the plan that an order with those names would get. The plan's
// may be empty, and so may the class's if no two classes have such a plan.
func (c *Client) Plan(ctx context.Context, class, plan string) (Plan, error) {
	class, o, err := c.findPlan(ctx, class, plan)
	if err != nil {
		return Plan{}, err
	}
	return c.planView(class, o), nil
}

func (c *Client) findPlan(ctx context.Context, class, plan string) (string, offer, error) {
	if class == "" {
		var err error
		if class, err = c.classWithPlan(ctx, plan); err != nil {
			return "", offer{}, err
		}
	}
	_, o, err := c.resolve(ctx, Order{Class: class, Plan: plan})
	return class, o, err
}

func (c *Client) classWithPlan(ctx context.Context, plan string) (string, error) {
	classes, err := c.Catalog(ctx, Filter{})
	if err != nil {
		return "", err
	}
	var owners, known []string
	for _, class := range classes {
		for _, p := range class.Plans {
			known = append(known, p.Name)
			if p.Name == plan {
				owners = append(owners, class.Name)
			}
		}
	}
	switch len(owners) {
	case 0:
		return "", failure.Suggest(failure.Usagef("there is no plan %q", plan), plan, known)
	case 1:
		return owners[0], nil
	}
	return "", failure.Hint(failure.Usagef("several classes have a plan %q: %s", plan, enumerate(owners)), "name one with --class")
}

// findClass looks for a name in each scope in turn.
func (c *Client) findClass(ctx context.Context, name string) (v1beta1.Class, error) {
	var fallback v1beta1.Class
	for _, scope := range c.scopes() {
		class, err := lookup.Class(ctx, c.Kube, c.asking(byName(scope, name, "")))
		if refusal := (*lookup.Error)(nil); err == nil && lookup.IsFallback(class) {
			fallback = cmp.Or(fallback, class)
		} else if !errors.As(err, &refusal) {
			return class, err
		} else if !refusal.Missing() {
			return nil, failure.Usage(err)
		}
	}
	if fallback != nil {
		return fallback, nil
	}
	classes, _ := c.Catalog(ctx, Filter{}) // Only for the suggestion.
	known := make([]string, len(classes))
	for i, class := range classes {
		known[i] = class.Name
	}
	return nil, failure.Hint(failure.Suggest(failure.Usagef("there is no class %q", name), name, known), "list the classes with: tsbup catalog")
}

// enumerate joins names for a message, leaving out most of a long list.
func enumerate(names []string) string { return failure.List(names, 12) }

// ClassOf returns the class of the named instance, without its plans, even if its broker has dropped it.
func (c *Client) ClassOf(ctx context.Context, name string) (Class, error) {
	instance, err := c.getInstance(ctx, name)
	if err != nil {
		return Class{}, err
	}
	class, err := lookup.Class(ctx, c.Kube, instance)
	if err != nil {
		return Class{}, err
	}
	return c.classView(cmp.Or(instance.Spec.ClusterServiceClassExternalName, class.EntrySpec().ExternalName), class, nil), nil
}
