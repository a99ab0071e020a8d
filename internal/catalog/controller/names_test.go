//go:build integration

package controller_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

func serviceName(name string) *v1alpha1.ServiceName {
	return &v1alpha1.ServiceName{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func planName(name string) *v1alpha1.PlanName {
	return &v1alpha1.PlanName{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func TestNamesSurviveABrokersRename(t *testing.T) {
	f := setup(t)
	f.equal("the ServiceName", get(f, serviceName(f.name)).Spec.ServiceGUID, f.service.ID)
	f.equal("the PlanName", get(f, planName(f.name+".small")).Spec, v1alpha1.PlanNameSpec{ServiceName: f.name, PlanGUID: f.planID("small")})

	f.service.Name, f.service.Plans[0].Name = f.name+"-renamed", "tiny"
	f.relist(v1beta1.ReasonFetchedCatalog, f.service)
	current := f.instance("current")
	current.Spec.ClusterServiceClassExternalName, current.Spec.ClusterServicePlanExternalName = f.service.Name, "tiny"
	for _, instance := range []*v1beta1.ServiceInstance{f.instance("old"), current} {
		f.provision(instance)
		f.equal("the plan", sent[osb.ProvisionRequest](f, osbtest.Provision).PlanID, f.planID("small"))
	}
}

func TestAnyNameThatABrokerUsesCanBeAskedFor(t *testing.T) {
	f := setup(t, func(s *osb.Service) { s.Name, s.Plans[0].Name = "My/SQL 100% "+s.Name, "../Größe" })
	get(f, serviceName(lookup.StableName(f.service.Name)))
	db := f.instance("db")
	db.Spec.ClusterServiceClassExternalName, db.Spec.ClusterServicePlanExternalName = f.service.Name, f.service.Plans[0].Name
	f.service.Name, f.service.Plans[0].Name = f.name, "tame"
	f.relist(v1beta1.ReasonFetchedCatalog, f.service)
	f.provision(db)
}

func TestOperatorsNamesWorkAndFollowTheBroker(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	service, plan := serviceName("Cool"+f.name), planName("CoolPlan"+f.name)
	service.Spec.ServiceGUID, plan.Spec = f.service.ID, v1alpha1.PlanNameSpec{ServiceName: service.Name, PlanGUID: f.planID("big")}
	f.await(create(f, service), v1alpha1.ReasonNotInAnyCatalog)
	f.register()
	f.await(create(f, plan), v1alpha1.ReasonInBrokerCatalog)

	db := f.instance("db")
	db.Spec.ClusterServiceClassExternalName, db.Spec.ClusterServicePlanExternalName = service.Name, plan.Name
	f.provision(db)
	f.equal("the plan", sent[osb.ProvisionRequest](f, osbtest.Provision).PlanID, f.planID("big"))

	f.relist(v1beta1.ReasonFetchedCatalog)
	f.await(service, v1alpha1.ReasonRemovedFromBrokerCatalog)
	f.await(plan, v1alpha1.ReasonRemovedFromBrokerCatalog)
	f.remove(db, f.broker)
	f.await(service, v1alpha1.ReasonNotInAnyCatalog)
}

func TestSecondBrokersClashingServiceIsNamedAfterIt(t *testing.T) {
	f := setup(t)
	second := newFixture(t, func(s *osb.Service) { s.Name = f.name }).register()
	qualified := f.name + "." + second.name
	f.equal("the IDs", []string{get(f, serviceName(f.name)).Spec.ServiceGUID, get(f, serviceName(qualified)).Spec.ServiceGUID}, []string{f.service.ID, second.service.ID})

	db := f.instance("db")
	db.Spec.ClusterServiceClassExternalName = qualified
	f.provision(db)
	f.equal("the plan", sent[osb.ProvisionRequest](second, osbtest.Provision).PlanID, second.planID("small"))
}

func TestRemovalSoftDeletesNamesUntilTheServiceReturns(t *testing.T) {
	f := setup(t)
	removed := func() []bool {
		return []bool{
			get(f, serviceName(f.name)).Status.RemovedFromBrokerCatalog,
			get(f, planName(f.name+".small")).Status.RemovedFromBrokerCatalog,
			get(f, planName(f.name+".big")).Status.RemovedFromBrokerCatalog,
		}
	}
	withoutSmall := f.service
	withoutSmall.Plans = f.service.Plans[1:]
	f.relist(v1beta1.ReasonFetchedCatalog, withoutSmall)
	f.equal("removed with a plan", removed(), []bool{false, true, false})
	f.mentions(env.Client.Create(t.Context(), f.instance("db")), `plan "small"`, "removed")

	f.relist(v1beta1.ReasonFetchedCatalog)
	f.equal("removed with the service", removed(), []bool{true, true, true})
	f.mentions(env.Client.Create(t.Context(), f.instance("db")), "class", "removed")

	f.relist(v1beta1.ReasonFetchedCatalog, f.service)
	f.equal("removed after the return", removed(), []bool{false, false, false})
	f.provision(f.instance("db"))
}

func TestNameMovesToANewIDAndOldInstancesDoNot(t *testing.T) {
	f := setup(t)
	db := f.provision(f.instance("db"))
	successor := osbtest.Service(f.name+"-v2", "small")
	successor.Name = f.name
	f.relist(v1beta1.ReasonFetchedCatalog, successor)

	service, plan := get(f, serviceName(f.name)), get(f, planName(f.name+".small"))
	f.equal("the GUIDs", []string{service.Spec.ServiceGUID, plan.Spec.PlanGUID}, []string{successor.ID, successor.Plans[0].ID})
	f.mentions(meta.FindStatusCondition(service.Status.Conditions, v1alpha1.ConditionGUIDChanged), f.service.ID, successor.ID)
	f.mentions(meta.FindStatusCondition(plan.Status.Conditions, v1alpha1.ConditionGUIDChanged), f.planID("small"), successor.Plans[0].ID)

	f.provision(f.instance("new"))
	f.equal("a new instance's service", sent[osb.ProvisionRequest](f, osbtest.Provision).ServiceID, successor.ID)
	f.remove(db)
	f.equal("the old instance's service", f.last(osbtest.Deprovision).Query.Get(osb.QueryServiceID), f.service.ID)
}
