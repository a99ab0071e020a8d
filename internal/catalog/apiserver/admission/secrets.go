package admission

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/validation"
)

// access is something that the controller will do to a Secret because a field says so.
type access struct {
	field, verb string
	secret      v1beta1.ObjectReference
}

// secretsAreWithinReach lets users have the controller do with a Secret only what they could do themselves.
func (p *Plugin) secretsAreWithinReach(ctx context.Context, a admission.Attributes) error {
	accesses, terms := secretUse(a.GetObject())
	if a.GetOperation() == admission.Update {
		if _, oldTerms := secretUse(a.GetOldObject()); validation.Same(terms, oldTerms) {
			return nil
		}
	}
	for _, access := range accesses {
		request := authorizer.AttributesRecord{
			User:            a.GetUserInfo(),
			Verb:            access.verb,
			APIVersion:      "v1",
			Resource:        "secrets",
			Namespace:       access.secret.Namespace,
			Name:            access.secret.Name,
			ResourceRequest: true,
		}
		if access.verb == "create" {
			request.Name = "" // As in a real create, whose URL has no name.
		}
		switch decision, _, err := p.authorizer.Authorize(ctx, request); {
		case decision == authorizer.DecisionAllow:
		case err != nil:
			return fmt.Errorf("review access to a Secret: %w", err)
		default:
			return refuse("%s: user %q cannot %s the Secret %q in the namespace %q",
				access.field, request.User.GetName(), access.verb, access.secret.Name, access.secret.Namespace)
		}
	}
	return nil
}

// secretUse returns what obj has the controller do with Secrets, and the terms
// on which it does: the fields that need a new review when they change.
func secretUse(obj runtime.Object) (accesses []access, terms any) {
	switch obj := obj.(type) {
	case v1beta1.Broker:
		basic, bearer := obj.AuthSecrets()
		if secret := cmp.Or(basic, bearer); secret != nil {
			accesses = []access{{"spec.authInfo", "get", *secret}}
		}
		// Whoever changes where the credentials are sent could learn them.
		spec := obj.BrokerSpec()
		return accesses, []any{basic, bearer, spec.URL, spec.CABundle, spec.InsecureSkipTLSVerify}
	case v1beta1.CatalogEntry:
		transforms := obj.EntrySpec().DefaultSecretTransforms
		return transformReads("spec.defaultSecretTransforms", transforms), transforms
	case *v1beta1.ServiceInstance:
		return parameterReads(obj.Namespace, obj.Spec.ParametersFrom), obj.Spec.ParametersFrom
	case *v1beta1.ServiceBinding: // Its spec never changes.
		return slices.Concat(
			parameterReads(obj.Namespace, obj.Spec.ParametersFrom),
			transformReads("spec.secretTransforms", obj.Spec.SecretTransforms),
			[]access{{"spec.secretName", "create", v1beta1.ObjectReference{Namespace: obj.Namespace, Name: obj.Spec.SecretName}}},
		), nil
	}
	return nil, nil
}

func parameterReads(namespace string, sources []v1beta1.ParametersFromSource) []access {
	var reads []access
	for i, source := range sources {
		reads = append(reads, access{fmt.Sprintf("spec.parametersFrom[%d]", i), "get", v1beta1.ObjectReference{Namespace: namespace, Name: source.SecretKeyRef.Name}})
	}
	return reads
}

func transformReads(field string, transforms []v1beta1.SecretTransform) []access {
	var reads []access
	for i, transform := range transforms {
		if from := transform.AddKeysFrom; from != nil {
			reads = append(reads, access{fmt.Sprintf("%s[%d].addKeysFrom", field, i), "get", *from.SecretRef})
		}
	}
	return reads
}
