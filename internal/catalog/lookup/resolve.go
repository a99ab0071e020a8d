// Package lookup finds the class and plan that an instance asks for, and holds
// the rules that derive object names and labels from what a broker offers.
// Admission, the controller and the CLI all use it, so they cannot disagree.
package lookup

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// Resolve returns the instance's [Class] and [Plan].
func Resolve(ctx context.Context, r client.Reader, instance *v1beta1.ServiceInstance) (v1beta1.Class, v1beta1.Plan, error) {
	class, err := Class(ctx, r, instance)
	if err != nil {
		return nil, nil, err
	}
	plan, err := Plan(ctx, r, instance, class)
	if err != nil {
		return nil, nil, err
	}
	return class, plan, nil
}

// Class returns the class that is recorded on the instance, even if its broker
// has removed it, and otherwise the one that the spec picks among those on
// offer. If there is none, the error is an [*Error].
func Class(ctx context.Context, r client.Reader, instance *v1beta1.ServiceInstance) (v1beta1.Class, error) {
	if key, _ := Refs(instance); key.Name != "" {
		return recorded(ctx, r, classKind, v1beta1.NewClass(key.Namespace, key.Name))
	}
	ref := &instance.Spec.PlanReference
	specified, _ := Specified(ref)

	var matches []v1beta1.Class
	var err error
	wanted := fmt.Sprintf("%q", specified)
	if choices := ClassChoices(ref); len(choices) > 0 {
		matches, err = namedClasses(ctx, r, scopeOf(choices[0], instance), choices[0])
	} else {
		wanted = "with the labels " + wanted
		matches, err = selectedClasses(ctx, r, instance)
	}
	if err != nil {
		return nil, err
	}
	return pick(classKind, matches, wanted)
}

// Plan is to the instance's plan, among those of class, as [Class] is to its class.
func Plan(ctx context.Context, r client.Reader, instance *v1beta1.ServiceInstance, class v1beta1.Class) (v1beta1.Plan, error) {
	if _, key := Refs(instance); key.Name != "" {
		return recorded(ctx, r, planKind, v1beta1.NewPlan(key.Namespace, key.Name))
	}
	var plans []v1beta1.Plan
	var err error
	ref := &instance.Spec.PlanReference
	wanted := fmt.Sprintf("in class %q", class.EntrySpec().ExternalName)
	if choices := PlanChoices(ref); len(choices) > 0 {
		wanted = fmt.Sprintf("%q %s", choices[0].Value, wanted)
		plans, err = namedPlans(ctx, r, ref, class, choices[0])
	} else if plans, err = PlansOf(ctx, r, class); err == nil && ref.PlanSelector != nil {
		wanted = fmt.Sprintf("with the labels %q %s", metav1.FormatLabelSelector(ref.PlanSelector), wanted)
		plans, err = selectedPlans(plans, ref.PlanSelector)
	}
	if err != nil {
		return nil, err
	}
	return pick(planKind, plans, wanted)
}

func recorded[T v1beta1.CatalogEntry](ctx context.Context, r client.Reader, k kind, entry T) (T, error) {
	var none T
	switch found, err := get(ctx, r, entry); {
	case err != nil:
		return none, err
	case !found:
		return none, k.missing(fmt.Sprintf("with the object name %q", entry.GetName()))
	}
	return entry, nil
}

func scopeOf(choice Choice, instance *v1beta1.ServiceInstance) (namespace string) {
	if choice.Namespaced {
		return instance.Namespace
	}
	return ""
}

func namedClasses(ctx context.Context, r client.Reader, namespace string, choice Choice) ([]v1beta1.Class, error) {
	switch choice.Style {
	case ByObjectName:
		return only(ctx, r, v1beta1.NewClass(namespace, choice.Value))
	case ByExternalID:
		return classesWithID(ctx, r, namespace, choice.Value)
	}
	if namespace == "" {
		name := &v1alpha1.ServiceName{ObjectMeta: metav1.ObjectMeta{Name: StableName(choice.Value)}}
		switch found, err := get(ctx, r, name); {
		case err != nil:
			return nil, err
		case name.Status.RemovedFromBrokerCatalog:
			return nil, classKind.removed(fmt.Sprintf("%q", choice.Value))
		case found:
			return classesWithID(ctx, r, "", name.Spec.ServiceGUID)
		}
	}
	return Classes(ctx, r, namespace, ByField(v1beta1.FieldExternalName, choice.Value))
}

func classesWithID(ctx context.Context, r client.Reader, namespace, id string) ([]v1beta1.Class, error) {
	if original, err := only(ctx, r, v1beta1.NewClass(namespace, ObjectName(id))); err != nil || len(withID(original, id)) > 0 {
		return original, err
	}
	return Classes(ctx, r, namespace, ByField(v1beta1.FieldExternalID, id))
}

// selectedClasses searches both scopes, unless the field that names the plan settles on one.
func selectedClasses(ctx context.Context, r client.Reader, instance *v1beta1.ServiceInstance) ([]v1beta1.Class, error) {
	if instance.Spec.ClassSelector == nil {
		return nil, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(instance.Spec.ClassSelector)
	if err != nil {
		return nil, fmt.Errorf("read classSelector: %w", err)
	}
	scopes := slices.Compact([]string{"", instance.Namespace})
	if plan := PlanChoices(&instance.Spec.PlanReference); len(plan) > 0 {
		scopes = []string{scopeOf(plan[0], instance)}
	}
	var matches []v1beta1.Class
	for _, namespace := range scopes {
		classes, err := Classes(ctx, r, namespace, client.MatchingLabelsSelector{Selector: selector})
		if err != nil {
			return nil, err
		}
		matches = append(matches, classes...)
	}
	return matches, nil
}

func selectedPlans(plans []v1beta1.Plan, planSelector *metav1.LabelSelector) ([]v1beta1.Plan, error) {
	selector, err := metav1.LabelSelectorAsSelector(planSelector)
	if err != nil {
		return nil, fmt.Errorf("read planSelector: %w", err)
	}
	return filter(plans, func(plan v1beta1.Plan) bool { return selector.Matches(labels.Set(plan.GetLabels())) }), nil
}

// namedPlans lists plans only if it must, since the API server reads every plan of the scope for that.
func namedPlans(ctx context.Context, r client.Reader, ref *v1beta1.PlanReference, class v1beta1.Class, choice Choice) ([]v1beta1.Plan, error) {
	switch choice.Style {
	case ByObjectName:
		if own, err := ownPlan(ctx, r, class, choice.Value); err != nil || len(own) > 0 {
			return own, err
		}
		plans, err := PlansOf(ctx, r, class)
		return filter(plans, func(plan v1beta1.Plan) bool { return plan.GetName() == choice.Value }), err
	case ByExternalID:
		return plansWithID(ctx, r, class, choice.Value)
	}
	if class.GetNamespace() == "" {
		service := cmp.Or(ref.ClusterServiceClassExternalName, class.EntrySpec().ExternalName)
		switch name, err := planName(ctx, r, service, choice.Value); {
		case err != nil:
			return nil, err
		case name != nil && name.Status.RemovedFromBrokerCatalog:
			return nil, planKind.removed(fmt.Sprintf("%q in class %q", choice.Value, service))
		case name != nil:
			// After a change of IDs the name has moved on, while an older instance's class has not.
			if matches, err := plansWithID(ctx, r, class, name.Spec.PlanGUID); err != nil || len(matches) > 0 {
				return matches, err
			}
		}
	}
	plans, err := PlansOf(ctx, r, class)
	return filter(plans, func(plan v1beta1.Plan) bool { return plan.EntrySpec().ExternalName == choice.Value }), err
}

func plansWithID(ctx context.Context, r client.Reader, class v1beta1.Class, id string) ([]v1beta1.Plan, error) {
	if original, err := ownPlan(ctx, r, class, ObjectName(id)); err != nil || len(withID(original, id)) > 0 {
		return original, err
	}
	plans, err := PlansOf(ctx, r, class)
	return withID(plans, id), err
}

// ownPlan returns the plan with an object name as a list of one, if it is the class's.
func ownPlan(ctx context.Context, r client.Reader, class v1beta1.Class, name string) ([]v1beta1.Plan, error) {
	plans, err := only(ctx, r, v1beta1.NewPlan(class.GetNamespace(), name))
	return filter(plans, func(plan v1beta1.Plan) bool { return plan.ClassName() == class.GetName() }), err
}

// planName returns the service's PlanName that is named plan, or else SERVICE.plan, or nil.
func planName(ctx context.Context, r client.Reader, service, plan string) (*v1alpha1.PlanName, error) {
	// A service whose name had to be altered may appear in either form.
	for _, candidate := range slices.Compact([]string{StableName(plan), StableName(service, plan), StableName(StableName(service), plan)}) {
		name := &v1alpha1.PlanName{ObjectMeta: metav1.ObjectMeta{Name: candidate}}
		found, err := get(ctx, r, name)
		if err != nil {
			return nil, err
		}
		if found && StableName(name.Spec.ServiceName) == StableName(service) {
			return name, nil
		}
	}
	return nil, nil
}
