package apiserver

import (
	"context"
	"testing"

	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
)

func TestOnlyTheControllerIsReviewedWithoutTheObjectsName(t *testing.T) {
	cluster := authorizer.AuthorizerFunc(func(_ context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
		if a.GetName() == "" && a.GetVerb() == "patch" && a.GetNamespace() == "shop" && a.GetResource() == "serviceinstances" && a.GetSubresource() == "status" {
			return authorizer.DecisionAllow, "", nil
		}
		return authorizer.DecisionDeny, "", nil
	})
	for _, c := range []struct {
		user, verb, namespace string
		want                  authorizer.Decision
	}{
		{"controller", "patch", "shop", authorizer.DecisionAllow},
		// A role may yet allow these by name.
		{"controller", "update", "shop", authorizer.DecisionNoOpinion},
		{"controller", "patch", "other", authorizer.DecisionNoOpinion},
		{"editor", "patch", "shop", authorizer.DecisionNoOpinion},
	} {
		got, _, err := forAnyName(cluster, "controller").Authorize(t.Context(), authorizer.AttributesRecord{
			User: &user.DefaultInfo{Name: c.user}, Verb: c.verb, Namespace: c.namespace,
			ResourceRequest: true, Resource: "serviceinstances", Subresource: "status", Name: "db",
		})
		if got != c.want || err != nil {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}
