//go:build integration

package controller_test

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

func TestRelistMakesManagedClassesAndPlans(t *testing.T) {
	f := setup(t, func(s *osb.Service) {
		s.ID, s.Tags, s.Metadata = "Not/A Name "+s.ID, []string{"SQL"}, []byte(`{"labels": {"vendor": "acme"}}`)
		s.Plans[1].Free = new(false)
	})
	class, small, big := get(f, f.class()), get(f, f.plan("small")), get(f, f.plan("big"))
	for _, entry := range []client.Object{class, small, big} {
		f.equal("the owner", entry.GetOwnerReferences(), []metav1.OwnerReference{{
			APIVersion: "servicecatalog.k8s.io/v1beta1", Kind: "ClusterServiceBroker", Name: f.name, UID: f.broker.GetUID(),
			Controller: new(true), BlockOwnerDeletion: new(false),
		}})
	}
	f.equal("free, when absent and when false", []bool{small.PlanSpec().Free, big.PlanSpec().Free}, []bool{true, false})
	f.equal("the traits", []string{class.GetLabels()[lookup.TagLabel("sql")], class.GetLabels()["vendor"]}, []string{"true", "acme"})

	version := class.GetResourceVersion()
	f.relist(v1beta1.ReasonFetchedCatalog, f.service)
	f.equal("the version after a relist that changes nothing", get(f, class).GetResourceVersion(), version)
	f.equal("fetches", f.count(osbtest.Catalog), 2)
	f.provision(f.instance("db"))
}

func TestCatalogIsFetchedAtItsInterval(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.broker.BrokerSpec().RelistDuration = &metav1.Duration{Duration: time.Second}
	f.register()
	added := osbtest.Service(f.name + "-added")
	f.fake.SetServices(f.service, added)
	f.until(v1beta1.NewClass("", lookup.ObjectName(added.ID)), "listed", func() bool { return true })
}

func TestBadAnswerIsReportedAndEmptiesNothing(t *testing.T) {
	f := setup(t)
	for want, reply := range map[string]osbtest.Reply{
		"HTML":                {Status: 200, Body: "<html>Welcome</html>"},
		"not valid JSON":      {Status: 200, Body: `{"services": [`},
		"no list of services": {Status: 200},
		"limit of 16 MiB":     {Status: 200, Body: strings.Repeat(" ", osb.MaxCatalogBytes+1)},
		"503":                 {Status: 503},
		"timed out":           {Hang: true},
	} {
		f.fake.Always(osbtest.Catalog, reply)
		f.change(f.broker, func() { f.broker.BrokerSpec().RelistRequests++ })
		f.until(f.broker, want, func() bool { return strings.Contains(conditions(f.broker)[0].Message, want) })
		f.equal("the status", f.broker.BrokerStatus().LastConditionState, v1beta1.ReasonErrorFetchingCatalog)
		f.equal("removed", get(f, f.class()).EntryStatus().RemovedFromBrokerCatalog, false)
	}
	f.fake.Always(osbtest.Catalog, osbtest.Reply{})
	f.await(f.broker, v1beta1.ReasonFetchedCatalog)
}

func TestBrokerThatIsDownIsReported(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	server := httptest.NewServer(nil)
	server.Close()
	f.broker.BrokerSpec().URL = server.URL
	f.mentions(f.await(create(f, f.broker), v1beta1.ReasonErrorFetchingCatalog).Message, "cannot be reached")
}

func TestBadServiceDoesNotCostTheOthers(t *testing.T) {
	f := setup(t)
	other := newFixture(t).register()
	for want, spoil := range map[string]func(*osb.Service){
		"needs an id": func(s *osb.Service) { s.Description = "" },
		"duplicate":   func(s *osb.Service) { s.Plans[0].ID = f.service.Plans[0].ID },
		other.name:    func(s *osb.Service) { s.ID = other.service.ID },
		"externalID":  func(s *osb.Service) { s.ID = strings.Repeat(s.ID, 100) },
	} {
		bad, good := osbtest.Service(f.name+"-bad"), osbtest.Service(f.name+"-"+want)
		spoil(&bad)
		f.mentions(f.relist(v1beta1.ReasonErrorSyncingCatalog, f.service, bad, good).Message, bad.Name, want)
		get(f, f.class())
		get(f, v1beta1.NewClass("", lookup.ObjectName(good.ID)))
		f.awaitGone(v1beta1.NewPlan("", lookup.ObjectName(bad.Name+"-default-id")))
	}
	f.equal("the other broker's class", get(f, other.class()).BrokerName(), other.name)
}

func TestRestrictionsLimitWhatIsListed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(s *osb.Service) { s.Plans[1].Free = new(false) })
	banned, costly := osbtest.Service(f.name+"-banned"), osbtest.Service(f.name+"-costly")
	costly.Plans[0].Free = new(false)
	f.fake.SetServices(f.service, banned, costly)
	f.broker.BrokerSpec().CatalogRestrictions = &v1beta1.CatalogRestrictions{
		ServiceClass: []string{"spec.externalName notin (" + banned.Name + ", other)"},
		ServicePlan:  []string{"spec.free=true"},
	}
	f.register()
	get(f, f.plan("small"))
	f.awaitGone(f.plan("big"), v1beta1.NewClass("", lookup.ObjectName(banned.ID)), v1beta1.NewClass("", lookup.ObjectName(costly.ID)))
}

func TestBrokerWithInstancesStaysUntilTheyAreGone(t *testing.T) {
	f := setup(t)
	db := f.provision(f.instance("db"))
	f.delete(f.broker)
	f.mentions(f.await(f.broker, v1beta1.ReasonDeletionBlockedByExistingInstances).Message, f.name+"/db")
	f.remove(db)
	f.awaitGone(f.broker, f.class(), f.plan("small"), serviceName(f.name), planName(f.name+".small"))
}
