package validation

import (
	"fmt"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

func instance(spec *v1beta1.ServiceInstanceSpec, path *field.Path) field.ErrorList {
	return slices.Concat(
		planReference(&spec.PlanReference, path),
		request(&spec.RequestSpec, path),
		apivalidation.ValidateNonnegativeField(spec.UpdateRequests, path.Child("updateRequests")),
	)
}

func planReference(ref *v1beta1.PlanReference, path *field.Path) field.ErrorList {
	classes, plans := lookup.ClassChoices(ref), lookup.PlanChoices(ref)
	errs := slices.Concat(
		choice(classes, ref.ClassSelector, "classSelector", path),
		choice(plans, ref.PlanSelector, "planSelector", path),
	)
	if len(classes) == 0 && ref.ClassSelector == nil {
		errs = append(errs, field.Required(path.Child("clusterServiceClassExternalName"), "or another field that names a class, or classSelector"))
	}
	if len(classes) == 1 && len(plans) == 1 {
		class, plan := classes[0], plans[0]
		if class.Style != plan.Style || class.Namespaced != plan.Namespaced {
			errs = append(errs, field.Forbidden(path.Child(plan.Field),
				fmt.Sprintf("cannot be used with %s: use %s", class.Field, strings.Replace(class.Field, "Class", "Plan", 1))))
		}
	}
	return errs
}

// choice checks that a class, or a plan, is picked in at most one way.
func choice(choices []lookup.Choice, selector *metav1.LabelSelector, selectorField string, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	var given []string
	for _, c := range choices {
		given = append(given, c.Field)
		errs = append(errs, identifier(c.Value, path.Child(c.Field))...)
	}
	if selector != nil {
		given = append(given, selectorField)
		errs = append(errs, metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, path.Child(selectorField))...)
		if len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
			errs = append(errs, field.Required(path.Child(selectorField, "matchLabels"), "or matchExpressions"))
		}
	}
	for i := 1; i < len(given); i++ {
		errs = append(errs, field.Forbidden(path.Child(given[i]), "cannot be used with "+given[0]))
	}
	return errs
}

func instanceUpdate(obj, old *v1beta1.ServiceInstance, path *field.Path) field.ErrorList {
	withOldPlan := obj.Spec.PlanReference
	lookup.CopyPlan(&withOldPlan, &old.Spec.PlanReference)
	return slices.Concat(
		frozen(withOldPlan, old.Spec.PlanReference, path, "an instance's class cannot be changed"),
		apivalidation.ValidateImmutableField(obj.Spec.ExternalID, old.Spec.ExternalID, path.Child("externalID")),
	)
}

func request(spec *v1beta1.RequestSpec, path *field.Path) field.ErrorList {
	errs := append(identifier(spec.ExternalID, path.Child("externalID")), parameters(spec.Parameters, path.Child("parameters"))...)
	if spec.ExternalID == "." || spec.ExternalID == ".." { // In a broker's URL, these would mean another resource.
		errs = append(errs, field.Invalid(path.Child("externalID"), spec.ExternalID, "may not be . or .."))
	}
	path = path.Child("parametersFrom")
	if len(spec.ParametersFrom) > MaxParameterSources {
		return append(errs, field.TooMany(path, len(spec.ParametersFrom), MaxParameterSources))
	}
	for i, source := range spec.ParametersFrom {
		path := path.Index(i).Child("secretKeyRef")
		if ref := source.SecretKeyRef; ref == nil {
			errs = append(errs, field.Required(path, ""))
		} else {
			errs = slices.Concat(errs, subdomain(ref.Name, path.Child("name")), secretKey(ref.Key, path.Child("key")))
		}
	}
	return errs
}
