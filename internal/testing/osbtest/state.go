package osbtest

import (
	"cmp"
	"net/http"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tsbup/tsbup/internal/osb"
)

// Service returns a bindable service, with the ID "NAME-id", whose plan can be
// changed and whose bindings can be fetched. Its plans have the IDs
// "NAME-PLAN-id"; if none is named, it has the plan "default".
func Service(name string, plans ...string) osb.Service {
	service := osb.Service{
		ID: name + "-id", Name: name, Description: "The " + name + " service",
		Bindable: true, BindingsRetrievable: true, PlanUpdatable: true,
	}
	if len(plans) == 0 {
		plans = []string{"default"}
	}
	for _, plan := range plans {
		service.Plans = append(service.Plans, osb.Plan{ID: name + "-" + plan + "-id", Name: plan, Description: "The " + plan + " plan"})
	}
	return service
}

// Password is the password of every binding, unless [Broker.SetCredentials] says otherwise.
const Password = "correct-horse-battery"

// SetServices replaces the catalog.
func (b *Broker) SetServices(services ...osb.Service) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.state.services = services
}

// SetCredentials replaces what bindings get. At first that is a host, a port, a username and [Password].
func (b *Broker) SetCredentials(credentials map[string]any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.state.credentials = credentials
}

// Held returns the IDs of the instances and bindings that the broker holds.
// It assumes the worst: whatever it did not turn down with a 4xx is made, and
// stays until a DELETE is accepted.
func (b *Broker) Held() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return sets.List(b.state.held)
}

type state struct {
	services    []osb.Service
	credentials map[string]any
	held        sets.Set[string]
}

func newState(services []osb.Service) state {
	return state{
		services:    services,
		credentials: map[string]any{"host": "db.example", "port": 5432, "username": "app", "password": Password},
		held:        sets.New[string](),
	}
}

// answer is what an ordinary, synchronous broker says.
func (s *state) answer(r Request) Reply {
	held := s.held.Has(cmp.Or(r.BindingID, r.InstanceID))
	reply := Reply{Status: http.StatusOK}
	switch r.Call {
	case Catalog:
		reply.Body = osb.Catalog{Services: append([]osb.Service{}, s.services...)}
	case Provision, Bind:
		if !held {
			reply.Status = http.StatusCreated
		}
	case Update, FetchInstance, FetchBinding:
		if !held {
			return Reply{Status: http.StatusNotFound}
		}
	case Deprovision, Unbind, PollInstance, PollBinding:
		if !held {
			return Reply{Status: http.StatusGone}
		}
	}
	switch r.Call {
	case Bind, FetchBinding:
		reply.Body = osb.Binding{Credentials: s.credentials}
	case PollInstance, PollBinding:
		return Progress(osb.StateSucceeded, "")
	}
	return reply
}

func (s *state) apply(r Request, reply Reply) {
	id := cmp.Or(r.BindingID, r.InstanceID)
	switch r.Call {
	case Provision, Bind:
		if reply.Status/100 != 4 {
			s.held.Insert(id)
		}
	case Deprovision, Unbind:
		if reply.Status == http.StatusOK || reply.Status == http.StatusAccepted {
			s.held.Delete(id)
		}
	}
}
