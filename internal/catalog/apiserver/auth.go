package apiserver

import (
	"context"
	"errors"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/apis/apiserver"
	"k8s.io/apiserver/pkg/authentication/authenticatorfactory"
	"k8s.io/apiserver/pkg/authentication/request/headerrequest"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	"k8s.io/apiserver/pkg/authorization/path"
	"k8s.io/apiserver/pkg/authorization/union"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	"k8s.io/apiserver/pkg/server/healthz"
	"k8s.io/apiserver/pkg/server/options"
	"k8s.io/client-go/kubernetes"
)

// reviewTTL is how long the cluster's acceptance of a token, or of a request,
// is remembered. Its refusal of a request is not, so a new role works at once.
const reviewTTL = 10 * time.Second

// delegateAuthentication believes the cluster's aggregator about who is calling,
// and has the cluster review the token of anyone who calls directly. It does what
// the library's options do, but those can reach the cluster only through a file.
func delegateAuthentication(ctx context.Context, config *genericapiserver.Config, core kubernetes.Interface) error {
	const settings = "extension-apiserver-authentication"
	ca, err := dynamiccertificates.NewDynamicCAFromConfigMapController("aggregator-ca", metav1.NamespaceSystem, settings, "requestheader-client-ca-file", core)
	if err != nil {
		return err
	}
	// The server starts ca, since it is its client CA.
	config.SecureServing.ClientCA = ca
	config.AddReadyzChecks(healthz.NamedCheck("aggregator-ca", func(*http.Request) error {
		if len(ca.CurrentCABundleContent()) == 0 {
			return errors.New("no requestheader-client-ca-file in the ConfigMap kube-system/" + settings + " yet")
		}
		return nil
	}))

	headers := headerrequest.NewRequestHeaderAuthRequestController(settings, metav1.NamespaceSystem, core,
		"requestheader-username-headers", "requestheader-uid-headers", "requestheader-group-headers",
		"requestheader-extra-headers-prefix", "requestheader-allowed-names")
	if err := headers.RunOnce(ctx); err != nil {
		return err
	}
	go headers.Run(ctx, 1)
	config.Authentication.RequestHeaderConfig = &authenticatorfactory.RequestHeaderConfig{
		CAContentProvider:   ca,
		UsernameHeaders:     headerrequest.StringSliceProviderFunc(headers.UsernameHeaders),
		UIDHeaders:          headerrequest.StringSliceProviderFunc(headers.UIDHeaders),
		GroupHeaders:        headerrequest.StringSliceProviderFunc(headers.GroupHeaders),
		ExtraHeaderPrefixes: headerrequest.StringSliceProviderFunc(headers.ExtraHeaderPrefixes),
		AllowedClientNames:  headerrequest.StringSliceProviderFunc(headers.AllowedClientNames),
	}

	config.Authentication.Authenticator, _, err = authenticatorfactory.DelegatingAuthenticatorConfig{
		Anonymous:                &apiserver.AnonymousAuthConfig{Enabled: true}, // The kubelet's probes have no credentials.
		RequestHeaderConfig:      config.Authentication.RequestHeaderConfig,
		TokenAccessReviewClient:  core.AuthenticationV1(),
		TokenAccessReviewTimeout: 10 * time.Second,
		WebhookRetryBackoff:      options.DefaultAuthWebhookRetryBackoff(),
		CacheTTL:                 reviewTTL,
	}.New()
	return err
}

// delegateAuthorization has the cluster decide on everything but probes.
func delegateAuthorization(config *genericapiserver.Config, core kubernetes.Interface, controller string) error {
	probes, err := path.NewAuthorizer([]string{"/healthz", "/livez", "/readyz"})
	if err != nil {
		return err
	}
	cluster, err := authorizerfactory.DelegatingAuthorizerConfig{
		SubjectAccessReviewClient: core.AuthorizationV1(),
		WebhookRetryBackoff:       options.DefaultAuthWebhookRetryBackoff(),
		AllowCacheTTL:             reviewTTL,
	}.New()
	if err != nil {
		return err
	}
	config.Authorization.Authorizer, err = union.New(
		union.NamedAuthorizer{AuthorizerName: "masters", Authorizer: authorizerfactory.NewPrivilegedGroups(user.SystemPrivilegedGroup)},
		union.NamedAuthorizer{AuthorizerName: "probes", Authorizer: probes},
		union.NamedAuthorizer{AuthorizerName: "controller", Authorizer: forAnyName(cluster, controller)},
		union.NamedAuthorizer{AuthorizerName: "cluster", Authorizer: cluster},
	)
	return err
}

// forAnyName allows one user's request if the cluster would allow it for every object of
// the kind. That answer is remembered once, where one for each object would cost a review each.
func forAnyName(cluster authorizer.UnconditionalAuthorizer, username string) authorizer.AuthorizerFunc {
	return func(ctx context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
		if a.GetUser().GetName() != username || a.GetName() == "" {
			return authorizer.DecisionNoOpinion, "", nil
		}
		decision, reason, _ := cluster.Authorize(ctx, authorizer.AttributesRecord{ // The review by name reports a failure.
			User: a.GetUser(), Verb: a.GetVerb(), Namespace: a.GetNamespace(), ResourceRequest: true,
			APIGroup: a.GetAPIGroup(), APIVersion: a.GetAPIVersion(), Resource: a.GetResource(), Subresource: a.GetSubresource(),
		})
		if decision != authorizer.DecisionAllow {
			return authorizer.DecisionNoOpinion, "", nil
		}
		return decision, reason, nil
	}
}
