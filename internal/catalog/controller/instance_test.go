//go:build integration

package controller_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

func TestInstanceIsProvisionedBoundUnboundAndDeprovisioned(t *testing.T) {
	t.Parallel()
	for scope, choose := range map[string]func(*fixture) *fixture{"cluster": func(f *fixture) *fixture { return f }, "namespace": (*fixture).namespaced} {
		t.Run(scope, func(t *testing.T) {
			t.Parallel()
			f := choose(newFixture(t)).register()
			db := f.provision(f.instance("db"))
			app := f.bind(f.binding("app"))
			f.equal("the Secret", f.secretData("app"), map[string]string{"host": "db.example", "port": "5432", "username": "app", "password": osbtest.Password})
			f.equal("the status", db.Status.LastConditionState, v1beta1.ConditionReady)

			f.remove(app, db)
			f.awaitGone(f.secretNamed("app"))
			f.equal("what the broker holds", f.fake.Held(), []string{})
			for _, call := range []osbtest.Call{osbtest.Provision, osbtest.Bind, osbtest.Unbind, osbtest.Deprovision} {
				f.equal(string(call), f.count(call), 1)
			}
			f.events(v1beta1.ReasonProvisionedSuccessfully)
		})
	}
}

func TestBrokerIsToldWhoAsksAndFromWhere(t *testing.T) {
	f := setup(t)
	env.Grant(t, f.name, "alice", "edit")
	db := f.instance("db")
	f.must(testenv.ClientFor(t, env.User("alice", "developers")).Create(t.Context(), db))
	f.await(db, v1beta1.ReasonProvisionedSuccessfully)

	cluster := string(get(f, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "kube-system"}}).UID)
	f.equal("the request", sent[osb.ProvisionRequest](f, osbtest.Provision), osb.ProvisionRequest{
		ServiceID: f.service.ID, PlanID: f.planID("small"),
		OrganizationGUID: cluster, SpaceGUID: string(get(f, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: f.name}}).UID),
		Context: osb.Context{Platform: "kubernetes", Namespace: f.name, ClusterID: cluster, InstanceName: "db"},
	})
	user, err := osb.ParseIdentity(f.last(osbtest.Provision).Header.Get(osb.HeaderOriginatingIdentity))
	f.must(err)
	f.mentions(user, "alice", "developers")

	f.remove(db)
	user, err = osb.ParseIdentity(f.last(osbtest.Deprovision).Header.Get(osb.HeaderOriginatingIdentity))
	if err != nil || user.Username == "alice" {
		t.Errorf("an administrator's deletion came from %q, %v", user.Username, err)
	}
}

func TestInstanceAppliedBeforeItsBrokerTurnsReady(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	db := create(f, f.instance("db"))
	f.mentions(f.await(db, v1beta1.ReasonReferencesNonexistentServiceClass).Message, f.name)
	f.register()
	f.await(db, v1beta1.ReasonProvisionedSuccessfully)
}

func TestOnlyPlanIsTheDefault(t *testing.T) {
	f := setup(t, func(s *osb.Service) { s.Plans = s.Plans[1:] })
	db := f.instance("db")
	db.Spec.ClusterServicePlanExternalName = ""
	f.provision(db)
	f.equal("the plan", sent[osb.ProvisionRequest](f, osbtest.Provision).PlanID, f.planID("big"))
}

func TestInstanceWithBindingsWaitsForThem(t *testing.T) {
	f := setup(t)
	db := f.provision(f.instance("db"))
	one, two := f.bind(f.binding("one")), f.bind(f.binding("two"))
	f.delete(db)
	f.mentions(f.await(db, v1beta1.ReasonDeprovisionBlockedByExistingCredentials).Message, "one, two")
	f.remove(one)
	f.equal("deprovisions while a binding remains", f.count(osbtest.Deprovision), 0)
	f.remove(two)
	f.awaitGone(db)
}

func TestInstanceOnAPlanThatDoesNotExistIsDeprovisionedWithItsOldOne(t *testing.T) {
	f := setup(t)
	db := f.provision(f.instance("db"))
	f.change(db, func() { db.Spec.ClusterServicePlanExternalName = "imaginary" })
	f.await(db, v1beta1.ReasonReferencesNonexistentServicePlan)
	f.remove(db)
	f.equal("the plan", f.last(osbtest.Deprovision).Query.Get(osb.QueryPlanID), f.planID("small"))
}

func TestInstanceWhoseBrokerIsGoneForGoodCanBeAbandoned(t *testing.T) {
	f := setup(t)
	db := f.provision(f.instance("db"))
	app := f.bind(f.binding("app"))
	abandon(t.Context(), f.broker)
	f.awaitGone(f.broker)

	f.delete(app)
	f.await(app, v1beta1.ReasonReferencesNonexistentBroker)
	abandon(t.Context(), db)
	f.awaitGone(db, app)
}

func TestTraitsPickOneClassForGood(t *testing.T) {
	f := setup(t, func(s *osb.Service) {
		s.Tags = []string{s.Name}
		s.Plans[1].Metadata = []byte(`{"labels": {"tier": "gold"}}`)
	})
	withTraits := func(name string) *v1beta1.ServiceInstance {
		instance := f.instance(name)
		instance.Spec.PlanReference = v1beta1.PlanReference{
			ClassSelector: &metav1.LabelSelector{MatchLabels: map[string]string{lookup.TagLabel(f.name): "true"}},
			PlanSelector:  &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "gold"}},
		}
		return instance
	}
	first := f.provision(withTraits("first"))
	f.equal("the plan", sent[osb.ProvisionRequest](f, osbtest.Provision).PlanID, f.planID("big"))

	rival := osbtest.Service(f.name + "-rival")
	rival.Tags, rival.Plans[0].Metadata = f.service.Tags, f.service.Plans[1].Metadata
	f.relist(v1beta1.ReasonFetchedCatalog, f.service, rival)
	f.mentions(env.Client.Create(t.Context(), withTraits("ambiguous")), f.name+", "+rival.Name)

	class := v1beta1.NewClass("", lookup.ObjectName(rival.ID))
	f.change(class, func() { class.SetAnnotations(map[string]string{v1beta1.AnnotationDefaultClass: "true"}) })
	f.provision(withTraits("second"))
	f.equal("the default class", sent[osb.ProvisionRequest](f, osbtest.Provision).ServiceID, rival.ID)

	f.change(first, func() { first.Spec.UpdateRequests++ })
	f.await(first, v1beta1.ReasonInstanceUpdatedSuccessfully)
	f.equal("the first instance's class", sent[osb.UpdateRequest](f, osbtest.Update).ServiceID, f.service.ID)
}
