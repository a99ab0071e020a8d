package validation

import (
	"cmp"
	"crypto/x509"
	"net/url"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

func broker(b v1beta1.Broker, path *field.Path) field.ErrorList {
	spec := b.BrokerSpec()
	errs := slices.Concat(
		brokerURL(spec.URL, path.Child("url")),
		oneOf(spec.RelistBehavior, path.Child("relistBehavior"), v1beta1.RelistBehaviorDuration, v1beta1.RelistBehaviorManual),
		apivalidation.ValidateNonnegativeField(spec.RelistRequests, path.Child("relistRequests")),
		oneOf(cmp.Or(spec.UpdateParameters, v1beta1.UpdateParametersAll), path.Child("updateParameters"), v1beta1.UpdateParametersAll, v1beta1.UpdateParametersChanged),
		authInfo(b, path.Child("authInfo")),
	)
	switch {
	case len(spec.CABundle) == 0:
	case spec.InsecureSkipTLSVerify:
		errs = append(errs, field.Forbidden(path.Child("caBundle"), "cannot be used with insecureSkipTLSVerify"))
	case !x509.NewCertPool().AppendCertsFromPEM(spec.CABundle):
		errs = append(errs, field.Invalid(path.Child("caBundle"), field.OmitValueType{}, "must hold a PEM certificate"))
	}
	if interval := spec.RelistDuration; interval != nil && interval.Duration <= 0 {
		errs = append(errs, field.Invalid(path.Child("relistDuration"), interval.Duration.String(), "must be greater than zero"))
	}
	if limits := spec.CatalogRestrictions; limits != nil {
		path := path.Child("catalogRestrictions")
		keys := []string{v1beta1.RestrictionName, v1beta1.FieldExternalName, v1beta1.FieldExternalID}
		errs = append(errs, restrictions(limits.ServiceClass, keys, path.Child("serviceClass"))...)
		keys = append(keys, v1beta1.RestrictionFree, scoped(b, v1beta1.RestrictionClusterServiceClassName, v1beta1.RestrictionServiceClassName))
		errs = append(errs, restrictions(limits.ServicePlan, keys, path.Child("servicePlan"))...)
	}
	return errs
}

func brokerURL(text string, path *field.Path) field.ErrorList {
	if text == "" {
		return required(text, path)
	}
	if u, err := url.Parse(text); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		// The value may hold a password.
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, "must be an http or https URL")}
	}
	if strings.ContainsAny(text, "?#") { // Either would swallow the protocol's path, and send every call to one of the user's choosing.
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, "may not have a query or a fragment")}
	}
	return nil
}

func authInfo(b v1beta1.Broker, path *field.Path) field.ErrorList {
	var given bool
	switch b := b.(type) {
	case *v1beta1.ClusterServiceBroker:
		given = b.Spec.AuthInfo != nil
	case *v1beta1.ServiceBroker:
		given = b.Spec.AuthInfo != nil
	}
	switch basic, bearer := b.AuthSecrets(); {
	case basic != nil && bearer != nil:
		return field.ErrorList{field.Forbidden(path.Child("bearer"), "cannot be used with basic")}
	case basic != nil:
		return secretRef(basic, path.Child("basic", "secretRef"))
	case bearer != nil:
		return secretRef(bearer, path.Child("bearer", "secretRef"))
	case given:
		return field.ErrorList{field.Required(path, "must have basic.secretRef or bearer.secretRef")}
	}
	return nil
}

func restrictions(conditions, keys []string, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for i, condition := range conditions {
		requirements, err := labels.ParseToRequirements(condition)
		if err != nil {
			errs = append(errs, field.Invalid(path.Index(i), condition, err.Error()))
		}
		for _, requirement := range requirements {
			errs = append(errs, oneOf(requirement.Key(), path.Index(i), keys...)...)
		}
	}
	return errs
}
