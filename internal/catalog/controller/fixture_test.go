//go:build integration

package controller_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// fixture is a namespace and a broker. The broker and its one service, which
// has the plans small and big, are named as the namespace is.
type fixture struct {
	*testing.T
	name    string
	service osb.Service
	fake    *osbtest.Broker
	// broker is cluster-scoped, unless a test says otherwise before it registers it.
	broker v1beta1.Broker
}

// setup returns the fixture of a parallel test, with the broker registered.
func setup(t *testing.T, edits ...func(*osb.Service)) *fixture {
	t.Parallel()
	return newFixture(t, edits...).register()
}

func newFixture(t *testing.T, edits ...func(*osb.Service)) *fixture {
	f := &fixture{T: t, name: env.Namespace(t)}
	f.service = osbtest.Service(f.name, "small", "big")
	for _, edit := range edits {
		edit(&f.service)
	}
	f.fake = osbtest.New(t, f.service)
	f.broker = v1beta1.NewBroker("", f.name)
	f.broker.BrokerSpec().URL = f.fake.URL
	return f
}

// namespaced makes the broker a ServiceBroker.
func (f *fixture) namespaced() *fixture {
	f.broker = v1beta1.NewBroker(f.name, f.name)
	f.broker.BrokerSpec().URL = f.fake.URL
	return f
}

// withPassword has the broker ask for a password, and returns a Secret that gives another.
func (f *fixture) withPassword(asked, given string) *corev1.Secret {
	for _, call := range []osbtest.Call{osbtest.Catalog, osbtest.Provision, osbtest.Deprovision, osbtest.Bind, osbtest.Unbind} {
		f.fake.Handle(call, func(r osbtest.Request) osbtest.Reply {
			if _, password, _ := r.BasicAuth(); password != asked {
				return osbtest.Refusal(401, "", "wrong password "+password)
			}
			return osbtest.Reply{}
		})
	}
	switch broker := f.broker.(type) {
	case *v1beta1.ClusterServiceBroker:
		broker.Spec.AuthInfo = &v1beta1.ClusterServiceBrokerAuthInfo{Basic: &v1beta1.ClusterAuthConfig{SecretRef: &v1beta1.ObjectReference{Namespace: f.name, Name: "auth"}}}
	case *v1beta1.ServiceBroker:
		broker.Spec.AuthInfo = &v1beta1.ServiceBrokerAuthInfo{Basic: &v1beta1.AuthConfig{SecretRef: &v1beta1.LocalObjectReference{Name: "auth"}}}
	}
	return f.secret("auth", map[string]string{"username": "catalog", "password": given})
}

func (f *fixture) register() *fixture {
	f.Helper()
	f.await(create(f, f.broker), v1beta1.ReasonFetchedCatalog)
	return f
}

// relist has the broker offer services, and returns once the catalog has taken that in.
func (f *fixture) relist(reason string, services ...osb.Service) metav1.Condition {
	f.Helper()
	f.fake.SetServices(services...)
	f.change(f.broker, func() { f.broker.BrokerSpec().RelistRequests++ })
	return f.await(f.broker, reason)
}

func (f *fixture) class() v1beta1.Class {
	return v1beta1.NewClass(f.broker.GetNamespace(), lookup.ObjectName(f.service.ID))
}

func (f *fixture) planID(name string) string { return f.name + "-" + name + "-id" }

func (f *fixture) plan(name string) v1beta1.Plan {
	return v1beta1.NewPlan(f.broker.GetNamespace(), lookup.ObjectName(f.planID(name)))
}

// instance returns an instance of the small plan, not yet created.
func (f *fixture) instance(name string) *v1beta1.ServiceInstance {
	instance := &v1beta1.ServiceInstance{ObjectMeta: metav1.ObjectMeta{Namespace: f.name, Name: name}}
	if f.broker.GetNamespace() == "" {
		instance.Spec.ClusterServiceClassExternalName, instance.Spec.ClusterServicePlanExternalName = f.name, "small"
	} else {
		instance.Spec.ServiceClassExternalName, instance.Spec.ServicePlanExternalName = f.name, "small"
	}
	return instance
}

// binding returns a binding to the instance db, not yet created.
func (f *fixture) binding(name string) *v1beta1.ServiceBinding {
	return &v1beta1.ServiceBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: f.name, Name: name},
		Spec:       v1beta1.ServiceBindingSpec{InstanceRef: v1beta1.LocalObjectReference{Name: "db"}},
	}
}

func (f *fixture) provision(instance *v1beta1.ServiceInstance) *v1beta1.ServiceInstance {
	f.Helper()
	f.await(create(f, instance), v1beta1.ReasonProvisionedSuccessfully)
	return instance
}

func (f *fixture) bind(binding *v1beta1.ServiceBinding) *v1beta1.ServiceBinding {
	f.Helper()
	f.await(create(f, binding), v1beta1.ReasonInjectedBindResult)
	return binding
}

func (f *fixture) secret(name string, data map[string]string) *corev1.Secret {
	f.Helper()
	return create(f, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: f.name, Name: name}, StringData: data})
}

func (f *fixture) secretNamed(name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: f.name, Name: name}}
}

func (f *fixture) secretData(name string) map[string]string {
	f.Helper()
	data := map[string]string{}
	for key, value := range get(f, f.secretNamed(name)).Data {
		data[key] = string(value)
	}
	return data
}

// create makes obj. After the test it is abandoned, so that the controller does not retry a broker that has gone.
func create[T client.Object](f *fixture, obj T) T {
	f.Helper()
	f.must(env.Client.Create(f.Context(), obj))
	f.Cleanup(func() { abandon(lifetime, obj) })
	return obj
}

func abandon(ctx context.Context, obj client.Object) {
	if env.Client.Patch(ctx, obj, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))) == nil {
		_ = env.Client.Delete(ctx, obj) // The patch may have been all that it waited for.
	}
}

func get[T client.Object](f *fixture, obj T) T {
	f.Helper()
	f.must(env.Client.Get(f.Context(), client.ObjectKeyFromObject(obj), obj))
	return obj
}

// change reads obj, lets edit change it, and writes it back.
func (f *fixture) change(obj client.Object, edit func()) {
	f.Helper()
	backoff := retry.DefaultRetry
	backoff.Steps = 100
	f.must(retry.RetryOnConflict(backoff, func() error {
		get(f, obj)
		edit()
		return env.Client.Update(f.Context(), obj)
	}))
}

func (f *fixture) delete(obj client.Object) {
	f.Helper()
	f.must(env.Client.Delete(f.Context(), obj))
}

// remove deletes each object, and waits until it is gone.
func (f *fixture) remove(objects ...client.Object) {
	f.Helper()
	for _, obj := range objects {
		f.delete(obj)
		f.awaitGone(obj)
	}
}

func (f *fixture) awaitGone(objects ...client.Object) {
	f.Helper()
	for _, obj := range objects {
		testenv.Eventually(f, func(ctx context.Context) error {
			if err := env.Client.Get(ctx, client.ObjectKeyFromObject(obj), obj); !apierrors.IsNotFound(err) {
				return fmt.Errorf("%s is not gone (%w): %v", obj.GetName(), err, conditions(obj))
			}
			return nil
		})
	}
}

// until waits for obj to exist in a state in which done holds.
func (f *fixture) until(obj client.Object, what string, done func() bool) {
	f.Helper()
	testenv.Eventually(f, func(ctx context.Context) error {
		if err := env.Client.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil || done() {
			return err
		}
		return fmt.Errorf("%s is not %s: %v", obj.GetName(), what, conditions(obj))
	})
}

// await waits for the Ready condition of obj's present spec to have a reason, and returns it.
func (f *fixture) await(obj client.Object, reason string) metav1.Condition {
	f.Helper()
	var ready *metav1.Condition
	f.until(obj, reason, func() bool {
		ready = meta.FindStatusCondition(conditions(obj), v1beta1.ConditionReady)
		return ready != nil && ready.Reason == reason && (ready.ObservedGeneration == obj.GetGeneration() || ready.ObservedGeneration == 0)
	})
	return *ready
}

// awaitFailure waits until a request is given up and cleaned up after, and returns the last condition.
func (f *fixture) awaitFailure(obj client.Object) metav1.Condition {
	f.Helper()
	f.until(obj, "failed", func() bool {
		return v1beta1.LastConditionState(conditions(obj)) == v1beta1.ConditionFailed && !meta.IsStatusConditionTrue(conditions(obj), v1beta1.ConditionOrphanMitigation)
	})
	return conditions(obj)[len(conditions(obj))-1]
}

func conditions(obj client.Object) []metav1.Condition {
	switch obj := obj.(type) {
	case v1beta1.Broker:
		return obj.BrokerStatus().Conditions
	case *v1beta1.ServiceInstance:
		return obj.Status.Conditions
	case *v1beta1.ServiceBinding:
		return obj.Status.Conditions
	case *v1alpha1.ServiceName:
		return obj.Status.Conditions
	case *v1alpha1.PlanName:
		return obj.Status.Conditions
	}
	return nil
}

// awaitCalls waits until the broker has had a call at least count times.
func (f *fixture) awaitCalls(call osbtest.Call, count int) {
	f.Helper()
	testenv.Eventually(f, func(context.Context) error {
		if got := f.count(call); got < count {
			return fmt.Errorf("the broker has had %s %d times, not %d", call, got, count)
		}
		return nil
	})
}

func (f *fixture) count(call osbtest.Call) int { return len(f.fake.Requests(call)) }

func (f *fixture) last(call osbtest.Call) osbtest.Request {
	f.Helper()
	requests := f.fake.Requests(call)
	if len(requests) == 0 {
		f.Fatalf("the broker has had no %s", call)
	}
	return requests[len(requests)-1]
}

// sent returns the body of the last call of a kind.
func sent[T any](f *fixture, call osbtest.Call) (body T) {
	f.Helper()
	f.must(json.Unmarshal(f.last(call).Body, &body))
	return body
}

// events waits for an event with a reason, and returns all the events in the namespace.
func (f *fixture) events(reason string) []corev1.Event {
	f.Helper()
	var events corev1.EventList
	testenv.Eventually(f, func(ctx context.Context) error {
		if err := env.Client.List(ctx, &events, client.InNamespace(f.name)); err != nil {
			return err
		}
		for _, event := range events.Items {
			if event.Reason == reason {
				return nil
			}
		}
		return fmt.Errorf("there is no event %s", reason)
	})
	return events.Items
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		f.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// mentions checks that a text, or an error, has all the parts.
func (f *fixture) mentions(text any, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(text), part) {
			f.Errorf("%q does not mention %q", fmt.Sprint(text), part)
		}
	}
}

type object = map[string]any

func raw(text string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(text)} }

func from(secret, key string) []v1beta1.ParametersFromSource {
	return []v1beta1.ParametersFromSource{{SecretKeyRef: &v1beta1.SecretKeyReference{Name: secret, Key: key}}}
}
