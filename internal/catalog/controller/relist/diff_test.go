package relist

import (
	"errors"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

// listed returns the classes and plans that a first relist of services makes.
func listed(t *testing.T, broker v1beta1.Broker, services ...osb.Service) (classes []v1beta1.Class, plans []v1beta1.Plan) {
	t.Helper()
	all, err := offers(broker, services)
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range all {
		classes, plans = append(classes, o.class), append(plans, o.plans...)
	}
	return classes, plans
}

func TestDiffWritesAndRemovesOnlyWhatItMust(t *testing.T) {
	broker := v1beta1.NewBroker("", "b")
	db := func(edit func(*osb.Service)) osb.Listing {
		service := osbtest.Service("db", "p")
		service.Metadata = []byte(`{"a": 1, "b": 2}`)
		edit(&service)
		return osb.Listing{Services: []osb.Service{service}}
	}
	same := db(func(*osb.Service) {})
	invalid := func(id, name string) osb.Listing {
		return osb.Listing{Invalid: []osb.InvalidService{{ID: id, Name: name, Err: errors.New("bad")}}}
	}
	for name, tt := range map[string]struct {
		listing osb.Listing
		class   func(v1beta1.Class)
		want    string
	}{
		"unchanged":          {listing: same},
		"reordered metadata": {listing: db(func(s *osb.Service) { s.Metadata = []byte(`{"b":2,"a":1}`) })},
		"with defaults":      {listing: same, class: func(c v1beta1.Class) { c.EntrySpec().DefaultBindParameters = extension([]byte(`{}`)) }},
		"renamed":            {listing: db(func(s *osb.Service) { s.Name = "new" }), want: "write db-id"},
		"new plan":           {listing: db(func(s *osb.Service) { s.Plans[0].ID = "q" }), want: "write q, remove db-p-id"},
		"returned":           {listing: same, class: func(c v1beta1.Class) { c.EntryStatus().RemovedFromBrokerCatalog = true }, want: "write db-id"},
		"registered again":   {listing: same, class: func(c v1beta1.Class) { c.GetOwnerReferences()[0].UID = "old" }, want: "write db-id"},
		"dropped":            {want: "remove db-p-id, remove db-id"},
		"the user's":         {class: func(c v1beta1.Class) { c.SetOwnerReferences(nil) }, want: "remove db-p-id"},
		"another broker's":   {listing: same, class: func(c v1beta1.Class) { c.SetBrokerName("x") }, want: `service "db": the ID "db-id" is already used by broker "x"`},
		"invalid, by ID":     {listing: invalid("db-id", ""), want: `service "": bad`},
		"invalid, by name":   {listing: invalid("", "db"), want: `service "db": bad`},
		"invalid, unknown":   {listing: invalid("", ""), want: `service "": bad`},
		"another is invalid": {listing: invalid("x", "x"), want: `remove db-p-id, remove db-id, service "x": bad`},
	} {
		classes, plans := listed(t, broker, same.Services...)
		if tt.class != nil {
			tt.class(classes[0])
		}
		changes, err := Diff(broker, tt.listing, classes, plans)
		var got []string
		for _, service := range changes.Services {
			for _, entry := range service.Entries {
				got = append(got, "write "+entry.GetName())
			}
		}
		for _, entry := range changes.Removed {
			got = append(got, "remove "+entry.GetName())
		}
		if got := strings.Join(append(got, changes.Problems...), ", "); err != nil || got != tt.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, tt.want)
		}
	}
}
