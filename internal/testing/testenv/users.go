package testenv

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube"
)

// User returns the credentials of a user, who has no rights until they are granted.
func (e *Env) User(name string, groups ...string) *rest.Config {
	pair := e.ca.issue(name, groups, nil)
	return kube.Tune(&rest.Config{
		Host:            e.Config.Host,
		TLSClientConfig: rest.TLSClientConfig{CAData: pair.ca, CertData: pair.certificate, KeyData: pair.key},
	})
}

// ServiceAccount returns the credentials of a service account that exists. They hold a real token.
func (e *Env) ServiceAccount(ctx context.Context, namespace, name string) (*rest.Config, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	request := &authenticationv1.TokenRequest{}
	if err := e.Client.SubResource("token").Create(ctx, account, request); err != nil {
		return nil, fmt.Errorf("get a token for %s/%s: %w", namespace, name, err)
	}
	config := rest.AnonymousClientConfig(e.Config)
	config.BearerToken = request.Status.Token
	return config, nil
}

// Pod returns a service account's credentials as a pod has them once the kubelet
// has rotated its token: the one that was read at the start is void, and the
// file has the next. A server that runs on them fails unless it reads the file.
func (e *Env) Pod(ctx context.Context, namespace, account string) (*rest.Config, error) {
	config, err := e.ServiceAccount(ctx, namespace, account)
	if err != nil {
		return nil, err
	}
	token := config.BearerToken
	config.BearerToken, config.BearerTokenFile = "expired", e.path("token-"+rand.Text())
	return config, os.WriteFile(config.BearerTokenFile, []byte(token), 0o600)
}

// ClientFor returns a client with the given credentials.
func ClientFor(t testing.TB, config *rest.Config) client.WithWatch {
	t.Helper()
	c, err := kube.NewClient(config)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// Namespace makes a namespace for one test. It is not deleted, since the whole environment is.
func (e *Env) Namespace(t testing.TB) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	if err := e.Client.Create(t.Context(), namespace); err != nil {
		t.Fatal(err)
	}
	return namespace.Name
}

// Grant binds user to a cluster role, such as edit, in namespace. It returns once that is in force.
func (e *Env) Grant(t testing.TB, namespace, user, clusterRole string) {
	t.Helper()
	role := &rbacv1.ClusterRole{}
	if err := e.Client.Get(t.Context(), client.ObjectKey{Name: clusterRole}, role); err != nil {
		t.Fatal(err)
	}
	if err := e.Client.Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "grant-"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: clusterRole},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
	}); err != nil {
		t.Fatal(err)
	}
	rule := role.Rules[0]
	access := authorizationv1.ResourceAttributes{
		Namespace: namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0], Name: cmp.Or(rule.ResourceNames...),
	}
	Eventually(t, func(ctx context.Context) error {
		if allowed, err := kube.Allowed(ctx, e.Client, kube.User{Username: user}, access); err != nil || allowed {
			return err
		}
		return fmt.Errorf("%s does not have the role %s yet", user, clusterRole)
	})
}

// rolesAggregated fails until each aggregated cluster role has the rules of all that it selects.
func (e *Env) rolesAggregated(ctx context.Context) error {
	var roles rbacv1.ClusterRoleList
	if err := e.Client.List(ctx, &roles); err != nil {
		return err
	}
	for _, whole := range roles.Items {
		if whole.AggregationRule == nil {
			continue
		}
		for _, part := range roles.Items {
			if part.Labels["rbac.authorization.k8s.io/aggregate-to-"+whole.Name] != "true" {
				continue
			}
			for _, rule := range part.Rules {
				if !slices.ContainsFunc(whole.Rules, func(r rbacv1.PolicyRule) bool { return equality.Semantic.DeepEqual(r, rule) }) {
					return fmt.Errorf("the role %s lacks the rules of %s", whole.Name, part.Name)
				}
			}
		}
	}
	return nil
}
