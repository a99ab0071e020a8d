package relist

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

func service(name, id string) osb.Service {
	s := osbtest.Service(id, "p")
	s.ID, s.Name, s.Plans[0].ID = id, name, id+"p"
	return s
}

// turn is a relist of a broker, or with gone its deletion.
type turn struct {
	broker   string
	services []osb.Service
	gone     bool
}

func offering(broker string, services ...osb.Service) turn {
	return turn{broker: broker, services: services}
}

func TestNamesFollowAHistoryOfRelists(t *testing.T) {
	first := offering("a", service("db", "1"))
	fallback := service("db", "1")
	fallback.Metadata = []byte(`{"tsbup.dev/fallback": true}`)
	for name, tt := range map[string]struct {
		history []turn
		want    string
	}{
		"first seen":            {[]turn{first}, "db=1 db.p=1p"},
		"renamed":               {[]turn{first, offering("a", service("sql", "1"))}, "db=1 db.p=1p"},
		"removed":               {[]turn{first, offering("a")}, "db=1(removed) db.p=1p(removed)"},
		"returned":              {[]turn{first, offering("a"), first}, "db=1 db.p=1p"},
		"new ID":                {[]turn{first, offering("a", service("db", "2"))}, "db=2 db.p=2p"},
		"renamed, then new ID":  {[]turn{first, offering("a", service("sql", "1")), offering("a", service("sql", "2"))}, "db=2 db.p=2p"},
		"name given to another": {[]turn{first, offering("a", service("old", "1"), service("db", "2"))}, "db=1 db.a=2 db.a.p=2p db.p=1p"},
		"clash":                 {[]turn{first, offering("b", service("db", "2"))}, "db=1 db.b=2 db.b.p=2p db.p=1p"},
		"a fallback takes none": {[]turn{offering("a", fallback), offering("b", service("db", "2"))}, "db=2 db.p=2p"},
		"no move to a rival":    {[]turn{first, offering("b", service("db", "2")), offering("a")}, "db=1(removed) db.b=2 db.b.p=2p db.p=1p(removed)"},
		"broker replaced":       {[]turn{first, {broker: "a", gone: true}, offering("b", service("db", "2"))}, "db=2 db.p=2p"},
	} {
		offered, names := map[string][]osb.Service{}, map[string]client.Object{}
		catalog := func() (c Catalog) {
			for name, services := range offered {
				broker := v1beta1.NewBroker("", name)
				classes, plans := listed(t, broker, services...)
				c.Brokers, c.Classes, c.Plans = append(c.Brokers, broker), append(c.Classes, classes...), append(c.Plans, plans...)
			}
			for _, key := range slices.Sorted(maps.Keys(names)) {
				switch name := names[key].(type) {
				case *v1alpha1.ServiceName:
					c.ServiceNames = append(c.ServiceNames, *name)
				case *v1alpha1.PlanName:
					c.PlanNames = append(c.PlanNames, *name)
				}
			}
			return c
		}
		for _, turn := range tt.history {
			if offered[turn.broker] = turn.services; turn.gone {
				delete(offered, turn.broker)
			}
			for _, change := range Names(catalog(), turn.broker) {
				if change.New == nil {
					delete(names, change.Old.GetName())
				} else {
					names[change.New.GetName()] = change.New
				}
			}
			if again := Names(catalog(), turn.broker); len(again) > 0 {
				t.Errorf("%s: a second pass changes %d names", name, len(again))
			}
		}

		var got []string
		mark := map[bool]string{true: "(removed)"}
		for _, n := range catalog().ServiceNames {
			got = append(got, n.Name+"="+n.Spec.ServiceGUID+mark[n.Status.RemovedFromBrokerCatalog])
		}
		for _, n := range catalog().PlanNames {
			got = append(got, n.Name+"="+n.Spec.PlanGUID+mark[n.Status.RemovedFromBrokerCatalog])
		}
		if got := strings.Join(got, " "); got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}
