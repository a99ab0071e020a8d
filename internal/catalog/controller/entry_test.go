//go:build integration

package controller_test

import (
	"fmt"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

func (f *fixture) awaitRemoved(removed bool, entries ...v1beta1.CatalogEntry) {
	f.Helper()
	for _, entry := range entries {
		f.until(entry, fmt.Sprint("removed: ", removed), func() bool { return entry.EntryStatus().RemovedFromBrokerCatalog == removed })
	}
}

func TestRemovedClassStaysWhileInUseAndMayReturn(t *testing.T) {
	f := setup(t)
	db := f.provision(f.instance("db"))
	f.relist(v1beta1.ReasonFetchedCatalog)
	f.awaitRemoved(true, f.class(), f.plan("small"))
	f.awaitGone(f.plan("big"))

	f.relist(v1beta1.ReasonFetchedCatalog, f.service)
	f.awaitRemoved(false, f.class(), f.plan("small"), f.plan("big"))

	f.relist(v1beta1.ReasonFetchedCatalog)
	f.change(db, func() { db.Spec.Parameters = raw(`{"size": "2"}`) })
	f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
	f.remove(f.bind(f.binding("app")), db)
	f.awaitGone(f.class(), f.plan("small"))
}

func TestClassInUseSurvivesDeletion(t *testing.T) {
	f := setup(t)
	db := f.provision(f.instance("db"))
	for _, entry := range []client.Object{f.class(), f.plan("small")} {
		f.until(entry, "held", func() bool { return len(entry.GetFinalizers()) > 0 })
		f.delete(entry) // As the garbage collector would.
	}
	f.remove(f.bind(f.binding("app")), db)
	f.equal("what the broker holds", f.fake.Held(), []string{})

	for _, entry := range []client.Object{f.class(), f.plan("small")} {
		f.until(entry, "listed again", func() bool { return entry.GetDeletionTimestamp() == nil })
	}
}

func TestUsersClassesAndPlansAreProvisionedAndNeverTouched(t *testing.T) {
	f := setup(t)
	class := v1beta1.NewClass("", f.name+"-mine")
	*class.ClassSpec() = *get(f, f.class()).ClassSpec()
	class.SetBrokerName(f.name)
	class.EntrySpec().ExternalName, class.EntrySpec().DefaultProvisionParameters = class.GetName(), raw(`{"region": "north"}`)
	create(f, class)
	plan := f.plan("big")
	f.change(plan, func() { plan.SetOwnerReferences(nil) })

	db := f.instance("db")
	db.Spec.ClusterServiceClassExternalName, db.Spec.ClusterServicePlanExternalName = class.GetName(), "big"
	f.provision(db)
	body := sent[osb.ProvisionRequest](f, osbtest.Provision)
	f.equal("the request", []any{body.ServiceID, body.PlanID, body.Parameters}, []any{f.service.ID, f.planID("big"), object{"region": "north"}})

	f.service.Description, f.service.Plans[1].Description = "Rewritten", "Rewritten"
	f.relist(v1beta1.ReasonFetchedCatalog, f.service)
	f.relist(v1beta1.ReasonFetchedCatalog)
	f.remove(db, f.broker)
	for _, entry := range []v1beta1.CatalogEntry{get(f, class), get(f, plan)} {
		if entry.EntrySpec().Description == "Rewritten" || entry.EntryStatus().RemovedFromBrokerCatalog || lookup.Managed(entry) || entry.GetDeletionTimestamp() != nil {
			t.Errorf("a relist touched %+v", entry)
		}
	}
}
