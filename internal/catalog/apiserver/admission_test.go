//go:build integration

package apiserver_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

func TestAnInstanceWithoutAPlanGetsTheDefaultOne(t *testing.T) {
	s := newScene(t)
	class, plans := s.class("small", "big")
	instance := s.instance("db", "", "")
	instance.Spec.ClusterServiceClassExternalID = class.Spec.ExternalID
	s.refused(s.alice.Create(t.Context(), instance), "big, small")

	plans[0].Annotations = map[string]string{v1beta1.AnnotationDefaultPlan: "true"}
	s.ok(env.Client.Update(t.Context(), plans[0]))
	s.ok(s.alice.Create(t.Context(), instance))
	s.equal(instance.Spec.ClusterServicePlanExternalID, plans[0].Spec.ExternalID)
}

func TestAnInstanceMayComeBeforeItsClass(t *testing.T) {
	s := newScene(t)
	output := s.kubectl(`{"apiVersion": "servicecatalog.k8s.io/v1beta1", "kind": "ServiceInstance", "metadata": {"name": "db"},
"spec": {"clusterServiceClassExternalName": "later"}}`, "create", "-f", "-")
	s.contains(output, `Warning: there is no class "later"`, "db created")
}

func TestWhatABrokerRemovedTakesNoNewInstancesButStillBinds(t *testing.T) {
	s := newScene(t)
	class, plans := s.class("small", "big")
	s.ok(s.alice.Create(t.Context(), s.instance("db", class.Name, "big")))
	plans[1].Status.RemovedFromBrokerCatalog = true
	s.ok(s.controller.Status().Update(t.Context(), plans[1]))
	s.refused(s.alice.Create(t.Context(), s.instance("second", class.Name, "big")), "removed from its broker's catalog")

	s.ok(s.controller.Create(t.Context(), &v1alpha1.ServiceName{
		ObjectMeta: metav1.ObjectMeta{Name: class.Name},
		Spec:       v1alpha1.ServiceNameSpec{ServiceGUID: class.Name},
		Status:     v1alpha1.NameStatus{RemovedFromBrokerCatalog: true},
	}))
	s.refused(s.alice.Create(t.Context(), s.instance("third", class.Name, "small")), "removed from its broker's catalog")
	s.ok(s.alice.Create(t.Context(), s.binding("app")))
}

func TestAPlanChangeNeedsTheBrokersConsent(t *testing.T) {
	s := newScene(t)
	class, plans := s.class("small", "big")
	instance := s.instance("db", class.Name, "smal")
	changeTo := func(plan string) error {
		return s.alice.Patch(t.Context(), instance, merge(`{"spec": {"clusterServicePlanExternalName": "`+plan+`"}}`))
	}
	s.ok(s.alice.Create(t.Context(), instance))
	s.ok(changeTo("small"))

	lookup.SetRefs(instance, class, plans[0])
	s.ok(s.controller.Update(t.Context(), instance))
	instance.Status.ExternalProperties = &v1beta1.ServiceInstancePropertiesState{ClusterServicePlanExternalName: "small", ClusterServicePlanExternalID: plans[0].Name}
	s.ok(s.controller.Status().Update(t.Context(), instance))
	s.refused(changeTo("big"), `does not allow a change from the plan "small"`)

	plans[0].Spec.PlanUpdatable = new(true)
	s.ok(s.controller.Update(t.Context(), plans[0]))
	s.ok(changeTo("absent"))
	s.ok(changeTo("big"))

	s.ok(s.controller.Status().Patch(t.Context(), instance, merge(`{"status": {"currentOperation": "Update"}}`)))
	s.ok(changeTo("small"))
}

func TestAnInstanceThatIsBeingDeletedTakesNoBindings(t *testing.T) {
	s := newScene(t)
	instance := s.instance("db", "later", "")
	s.ok(s.alice.Create(t.Context(), instance))
	s.ok(s.alice.Delete(t.Context(), instance))
	s.refused(s.alice.Create(t.Context(), s.binding("app")), "is being deleted")
}

func TestAnExternalIDCannotBeTakenFromAnotherNamespace(t *testing.T) {
	s := newScene(t)
	theirs, theirBinding := s.instance("db", "later", ""), s.binding("app")
	theirs.Namespace = env.Namespace(t)
	theirBinding.Namespace = theirs.Namespace
	s.ok(env.Client.Create(t.Context(), theirs))
	s.ok(env.Client.Create(t.Context(), theirBinding))

	mine, myBinding := s.instance("db", "later", ""), s.binding("app")
	mine.Spec.ExternalID, myBinding.Spec.ExternalID = theirs.Spec.ExternalID, theirBinding.Spec.ExternalID
	s.refused(s.alice.Create(t.Context(), mine), "spec.externalID: another ServiceInstance")
	s.refused(s.alice.Create(t.Context(), myBinding), "spec.externalID: another ServiceBinding")
}

func TestOfManyWhoAskForOneExternalIDAtOnceOneGetsIt(t *testing.T) {
	s := newScene(t)
	var created atomic.Int32
	var group sync.WaitGroup
	for i := range 16 {
		instance := s.instance(fmt.Sprint("db", i), "later", "")
		instance.Spec.ExternalID = s.namespace
		group.Go(func() {
			if err := s.alice.Create(t.Context(), instance); err != nil {
				s.refused(err, "another ServiceInstance")
			} else {
				created.Add(1)
			}
		})
	}
	group.Wait()
	s.equal(created.Load(), int32(1))
}

// catalogOnly returns a user who may do anything to the catalog's kinds, and nothing to Secrets.
func (s *scene) catalogOnly() client.Client {
	s.ok(env.Client.Create(s.Context(), &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: s.namespace},
		Rules:      []rbacv1.PolicyRule{{APIGroups: []string{v1beta1.GroupName}, Resources: []string{"*"}, Verbs: []string{"*"}}},
	}))
	s.ok(env.Client.Create(s.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: s.namespace},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: s.namespace},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: s.namespace}},
	}))
	c := testenv.ClientFor(s, env.User(s.namespace))
	testenv.Eventually(s, func(ctx context.Context) error { return c.List(ctx, &v1beta1.ClusterServiceBrokerList{}) })
	return c
}

func (s *scene) brokerWithSecret() *v1beta1.ServiceBroker {
	broker := &v1beta1.ServiceBroker{ObjectMeta: s.meta("broker")}
	broker.Spec.URL = "https://broker.example.com"
	broker.Spec.AuthInfo = &v1beta1.ServiceBrokerAuthInfo{Basic: &v1beta1.AuthConfig{SecretRef: &v1beta1.LocalObjectReference{Name: "auth"}}}
	return broker
}

func keysFrom(namespace string) []v1beta1.SecretTransform {
	return []v1beta1.SecretTransform{{AddKeysFrom: &v1beta1.AddKeysFromTransform{SecretRef: &v1beta1.ObjectReference{Namespace: namespace, Name: "keys"}}}}
}

func TestASecretCanBeNamedOnlyBySomeoneWhoMayUseIt(t *testing.T) {
	s := newScene(t)
	instance := s.instance("db", "later", "")
	instance.Spec.ParametersFrom = []v1beta1.ParametersFromSource{{SecretKeyRef: &v1beta1.SecretKeyReference{Name: "extra", Key: "json"}}}
	withParameters, withKeys := s.binding("parameters"), s.binding("keys")
	withParameters.Spec.ParametersFrom, withKeys.Spec.SecretTransforms = instance.Spec.ParametersFrom, keysFrom("")
	class := &v1beta1.ServiceClass{ObjectMeta: s.meta("class")}
	class.Spec.ServiceBrokerName = "broker"
	class.Spec.CatalogEntrySpec = v1beta1.CatalogEntrySpec{ExternalName: "db", ExternalID: "db", Description: "A database"}
	class.Spec.DefaultSecretTransforms = keysFrom("")

	outsider := s.catalogOnly()
	for _, c := range []struct {
		object client.Object
		field  string
	}{
		{s.brokerWithSecret(), "spec.authInfo"},
		{instance, "spec.parametersFrom[0]"},
		{withParameters, "spec.parametersFrom[0]"},
		{withKeys, "spec.secretTransforms[0].addKeysFrom"},
		{s.binding("plain"), "spec.secretName"},
		{class, "spec.defaultSecretTransforms[0].addKeysFrom"},
	} {
		s.refused(outsider.Create(t.Context(), c.object), c.field+": user")
		s.ok(s.alice.Create(t.Context(), c.object))
		s.ok(outsider.Patch(t.Context(), c.object, merge(`{"metadata": {"labels": {"harmless": "true"}}}`)))
	}
	s.equal(withKeys.Spec.SecretTransforms, keysFrom(s.namespace))
	s.refused(outsider.Patch(t.Context(), instance, merge(`{"spec": {"parametersFrom": [{"secretKeyRef": {"name": "extra", "key": "other"}}]}}`)), "cannot get")
}

func TestAnEditorCannotReachAnotherNamespacesSecret(t *testing.T) {
	s := newScene(t)
	binding := s.binding("app")
	binding.Spec.SecretTransforms = keysFrom("kube-system")
	s.refused(s.alice.Create(t.Context(), binding), `user "alice" cannot get the Secret "keys" in the namespace "kube-system"`)

	_, plans := s.class("small")
	plans[0].Spec.DefaultSecretTransforms = keysFrom("kube-system")
	s.refused(s.catalogOnly().Update(t.Context(), plans[0]), "cannot get the Secret")
}

func TestABrokersCredentialsCannotBeSentElsewhere(t *testing.T) {
	s := newScene(t)
	broker, outsider := s.brokerWithSecret(), s.catalogOnly()
	s.ok(s.alice.Create(t.Context(), broker))
	s.ok(outsider.Patch(t.Context(), broker, merge(`{"spec": {"relistRequests": 1}}`)))
	s.refused(outsider.Patch(t.Context(), broker, merge(`{"spec": {"url": "https://other.example.com"}}`)), "spec.authInfo: user")
}
