package validation

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/util/jsonpath"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

func binding(spec *v1beta1.ServiceBindingSpec, path *field.Path) field.ErrorList {
	return slices.Concat(
		subdomain(spec.InstanceRef.Name, path.Child("instanceRef", "name")),
		subdomain(spec.SecretName, path.Child("secretName")),
		request(&spec.RequestSpec, path),
		transforms(spec.SecretTransforms, path.Child("secretTransforms")),
	)
}

func transforms(list []v1beta1.SecretTransform, path *field.Path) field.ErrorList {
	if len(list) > MaxSecretTransforms {
		return field.ErrorList{field.TooMany(path, len(list), MaxSecretTransforms)}
	}
	var errs field.ErrorList
	for i, t := range list {
		errs = append(errs, transform(t, path.Index(i))...)
	}
	return errs
}

// transform holds only the keys that it writes to the rules of a Secret: those
// that it renames or removes are the broker's, and may be anything.
func transform(t v1beta1.SecretTransform, path *field.Path) field.ErrorList {
	var given []field.ErrorList
	if t.RenameKey != nil {
		path := path.Child("renameKey")
		given = append(given, append(required(t.RenameKey.From, path.Child("from")), secretKey(t.RenameKey.To, path.Child("to"))...))
	}
	if t.AddKey != nil {
		given = append(given, addKey(t.AddKey, path.Child("addKey")))
	}
	if t.AddKeysFrom != nil {
		given = append(given, secretRef(t.AddKeysFrom.SecretRef, path.Child("addKeysFrom", "secretRef")))
	}
	if t.RemoveKey != nil {
		given = append(given, required(t.RemoveKey.Key, path.Child("removeKey", "key")))
	}
	if len(given) != 1 {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, "must have exactly one of renameKey, addKey, addKeysFrom and removeKey")}
	}
	return given[0]
}

func addKey(t *v1beta1.AddKeyTransform, path *field.Path) field.ErrorList {
	errs := secretKey(t.Key, path.Child("key"))
	if t.JSONPathExpression != nil {
		if _, err := jsonpath.Parse(t.Key, *t.JSONPathExpression); err != nil {
			errs = append(errs, field.Invalid(path.Child("jsonPathExpression"), field.OmitValueType{}, err.Error()))
		}
	}
	return errs
}
