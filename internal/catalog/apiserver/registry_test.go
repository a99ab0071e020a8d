//go:build integration

package apiserver_test

import (
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

func merge(patch string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(patch)) }

func TestANewInstanceGetsItsDefaultsAndNothingForged(t *testing.T) {
	s := newScene(t)
	instance := s.instance("db", "later", "small")
	instance.Finalizers = []string{"example.com/mine"}
	instance.Spec.UserInfo = &v1beta1.UserInfo{Username: "admin", Groups: []string{"system:masters"}}
	instance.Spec.ServiceClassRef = &v1beta1.LocalObjectReference{Name: "forged"}
	instance.Status.DashboardURL = "https://forged.example.com"
	s.ok(s.alice.Create(t.Context(), instance))

	s.equal(instance.Finalizers, []string{"example.com/mine", v1beta1.Finalizer})
	s.equal(instance.Spec.UserInfo.Username, "alice")
	s.equal(instance.Spec.UserInfo.Groups, []string{"developers", "system:authenticated"})
	s.equal(instance.Spec.ResolvedReferences, v1beta1.ResolvedReferences{})
	s.equal(instance.Spec.ExternalID, string(instance.UID))
	s.equal(instance.Status, v1beta1.ServiceInstanceStatus{
		ProvisionStatus: v1beta1.NotProvisioned, DeprovisionStatus: v1beta1.CleanupNotRequired,
		UserSpecifiedClassName: "ClusterServiceClass/later", UserSpecifiedPlanName: "small",
	})
}

func TestANewInstanceIsStoredWithItsClassAndPlan(t *testing.T) {
	s := newScene(t)
	class, plans := s.class("small", "big")
	instance := s.instance("db", class.Name, "small")
	lookup.SetRefs(instance, class, plans[1])
	s.ok(s.alice.Create(t.Context(), instance))
	s.equal([]string{instance.Spec.ClusterServiceClassRef.Name, instance.Spec.ClusterServicePlanRef.Name}, []string{class.Name, plans[0].Name})

	s.kubectl(`{"apiVersion": "servicecatalog.k8s.io/v1beta1", "kind": "ServiceInstance", "metadata": {"name": "applied"},
		"spec": {"clusterServiceClassExternalName": "later", "clusterServiceClassRef": {"name": "forged"}}}`, "apply", "--server-side", "-f", "-")
	applied := s.instance("applied", "", "")
	s.reload(applied)
	s.equal(applied.Spec.ResolvedReferences, v1beta1.ResolvedReferences{})
}

func TestUserInfoIsWhoeverLastAskedSomethingOfTheBroker(t *testing.T) {
	s := newScene(t)
	class, plans := s.class("small")
	instance := s.instance("db", class.Name, "small")
	instance.Spec.Parameters = raw(`{"z": 1, "a": 2}`)
	expect := func(err error, user string, generation int64) {
		t.Helper()
		s.ok(err)
		s.equal([]any{instance.Spec.UserInfo.Username, instance.Generation}, []any{user, generation})
	}
	expect(s.alice.Create(t.Context(), instance), "alice", 1)
	expect(s.bob.Patch(t.Context(), instance, merge(`{"metadata": {"labels": {"team": "b"}}}`)), "alice", 1)
	expect(s.bob.Patch(t.Context(), instance, merge(`{"spec": {"userInfo": {"username": "admin"}}}`)), "alice", 1)
	lookup.SetRefs(instance, class, plans[0])
	expect(s.controller.Update(t.Context(), instance), "alice", 1)
	expect(s.controller.Patch(t.Context(), instance, merge(`{"spec": {"updateRequests": 1}}`)), "alice", 2)
	expect(s.controller.Status().Patch(t.Context(), instance, merge(`{"spec": {"userInfo": {"username": "admin"}}}`)), "alice", 2)
	expect(s.bob.Patch(t.Context(), instance, merge(`{"spec": {"parameters": {"a": 3}, "userInfo": {"username": "admin"}}}`)), "bob", 3)
}

func TestTheFirstDeleterIsRecorded(t *testing.T) {
	s := newScene(t)
	instance, binding := s.instance("db", "later", ""), s.binding("app")
	s.ok(s.alice.Create(t.Context(), instance))
	s.ok(s.alice.Create(t.Context(), binding))
	s.ok(s.bob.Delete(t.Context(), instance))
	s.ok(s.alice.Delete(t.Context(), instance))
	s.ok(s.bob.DeleteAllOf(t.Context(), binding, client.InNamespace(s.namespace)))
	s.reload(instance)
	s.reload(binding)
	s.equal([]string{instance.Spec.UserInfo.Username, binding.Spec.UserInfo.Username}, []string{"bob", "bob"})
}

func TestOnlyTheControllerSetsReferencesAndAPlanChangeClearsOne(t *testing.T) {
	s := newScene(t)
	instance := &v1beta1.ServiceInstance{ObjectMeta: s.meta("db")}
	instance.Spec.ServiceClassName, instance.Spec.ServicePlanName = "class", "small"
	s.ok(s.alice.Create(t.Context(), instance))
	lookup.SetRefs(instance, v1beta1.NewClass(s.namespace, "class"), v1beta1.NewPlan(s.namespace, "small"))
	s.ok(s.controller.Update(t.Context(), instance))

	s.ok(s.alice.Patch(t.Context(), instance, merge(`{"spec": {"servicePlanRef": {"name": "big"}}}`)))
	s.equal(instance.Spec.ServicePlanRef.Name, "small")
	s.ok(s.alice.Patch(t.Context(), instance, merge(`{"spec": {"servicePlanName": "big"}}`)))
	stored := s.instance("db", "", "")
	s.reload(stored)
	s.equal(stored.Spec.ResolvedReferences, v1beta1.ResolvedReferences{ServiceClassRef: &v1beta1.LocalObjectReference{Name: "class"}})
}

func TestAnUpdateThatLeavesOutWhatTheServerFilledInChangesNothing(t *testing.T) {
	s := newScene(t)
	class, _ := s.class("only")
	instance := s.instance("db", class.Name, "")
	instance.Spec.UpdateRequests = 3
	s.ok(s.alice.Create(t.Context(), instance))

	again := s.instance("db", class.Name, "")
	again.ResourceVersion = instance.ResourceVersion
	s.ok(s.bob.Update(t.Context(), again))
	s.equal(again.Spec, instance.Spec)
	s.equal(again.Finalizers, instance.Finalizers)

	s.ok(s.bob.Patch(t.Context(), again, merge(`{"spec": {"updateRequests": 1}}`))) // From a manifest that has fallen behind.
	s.equal(again.Spec, instance.Spec)
}

func TestReplacingFromAManifestKeepsTheFinalizerAndAbandoningDoesNot(t *testing.T) {
	s := newScene(t)
	instance, binding := s.instance("db", "later", ""), s.binding("app")
	instance.Spec.ExternalID, binding.Spec.ExternalID = s.namespace, s.namespace
	for _, manifest := range []client.Object{s.brokerWithSecret(), instance, binding} {
		stored := manifest.DeepCopyObject().(client.Object)
		s.ok(s.alice.Create(t.Context(), stored))
		manifest.SetResourceVersion(stored.GetResourceVersion()) // As `kubectl replace` does.
		s.ok(s.alice.Update(t.Context(), manifest))
		s.equal(manifest.GetFinalizers(), []string{v1beta1.Finalizer})

		manifest.SetFinalizers(nil)
		s.ok(s.alice.Update(t.Context(), manifest))
		s.reload(stored)
		s.equal(len(stored.GetFinalizers()), 0)
	}
}

func TestApplyingAManifestThatListsFinalizersKeepsOurs(t *testing.T) {
	s := newScene(t)
	instance := s.instance("db", "", "")
	apply := func(finalizers string, flags ...string) {
		t.Helper()
		s.kubectl(`{"apiVersion": "servicecatalog.k8s.io/v1beta1", "kind": "ServiceInstance", "metadata": {"name": "db"`+finalizers+`},
			"spec": {"clusterServiceClassExternalName": "later"}}`, append([]string{"apply", "-f", "-"}, flags...)...)
		s.reload(instance)
		s.contains(strings.Join(instance.Finalizers, " "), v1beta1.Finalizer)
	}
	const mine = `, "finalizers": ["example.com/mine"]`
	for _, finalizers := range []string{mine, mine, `, "finalizers": []`, ""} {
		apply(finalizers)
	}
	apply(`, "finalizers": ["`+v1beta1.Finalizer+`"]`, "--server-side", "--force-conflicts")
	apply(mine, "--server-side")
	s.ok(s.alice.Patch(t.Context(), instance, merge(`{"metadata": {"finalizers": ["example.com/mine"]}}`)))
	s.equal(instance.Finalizers, []string{"example.com/mine", v1beta1.Finalizer})
}

func TestEveryWayOfAbandoningRemovesTheFinalizer(t *testing.T) {
	s := newScene(t)
	mine := []string{"example.com/mine"}
	for name, abandon := range map[string]func(before, after *v1beta1.ServiceInstance){
		"svcat": func(_, after *v1beta1.ServiceInstance) { s.ok(s.alice.Update(t.Context(), after)) },
		"tsbup": func(before, after *v1beta1.ServiceInstance) {
			s.ok(s.alice.Patch(t.Context(), after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})))
		},
		"kubectl": func(before, _ *v1beta1.ServiceInstance) {
			s.kubectl("", "patch", "serviceinstance", before.Name, "--type=merge", "-p", `{"metadata": {"finalizers": ["example.com/mine"]}}`)
		},
	} {
		before := s.instance(name, "later", "")
		before.Finalizers = slices.Clone(mine)
		s.ok(s.alice.Create(t.Context(), before))
		after := before.DeepCopy()
		after.Finalizers = slices.Clone(mine)
		abandon(before, after)
		s.reload(before)
		s.equal([]any{name, before.Finalizers}, []any{name, mine})
	}
}

func TestForcedApplyDuringAnOperationKeepsTheInstance(t *testing.T) {
	s := newScene(t)
	instance := s.instance("db", "later", "")
	s.ok(s.alice.Create(t.Context(), instance))
	s.ok(s.controller.Status().Patch(t.Context(), instance, merge(`{"status": {"currentOperation": "Update", "asyncOpInProgress": true}}`)))
	uid := instance.UID
	s.kubectl(`{"apiVersion": "servicecatalog.k8s.io/v1beta1", "kind": "ServiceInstance", "metadata": {"name": "db"},
		"spec": {"clusterServiceClassExternalName": "later", "parameters": {"size": 2}}}`, "apply", "--force", "--timeout=5s", "-f", "-")
	s.reload(instance)
	s.equal([]any{instance.UID, instance.DeletionTimestamp == nil, instance.Generation}, []any{uid, true, int64(2)})
}

func TestKubectlCanWaitForWhatHasNoStatusYet(t *testing.T) {
	s := newScene(t)
	for kind, obj := range map[string]client.Object{"servicebroker": s.brokerWithSecret(), "serviceinstance": s.instance("db", "later", ""), "servicebinding": s.binding("app")} {
		s.ok(s.alice.Create(t.Context(), obj))
		output, _ := testenv.Kubectl(t, env.Config, "", "wait", "--namespace", s.namespace, "--for=condition=Ready", "--timeout=0", kind, obj.GetName())
		s.contains(output, "condition not met")
		// Without this, kstatus would take it for ready.
		s.equal(s.kubectl("", "get", kind, obj.GetName(), "-o", "jsonpath={.status.observedGeneration}"), "0")
	}
}

func TestExtensionsSurviveAClientThatDoesNotKnowThem(t *testing.T) {
	s := newScene(t)
	_, plans := s.class("small")
	plan := plans[0]
	plan.Spec.DefaultBindParameters = raw(`{"role":"reader"}`)
	plan.Spec.DefaultSecretTransforms = []v1beta1.SecretTransform{{RemoveKey: &v1beta1.RemoveKeyTransform{Key: "host"}}}
	plan.Spec.PlanUpdatable, plan.Spec.MaintenanceInfo = new(false), &v1beta1.MaintenanceInfo{Version: "1.0.0"}
	s.ok(env.Client.Update(t.Context(), plan))
	older := plan.DeepCopy()
	older.Spec.DefaultBindParameters, older.Spec.DefaultSecretTransforms, older.Spec.PlanUpdatable, older.Spec.MaintenanceInfo = nil, nil, nil, nil
	s.ok(env.Client.Update(t.Context(), older))
	s.equal(older.Spec, plan.Spec)

	s.ok(env.Client.Patch(t.Context(), plan, merge(`{"spec": {"defaultBindParameters": null, "defaultSecretTransforms": null}}`)))
	s.equal([]bool{plan.Spec.DefaultBindParameters == nil, plan.Spec.DefaultSecretTransforms == nil}, []bool{true, true})

	broker := s.brokerWithSecret()
	broker.Spec.UpdateParameters = v1beta1.UpdateParametersChanged
	s.ok(s.alice.Create(t.Context(), broker))
	broker.Spec.UpdateParameters, broker.Spec.RelistRequests = "", 1 // As `svcat sync broker` does.
	s.ok(s.alice.Update(t.Context(), broker))
	s.equal(broker.Spec.UpdateParameters, v1beta1.UpdateParametersChanged)

	instance := s.instance("db", "", "")
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"later": "true"}}
	instance.Spec.ClassSelector, instance.Spec.PlanSelector = selector, selector
	s.ok(s.alice.Create(t.Context(), instance))
	instance.Spec.PlanReference, instance.Spec.UpdateRequests = v1beta1.PlanReference{}, 1 // As `svcat touch` does.
	s.ok(s.alice.Update(t.Context(), instance))
	s.equal(instance.Spec.PlanReference, v1beta1.PlanReference{ClassSelector: selector, PlanSelector: selector})
}

func TestStatusIsWrittenOnlyThroughItsSubresource(t *testing.T) {
	s := newScene(t)
	binding := s.binding("app")
	s.ok(s.alice.Create(t.Context(), binding))
	binding.Spec.SecretName, binding.Finalizers = "other", nil
	binding.Status.Conditions = []metav1.Condition{{Type: v1beta1.ConditionReady, Status: metav1.ConditionFalse, Reason: v1beta1.ReasonBinding}}
	s.ok(s.controller.Status().Update(t.Context(), binding))
	s.equal([]any{binding.Spec.SecretName, binding.Finalizers}, []any{"app", []string{v1beta1.Finalizer}})

	s.ok(s.alice.Patch(t.Context(), binding, merge(`{"status": {"conditions": null}}`)))
	s.equal(binding.Status.LastConditionState, v1beta1.ReasonBinding)
	s.refused(s.alice.Patch(t.Context(), binding, merge(`{"spec": {"secretName": "other"}}`)), "spec.secretName: Forbidden")
}

func TestTheControllersStatusLeavesTheFieldManagersAsTheyAre(t *testing.T) {
	s := newScene(t)
	binding := s.binding("app")
	s.ok(s.alice.Create(t.Context(), binding, client.FieldOwner("alice")))
	managers := binding.DeepCopy().ManagedFields
	s.equal(managers[0].Manager, "alice")

	binding.Status.Conditions = []metav1.Condition{{Type: v1beta1.ConditionReady, Status: metav1.ConditionFalse, Reason: v1beta1.ReasonBinding}}
	s.ok(s.controller.Status().Update(t.Context(), binding))
	s.ok(s.controller.Status().Patch(t.Context(), binding, merge(`{"status": {"asyncOpInProgress": true}}`)))
	s.equal([]any{binding.Status.LastConditionState, binding.Status.AsyncOpInProgress}, []any{v1beta1.ReasonBinding, true})
	s.equal(binding.ManagedFields, managers)

	s.ok(env.Client.Status().Patch(t.Context(), binding, merge(`{"status": {"lastOperation": "by hand"}}`), client.FieldOwner("admin")))
	s.equal(len(binding.ManagedFields), 2)
}

func TestLabelsFollowTheSpec(t *testing.T) {
	s := newScene(t)
	class, _ := s.class()
	class.Labels["mine"] = "kept"
	class.Spec.Tags, class.Spec.ExternalMetadata = []string{"sql"}, raw(`{"labels": {"tier": "gold"}}`)
	s.ok(s.controller.Update(t.Context(), class))
	s.equal([]string{class.Labels[lookup.TagLabel("sql")], class.Labels["tier"]}, []string{"true", "gold"})

	class.Spec.ExternalName, class.Spec.Tags, class.Spec.ExternalMetadata = "default", nil, nil
	s.ok(s.controller.Update(t.Context(), class))
	s.equal(class.Labels, map[string]string{
		"mine": "kept",
		"servicecatalog.k8s.io/spec.externalName":             "f0e8b3c2dda2512b55e4dc5d4859b1877e98109c7c4e755ccd2a5763",
		"servicecatalog.k8s.io/spec.externalID":               lookup.Hash(class.Name),
		"servicecatalog.k8s.io/spec.clusterServiceBrokerName": lookup.Hash("broker"),
	})
}

func TestBothKindsOfSelectorFindPlansAndInstances(t *testing.T) {
	s := newScene(t)
	class, plans := s.class("small", "big")
	for _, plan := range plans {
		instance := s.instance(plan.Spec.ExternalName, class.Name, plan.Spec.ExternalName)
		s.ok(s.alice.Create(t.Context(), instance))
		lookup.SetRefs(instance, class, plan)
		s.ok(s.controller.Update(t.Context(), instance))
	}
	names := func(resource, flag, selector string) string {
		return s.kubectl("", "get", resource, flag, selector, "-o", "jsonpath={.items[*].metadata.name}")
	}
	big := plans[1].Name
	s.equal(names("clusterserviceplans", "--field-selector", "spec.externalName=big,spec.clusterServiceClassRef.name="+class.Name), big)
	s.equal(names("clusterserviceplans", "-l", "servicecatalog.k8s.io/spec.externalID="+lookup.Hash(big)), big)
	s.equal(names("serviceinstances", "--field-selector", "spec.clusterServicePlanRef.name="+big), "big")
	s.equal(names("serviceinstances", "-l", "servicecatalog.k8s.io/spec.clusterServicePlanRef.name="+lookup.Hash(big)), "big")
	s.equal(names("serviceinstances", "-l", "servicecatalog.k8s.io/spec.clusterServicePlanRef.name="+big), "big")
	s.refused(env.Client.List(t.Context(), &v1beta1.ServiceBindingList{}, client.MatchingFields{"spec.secretName": "x"}), "spec.externalID")
}

func TestListsPageAndWatchesGoOnFromThem(t *testing.T) {
	s := newScene(t)
	for _, name := range []string{"a", "b", "c"} {
		s.ok(s.alice.Create(t.Context(), s.binding(name)))
	}
	var first, rest v1beta1.ServiceBindingList
	s.ok(env.Client.List(t.Context(), &first, client.InNamespace(s.namespace), client.Limit(2)))
	s.ok(env.Client.List(t.Context(), &rest, client.InNamespace(s.namespace), client.Continue(first.Continue)))
	s.equal([]int{len(first.Items), len(rest.Items)}, []int{2, 1})

	s.ok(s.alice.Create(t.Context(), s.binding("d")))
	events, err := env.Client.Watch(t.Context(), &rest, &client.ListOptions{Namespace: s.namespace, Raw: &metav1.ListOptions{ResourceVersion: rest.ResourceVersion}})
	s.ok(err)
	defer events.Stop()
	event := <-events.ResultChan()
	s.equal([]any{event.Type, event.Object.(client.Object).GetName()}, []any{watch.Added, "d"})
}

func TestAnyOfABrokersNamesCanBeStored(t *testing.T) {
	s := newScene(t)
	for _, text := range []string{"Big Database", "a/b%c", "..", "数据库?#", "line\nbreak"} {
		name := &v1alpha1.ServiceName{ObjectMeta: metav1.ObjectMeta{Name: lookup.StableName(text)}, Spec: v1alpha1.ServiceNameSpec{ServiceGUID: text}}
		s.ok(s.controller.Create(t.Context(), name))
		s.ok(s.controller.Delete(t.Context(), name))
	}
}
