// Package validation checks the catalog's objects, each by itself. Every error
// names its field, and none repeats a value that may be secret.
package validation

import (
	"fmt"
	"slices"
	"unicode/utf8"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

// The limits on what is stored. An instance holds its parameters up to four
// times, and must still fit into one of etcd's 1.5 MiB requests.
const (
	MaxParametersSize   = 256 << 10
	MaxParametersDepth  = 64
	MaxParameterSources = 64
	MaxSecretTransforms = 256
	// MaxIdentifierLength is for a broker's names and IDs, for which OSB recommends 255.
	MaxIdentifierLength = 1024
	// MaxOperationLength is OSB's limit on the token of an asynchronous operation.
	MaxOperationLength = 10_000
)

// Create checks a new object, whose defaults are filled in.
func Create(obj client.Object) field.ErrorList {
	spec := field.NewPath("spec")
	nameRule := looseName
	var errs field.ErrorList
	switch obj := obj.(type) {
	case v1beta1.Broker:
		nameRule, errs = apivalidation.NameIsDNSSubdomain, broker(obj, spec)
	case v1beta1.Class:
		errs = entry(obj, spec)
	case v1beta1.Plan:
		errs = append(entry(obj, spec), plan(obj, spec)...)
	case *v1beta1.ServiceInstance:
		nameRule, errs = apivalidation.NameIsDNSSubdomain, instance(&obj.Spec, spec)
	case *v1beta1.ServiceBinding:
		nameRule, errs = apivalidation.NameIsDNSSubdomain, binding(&obj.Spec, spec)
	case *v1alpha1.ServiceName:
		errs = identifier(obj.Spec.ServiceGUID, spec.Child("serviceGUID"))
	case *v1alpha1.PlanName:
		errs = append(identifier(obj.Spec.ServiceName, spec.Child("serviceName")), identifier(obj.Spec.PlanGUID, spec.Child("planGUID"))...)
	}
	return append(errs, name(obj.GetName(), nameRule, field.NewPath("metadata", "name"))...)
}

// Update checks a change to an object. It refuses only what can never be right:
// `kubectl apply --force` answers a refusal by deleting the object.
func Update(obj, old client.Object) field.ErrorList {
	// What was once admitted can always be labelled or let go of, whatever the rules have become.
	if !SpecChanged(obj, old) {
		return nil
	}
	spec, errs := field.NewPath("spec"), Create(obj)
	switch obj := obj.(type) {
	case v1beta1.CatalogEntry:
		errs = append(errs, entryUpdate(obj, old.(v1beta1.CatalogEntry), spec)...)
	case *v1beta1.ServiceInstance:
		errs = append(errs, instanceUpdate(obj, old.(*v1beta1.ServiceInstance), spec)...)
	case *v1beta1.ServiceBinding:
		errs = append(errs, frozen(obj.Spec, old.(*v1beta1.ServiceBinding).Spec, spec, "cannot be changed: delete the binding and make a new one")...)
	}
	return errs
}

// Status checks an object's status.
func Status(obj client.Object) field.ErrorList {
	path := field.NewPath("status")
	cleanup := []v1beta1.CleanupStatus{"", v1beta1.CleanupNotRequired, v1beta1.CleanupRequired, v1beta1.CleanupSucceeded, v1beta1.CleanupFailed}
	switch obj := obj.(type) {
	case *v1beta1.ServiceInstance:
		return slices.Concat(
			operation(&obj.Status.OperationStatus, path, v1beta1.OperationProvision, v1beta1.OperationUpdate, v1beta1.OperationDeprovision),
			oneOf(obj.Status.ProvisionStatus, path.Child("provisionStatus"), "", v1beta1.Provisioned, v1beta1.NotProvisioned),
			oneOf(obj.Status.DeprovisionStatus, path.Child("deprovisionStatus"), cleanup...),
		)
	case *v1beta1.ServiceBinding:
		return slices.Concat(
			operation(&obj.Status.OperationStatus, path, v1beta1.OperationBind, v1beta1.OperationUnbind),
			oneOf(obj.Status.UnbindStatus, path.Child("unbindStatus"), cleanup...),
		)
	}
	return nil
}

func operation(status *v1beta1.OperationStatus, path *field.Path, allowed ...v1beta1.Operation) field.ErrorList {
	errs := oneOf(status.CurrentOperation, path.Child("currentOperation"), append(allowed, "")...)
	if utf8.RuneCountInString(status.LastOperation) > MaxOperationLength {
		errs = append(errs, field.TooLong(path.Child("lastOperation"), "", MaxOperationLength))
	}
	return errs
}

// looseName allows what can be a segment of a URL's path, capitals included.
func looseName(name string, _ bool) []string {
	if lookup.StableName(name) != name {
		return []string{fmt.Sprintf("must be at most %d bytes of printable characters other than / and %%, and not . or ..", lookup.MaxStableNameLength)}
	}
	return nil
}
