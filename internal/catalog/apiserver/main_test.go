//go:build integration

package apiserver_test

import (
	"context"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// No controller runs in these tests. They act in its place, with its credentials.
var (
	env     *testenv.Env
	catalog *testenv.Catalog
)

func TestMain(m *testing.M) {
	testenv.Main(m, func(ctx context.Context, e *testenv.Env) (err error) {
		env = e
		catalog, err = env.StartCatalog(ctx)
		return err
	})
}

// scene is one test's namespace, and those who act in it.
type scene struct {
	*testing.T
	namespace string
	// alice and bob have the role edit.
	alice, bob, controller client.Client
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	s := &scene{T: t, namespace: env.Namespace(t), controller: testenv.ClientFor(t, catalog.ControllerConfig)}
	s.alice, s.bob = s.user("alice", "edit"), s.user("bob", "edit")
	return s
}

func (s *scene) user(name, clusterRole string) client.Client {
	env.Grant(s, s.namespace, name, clusterRole)
	return testenv.ClientFor(s, env.User(name, "developers"))
}

func (s *scene) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.namespace, Name: name}
}

// class makes a cluster-scoped class, whose object name, ID and external name are all the same.
func (s *scene) class(plans ...string) (*v1beta1.ClusterServiceClass, []*v1beta1.ClusterServicePlan) {
	s.Helper()
	class := &v1beta1.ClusterServiceClass{ObjectMeta: metav1.ObjectMeta{Name: "db-" + strings.ReplaceAll(rand.String(8), "z", "a")}}
	class.Spec.CatalogEntrySpec = v1beta1.CatalogEntrySpec{ExternalName: class.Name, ExternalID: class.Name, Description: "A database"}
	class.Spec.ClusterServiceBrokerName = "broker"
	s.ok(s.controller.Create(s.Context(), class))
	var made []*v1beta1.ClusterServicePlan
	for _, name := range plans {
		plan := &v1beta1.ClusterServicePlan{ObjectMeta: metav1.ObjectMeta{Name: class.Name + "-" + name}}
		plan.Spec.CatalogEntrySpec = v1beta1.CatalogEntrySpec{ExternalName: name, ExternalID: plan.Name, Description: "A size"}
		plan.Spec.ClusterServiceBrokerName, plan.Spec.ClusterServiceClassRef.Name = "broker", class.Name
		s.ok(s.controller.Create(s.Context(), plan))
		made = append(made, plan)
	}
	return class, made
}

// instance and binding return objects that are not created yet.
func (s *scene) instance(name, class, plan string) *v1beta1.ServiceInstance {
	instance := &v1beta1.ServiceInstance{ObjectMeta: s.meta(name)}
	instance.Spec.ClusterServiceClassExternalName, instance.Spec.ClusterServicePlanExternalName = class, plan
	return instance
}

func (s *scene) binding(name string) *v1beta1.ServiceBinding {
	binding := &v1beta1.ServiceBinding{ObjectMeta: s.meta(name)}
	binding.Spec.InstanceRef.Name = "db"
	return binding
}

func (s *scene) reload(obj client.Object) {
	s.Helper()
	s.ok(env.Client.Get(s.Context(), client.ObjectKeyFromObject(obj), obj))
}

func (s *scene) kubectl(stdin string, args ...string) string {
	s.Helper()
	output, err := testenv.Kubectl(s, env.Config, stdin, append([]string{"--namespace", s.namespace}, args...)...)
	if err != nil {
		s.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return output
}

func (s *scene) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) refused(err error, text string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		s.Errorf("got the error %v, want one with %q", err, text)
	}
}

func (s *scene) equal(got, want any) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("(-want +got):\n%s", diff)
	}
}

func (s *scene) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			s.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func raw(json string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(json)} }
