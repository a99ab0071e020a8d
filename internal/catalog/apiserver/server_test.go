//go:build integration

package apiserver_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/apiserver"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/etcd"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// It is not parallel, so no other test runs while the server is down.
func TestObjectsSurviveARestart(t *testing.T) {
	s := &scene{T: t, namespace: env.Namespace(t)}
	before, after := s.instance("db", "later", ""), s.instance("db", "", "")
	s.ok(env.Client.Create(t.Context(), before))
	s.ok(catalog.Restart(t.Context()))
	s.reload(after)
	s.equal(after, before)
}

// It is not parallel, so no other test reads the files while they are replaced.
func TestAReplacedCertificateIsServedWithoutARestart(t *testing.T) {
	env.ReplaceCertificate(t, catalog.Options.TLSDir, catalog.Options.Address, "catalog-apiserver.service-catalog.svc")
}

func TestABodyPastTheLimitIsRefused(t *testing.T) {
	s := newScene(t)
	instance := s.instance("db", "later", "")
	instance.Spec.Parameters = raw(`{"a": "` + strings.Repeat("x", 3<<20) + `"}`)
	s.refused(s.alice.Create(t.Context(), instance), "limit is 3145728")
}

func TestReplicasShareAnOutsideEtcd(t *testing.T) {
	s := newScene(t)
	dir, err := os.MkdirTemp("", "etcd") // The test's own folder has too long a path for a socket.
	s.ok(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	outside, err := etcd.Start(t.Context(), etcd.Config{DataDir: dir, SocketDir: dir})
	s.ok(err)
	t.Cleanup(outside.Stop)
	account, err := env.ServiceAccount(t.Context(), "service-catalog", "catalog-controller")
	s.ok(err)

	var replicas []rest.Interface
	for range 2 {
		port, err := testenv.FreePort()
		s.ok(err)
		options := apiserver.Options{
			Address: "127.0.0.1:" + strconv.Itoa(port), TLSDir: catalog.Options.TLSDir,
			EtcdServers: []string{outside.Endpoint}, EtcdPrefix: "/shared",
		}
		stop, err := catalog.Serve(t.Context(), options)
		t.Cleanup(stop)
		s.ok(err)
		replicas = append(replicas, s.direct(options.Address, account))
	}

	const names = "/apis/servicecatalog.k8s.io/v1alpha1/servicenames"
	s.ok(replicas[0].Post().AbsPath(names).Body([]byte(`{"metadata": {"name": "Shared"}, "spec": {"serviceGUID": "one"}}`)).Do(t.Context()).Error())
	found, err := replicas[1].Get().AbsPath(names, "Shared").DoRaw(t.Context())
	s.ok(err)
	s.contains(string(found), `"serviceGUID":"one"`)
}

// direct returns a client that calls a server without going through the cluster.
func (s *scene) direct(address string, credentials *rest.Config) rest.Interface {
	config := rest.CopyConfig(credentials)
	config.Host = "https://" + address
	c, err := discovery.NewDiscoveryClientForConfig(config)
	s.ok(err)
	return c.RESTClient()
}

func TestOnlyTheAggregatorMayNameTheCaller(t *testing.T) {
	s := newScene(t)
	for name, credentials := range map[string]*rest.Config{
		"no credentials":       rest.AnonymousClientConfig(env.Config),
		"a user's certificate": env.User("aggregator"),
	} {
		credentials.Wrap(func(next http.RoundTripper) http.RoundTripper {
			return transport.NewAuthProxyRoundTripper("admin", "", []string{"system:masters"}, nil, next)
		})
		err := s.direct(catalog.Options.Address, credentials).Get().AbsPath("/apis/servicecatalog.k8s.io/v1beta1/serviceinstances").Do(t.Context()).Error()
		if !apierrors.IsForbidden(err) && !apierrors.IsUnauthorized(err) {
			t.Errorf("with %s: got %v, want a refusal", name, err)
		}
	}
}

func TestTheChartsRolesGiveEachUserTheirShare(t *testing.T) {
	s := newScene(t)
	stranger, viewer := testenv.ClientFor(t, env.User("stranger")), s.user("victor", "view")
	for _, offer := range []client.ObjectList{&v1beta1.ClusterServiceClassList{}, &v1beta1.ClusterServicePlanList{}, &v1alpha1.ServiceNameList{}} {
		s.ok(stranger.List(t.Context(), offer))
	}
	s.refused(stranger.List(t.Context(), &v1beta1.ServiceInstanceList{}, client.InNamespace(s.namespace)), "forbidden")

	instance := s.instance("db", "later", "")
	s.refused(viewer.Create(t.Context(), instance), "forbidden")
	s.ok(s.user("ada", "admin").Create(t.Context(), instance))
	s.ok(viewer.Get(t.Context(), client.ObjectKeyFromObject(instance), instance))
	s.refused(s.alice.Status().Update(t.Context(), instance), "forbidden")
	s.refused(s.alice.List(t.Context(), &v1beta1.ClusterServiceBrokerList{}), "forbidden")
}

func TestANamespaceWithInstancesFinishesDeleting(t *testing.T) {
	s := newScene(t)
	instance := s.instance("db", "later", "")
	s.ok(s.alice.Create(t.Context(), instance))
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
	s.ok(env.Client.Delete(t.Context(), namespace))

	if err := env.Client.Create(t.Context(), s.binding("late")); !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		t.Errorf("a binding in a terminating namespace: got %v", err)
	}
	testenv.Eventually(t, func(context.Context) error {
		if s.reload(instance); instance.DeletionTimestamp == nil {
			return errors.New("the instance is not being deleted")
		}
		return nil
	})
	instance.Finalizers = nil
	s.ok(s.controller.Update(t.Context(), instance))
	testenv.Eventually(t, func(ctx context.Context) error {
		if err := env.Client.Get(ctx, client.ObjectKeyFromObject(namespace), namespace); !apierrors.IsNotFound(err) {
			return fmt.Errorf("the namespace is still there: %v", namespace.Status.Conditions)
		}
		return nil
	})
	s.refused(env.Client.Create(t.Context(), s.binding("later")), "not found")
}
