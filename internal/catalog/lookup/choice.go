package lookup

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// Style is a way to name a class or plan. Its value ends the name of the field that uses it.
type Style string

// The values of [Style].
const (
	ByExternalName Style = "ExternalName"
	ByExternalID   Style = "ExternalID"
	ByObjectName   Style = "Name"
)

// Choice is one of the fields by which an instance names its class or plan.
type Choice struct {
	// Field is the field's name in JSON.
	Field      string
	Style      Style
	Namespaced bool
	Value      string
}

// ClassChoices returns the fields of ref that name a class. A valid instance has at most one.
func ClassChoices(ref *v1beta1.PlanReference) []Choice {
	return given(
		Choice{"clusterServiceClassExternalName", ByExternalName, false, ref.ClusterServiceClassExternalName},
		Choice{"clusterServiceClassExternalID", ByExternalID, false, ref.ClusterServiceClassExternalID},
		Choice{"clusterServiceClassName", ByObjectName, false, ref.ClusterServiceClassName},
		Choice{"serviceClassExternalName", ByExternalName, true, ref.ServiceClassExternalName},
		Choice{"serviceClassExternalID", ByExternalID, true, ref.ServiceClassExternalID},
		Choice{"serviceClassName", ByObjectName, true, ref.ServiceClassName},
	)
}

// PlanChoices returns the fields of ref that name a plan. A valid instance has at most one.
func PlanChoices(ref *v1beta1.PlanReference) []Choice {
	return given(
		Choice{"clusterServicePlanExternalName", ByExternalName, false, ref.ClusterServicePlanExternalName},
		Choice{"clusterServicePlanExternalID", ByExternalID, false, ref.ClusterServicePlanExternalID},
		Choice{"clusterServicePlanName", ByObjectName, false, ref.ClusterServicePlanName},
		Choice{"servicePlanExternalName", ByExternalName, true, ref.ServicePlanExternalName},
		Choice{"servicePlanExternalID", ByExternalID, true, ref.ServicePlanExternalID},
		Choice{"servicePlanName", ByObjectName, true, ref.ServicePlanName},
	)
}

func given(choices ...Choice) []Choice {
	return slices.DeleteFunc(choices, func(choice Choice) bool { return choice.Value == "" })
}

// SetPlan makes ref name plan, in the style in which it names its class.
func SetPlan(ref *v1beta1.PlanReference, plan v1beta1.Plan) {
	name, id, object := &ref.ClusterServicePlanExternalName, &ref.ClusterServicePlanExternalID, &ref.ClusterServicePlanName
	if plan.GetNamespace() != "" {
		name, id, object = &ref.ServicePlanExternalName, &ref.ServicePlanExternalID, &ref.ServicePlanName
	}
	*name, *id, *object, ref.PlanSelector = "", "", "", nil
	switch class := ClassChoices(ref); {
	case len(class) == 0 || class[0].Style == ByExternalName:
		*name = plan.EntrySpec().ExternalName
	case class[0].Style == ByExternalID:
		*id = plan.EntrySpec().ExternalID
	default:
		*object = plan.GetName()
	}
}

// CopyPlan makes ref pick its plan as from does.
func CopyPlan(ref, from *v1beta1.PlanReference) {
	ref.ClusterServicePlanExternalName, ref.ServicePlanExternalName = from.ClusterServicePlanExternalName, from.ServicePlanExternalName
	ref.ClusterServicePlanExternalID, ref.ServicePlanExternalID = from.ClusterServicePlanExternalID, from.ServicePlanExternalID
	ref.ClusterServicePlanName, ref.ServicePlanName = from.ClusterServicePlanName, from.ServicePlanName
	ref.PlanSelector = from.PlanSelector
}

// Specified returns the class and the plan as the user gave them: a name, a selector, or nothing.
func Specified(ref *v1beta1.PlanReference) (class, plan string) {
	text := func(choices []Choice, selector *metav1.LabelSelector) string {
		switch {
		case len(choices) > 0:
			return choices[0].Value
		case selector != nil:
			return metav1.FormatLabelSelector(selector)
		}
		return ""
	}
	return text(ClassChoices(ref), ref.ClassSelector), text(PlanChoices(ref), ref.PlanSelector)
}

// Refs returns the keys of the class and plan that are recorded on instance.
// The name is empty in one that is not resolved yet.
func Refs(instance *v1beta1.ServiceInstance) (class, plan client.ObjectKey) {
	spec := &instance.Spec
	if spec.ServiceClassRef != nil {
		return client.ObjectKey{Namespace: instance.Namespace, Name: spec.ServiceClassRef.Name},
			client.ObjectKey{Namespace: instance.Namespace, Name: nameOf(spec.ServicePlanRef)}
	}
	return client.ObjectKey{Name: nameOf(spec.ClusterServiceClassRef)}, client.ObjectKey{Name: nameOf(spec.ClusterServicePlanRef)}
}

// SetRefs records class and plan on instance.
func SetRefs(instance *v1beta1.ServiceInstance, class v1beta1.Class, plan v1beta1.Plan) {
	classRef, planRef := &v1beta1.LocalObjectReference{Name: class.GetName()}, &v1beta1.LocalObjectReference{Name: plan.GetName()}
	if class.GetNamespace() == "" {
		instance.Spec.ResolvedReferences = v1beta1.ResolvedReferences{ClusterServiceClassRef: classRef, ClusterServicePlanRef: planRef}
	} else {
		instance.Spec.ResolvedReferences = v1beta1.ResolvedReferences{ServiceClassRef: classRef, ServicePlanRef: planRef}
	}
}

func nameOf(ref *v1beta1.LocalObjectReference) string {
	if ref == nil {
		return ""
	}
	return ref.Name
}
