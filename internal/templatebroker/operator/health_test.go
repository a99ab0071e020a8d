//go:build integration

package operator_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// The tests of the client's health and repair are here, where there is a catalog with a template broker.

// user is an editor with the instance "it", in a namespace whose workloads become ready.
type user struct {
	*services.Client
	t     *testing.T
	order services.Order
}

func newUser(t *testing.T, class string, parameters map[string]any) user {
	namespace := env.Namespace(t)
	env.Grant(t, namespace, "editor", "edit")
	c, err := services.New(env.User("editor"), namespace)
	must(t, err)
	go wait.UntilWithContext(t.Context(), func(ctx context.Context) { runWorkloads(ctx, namespace) }, 20*time.Millisecond)

	u := user{c, t, services.Order{Name: "it", Class: class, Parameters: parameters}}
	t.Cleanup(func() { must(t, c.Deprovision(context.Background(), "it", services.Removal{Unbind: true})) })
	u.ensure(true)
	return u
}

// runWorkloads does the controllers' part. It ignores errors, since the next call tries again.
func runWorkloads(ctx context.Context, namespace string) {
	key := client.ObjectKey{Namespace: namespace, Name: "it"}
	if s := (&appsv1.StatefulSet{}); env.Client.Get(ctx, key, s) == nil && s.Status.ObservedGeneration != s.Generation {
		n := *s.Spec.Replicas
		s.Status = appsv1.StatefulSetStatus{ObservedGeneration: s.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n}
		_ = env.Client.Status().Update(ctx, s)
	}
	if d := (&appsv1.Deployment{}); env.Client.Get(ctx, key, d) == nil && d.Status.ObservedGeneration != d.Generation {
		n := *d.Spec.Replicas
		d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n}
		_ = env.Client.Status().Update(ctx, d)
	}
	key.Name += "-data"
	if claim := (&corev1.PersistentVolumeClaim{}); env.Client.Get(ctx, key, claim) == nil && claim.Status.Phase != corev1.ClaimBound {
		claim.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound, Capacity: claim.Spec.Resources.Requests}
		_ = env.Client.Status().Update(ctx, claim)
	}
}

func (u user) ensure(wantChange bool) {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), time.Minute)
	defer cancel()
	if changed, err := u.Ensure(ctx, u.order); err != nil || changed != wantChange {
		u.t.Fatalf("Ensure gave %t, %v", changed, err)
	}
	u.is(services.Healthy, "")
}

// is wants the instance to have that health, both by itself and in the namespace's list.
func (u user) is(state services.HealthState, message string) services.Instance {
	u.t.Helper()
	alone, err := u.Health(u.t.Context(), "it")
	must(u.t, err)
	all, err := u.Instances(u.t.Context())
	must(u.t, err)
	if alone != all[0].Health || alone.State != state || !strings.Contains(alone.Message, message) {
		u.t.Fatalf("got %+v and in the list %+v, want %s with %q", alone, all[0].Health, state, message)
	}
	return all[0]
}

func TestAnInstanceWhoseWorkloadIsGoneOrScaledToZeroIsRepaired(t *testing.T) {
	u := newUser(t, "postgresql", nil)
	u.ensure(false)
	must(t, env.Client.Delete(t.Context(), get[appsv1.StatefulSet](t, u.Namespace, "it")))
	if instance := u.is(services.Unhealthy, "StatefulSet it: missing"); !instance.Status.Ready {
		t.Errorf("the catalog's status is %+v", instance.Status)
	}
	u.ensure(true)

	edit(t, u.Namespace, "it", func(s *appsv1.StatefulSet) { s.Spec.Replicas = new(int32(0)) })
	u.is(services.Unhealthy, "StatefulSet it: scaled to 0")
	if updated, err := u.Repair(t.Context(), "it"); !updated || err != nil {
		t.Fatalf("Repair gave %t, %v", updated, err)
	}
	u.ensure(false)
}

func TestAnInstanceThatWantsNoReplicasIsHealthy(t *testing.T) {
	newUser(t, "static-site", map[string]any{"REPLICAS": "0"}).ensure(false)
}

func TestHealthSaysWhyAPodIsDownToWhoeverMayLook(t *testing.T) {
	u := newUser(t, "memcached", nil)
	edit := func(obj client.Object) { must(t, env.Client.Status().Update(t.Context(), obj)) }
	d := get[appsv1.Deployment](t, u.Namespace, "it")
	d.Status.ReadyReplicas, d.Status.AvailableReplicas = 0, 0
	edit(d)
	u.is(services.Starting, "0 of 1 pods are ready")

	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: u.Namespace, Name: "it-1", Labels: d.Spec.Template.Labels}, Spec: d.Spec.Template.Spec}
	testenv.Eventually(t, func(ctx context.Context) error { return env.Client.Create(ctx, pod) })
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "memcached", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}}}
	edit(pod)
	u.is(services.Unhealthy, "ImagePullBackOff")

	role := &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: u.Namespace},
		Rules:      []rbacv1.PolicyRule{{APIGroups: []string{v1beta1.GroupName}, Resources: []string{"serviceinstances"}, Verbs: []string{"get", "list"}}},
	}
	must(t, env.Client.Create(t.Context(), role))
	for role, want := range map[string]services.HealthState{"view": services.Unhealthy, role.Name: services.HealthUnknown} {
		env.Grant(t, u.Namespace, role, role)
		other, err := services.New(env.User(role), u.Namespace)
		must(t, err)
		user{Client: other, t: t}.is(want, "")
	}
}

func TestAnInstanceWithoutItsSecretsGetsNewOnesAndKeepsItsVolume(t *testing.T) {
	u := newUser(t, "postgresql", map[string]any{"DATABASE": "shop"})
	claim := get[corev1.PersistentVolumeClaim](t, u.Namespace, "it-data")
	must(t, env.Client.DeleteAllOf(t.Context(), &corev1.Secret{}, client.InNamespace(u.Namespace)))
	u.is(services.Unhealthy, "Secret it-postgresql: missing")

	u.ensure(true)
	server, binding := get[corev1.Secret](t, u.Namespace, "it-postgresql").Data, get[corev1.Secret](t, u.Namespace, "it").Data
	if string(binding["password"]) != string(server["password"]) || string(binding["database"]) != "shop" {
		t.Errorf("the binding has %s, and the server %s", binding, server)
	}
	if get[corev1.PersistentVolumeClaim](t, u.Namespace, "it-data").UID != claim.UID {
		t.Error("the claim was replaced")
	}
	u.ensure(false)
}

func TestARefusedUpdateLeavesAnInstanceThatDoesNotLookFailed(t *testing.T) {
	u := newUser(t, "redis", nil)
	_, err := u.Update(t.Context(), "it", services.Change{Parameters: map[string]any{"VOLUME_CAPACITY": "5Gi"}})
	if err == nil || !strings.Contains(err.Error(), "cannot grow to 5Gi") || !strings.Contains(fmt.Sprint(failure.Hints(err)), "is healthy") {
		t.Fatalf("got %v", err)
	}
	if status := u.is(services.Healthy, "").Status; status.State != services.NotUpdated || status.Ready {
		t.Errorf("got %+v", status)
	}
	u.ensure(true)
}

func TestAnInstanceFollowsAnEditOfItsTemplateButNotANewStarter(t *testing.T) {
	original := get[templatev1.Template](t, "templates", "memcached")
	t.Cleanup(func() {
		edit(t, "templates", "memcached", func(m *templatev1.Template) { m.Labels, m.ObjectLabels = original.Labels, original.ObjectLabels })
		must(t, testenv.Await(context.Background(), ready))
	})
	u := newUser(t, "memcached", nil)
	edit(t, u.Namespace, get[v1beta1.ServiceInstance](t, u.Namespace, "it").Spec.ExternalID, func(i *templatev1.TemplateInstance) {
		older := &i.Spec.Template
		older.ObjectLabels["version"] = "older"
		older.Labels[template.LabelStarter] = template.StarterDigest(older)
	})
	u.ensure(false)

	edit(t, "templates", "memcached", func(m *templatev1.Template) { m.ObjectLabels["version"] = "mine" })
	testenv.Eventually(t, func(context.Context) error {
		if now := u.is(services.Healthy, "").Template; !now.Changed {
			return fmt.Errorf("got %+v", now)
		}
		return nil
	})
	u.ensure(true)
	if got := get[corev1.Service](t, u.Namespace, "it").Labels["version"]; got != "mine" {
		t.Errorf("the Service is of version %q", got)
	}
	u.ensure(false)
}
