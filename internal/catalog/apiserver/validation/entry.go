package validation

import (
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

func entry(e v1beta1.CatalogEntry, path *field.Path) field.ErrorList {
	spec := e.EntrySpec()
	return slices.Concat(
		identifier(spec.ExternalName, path.Child("externalName")),
		identifier(spec.ExternalID, path.Child("externalID")),
		required(spec.Description, path.Child("description")),
		subdomain(e.BrokerName(), brokerNamePath(e, path)),
		parameters(spec.DefaultProvisionParameters, path.Child("defaultProvisionParameters")),
		parameters(spec.DefaultBindParameters, path.Child("defaultBindParameters")),
		transforms(spec.DefaultSecretTransforms, path.Child("defaultSecretTransforms")),
		ownSecretsOnly(e, path.Child("defaultSecretTransforms")),
	)
}

// ownSecretsOnly keeps a namespace's class or plan to that namespace's Secrets. It
// does not record its author, whose right to another's could thus never be withdrawn.
func ownSecretsOnly(e v1beta1.CatalogEntry, path *field.Path) (errs field.ErrorList) {
	if e.GetNamespace() == "" {
		return nil
	}
	for i, t := range e.EntrySpec().DefaultSecretTransforms {
		if from := t.AddKeysFrom; from != nil && from.SecretRef != nil && from.SecretRef.Namespace != e.GetNamespace() {
			errs = append(errs, field.Invalid(path.Index(i).Child("addKeysFrom", "secretRef", "namespace"), from.SecretRef.Namespace, "must be the object's own namespace"))
		}
	}
	return errs
}

func plan(p v1beta1.Plan, path *field.Path) field.ErrorList {
	return name(p.ClassName(), looseName, path.Child(scoped(p, "clusterServiceClassRef", "serviceClassRef"), "name"))
}

func entryUpdate(e, old v1beta1.CatalogEntry, path *field.Path) field.ErrorList {
	return slices.Concat(
		apivalidation.ValidateImmutableField(e.EntrySpec().ExternalID, old.EntrySpec().ExternalID, path.Child("externalID")),
		apivalidation.ValidateImmutableField(e.BrokerName(), old.BrokerName(), brokerNamePath(e, path)),
	)
}

func brokerNamePath(e v1beta1.CatalogEntry, spec *field.Path) *field.Path {
	return spec.Child(scoped(e, "clusterServiceBrokerName", "serviceBrokerName"))
}

// scoped returns the one of two spellings that suits obj's scope.
func scoped(obj metav1.Object, cluster, namespaced string) string {
	if obj.GetNamespace() == "" {
		return cluster
	}
	return namespaced
}
