//go:build integration

package controller_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// through returns the controller's credentials, with each of its requests given to handle.
func through(handle func(r *http.Request, next http.RoundTripper) (*http.Response, error)) *rest.Config {
	config := rest.CopyConfig(catalog.ControllerConfig)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) { return handle(r, next) })
	})
	return config
}

func TestControllerWaitsForItsAPI(t *testing.T) {
	var served atomic.Bool
	var refused atomic.Int32
	alone(t)(sharedOptions, through(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if !served.Load() && strings.Contains(r.URL.Path, v1beta1.GroupName) {
			refused.Add(1)
			return &http.Response{StatusCode: http.StatusNotFound, Status: "404 Not Found", Body: http.NoBody}, nil
		}
		return next.RoundTrip(r)
	}))
	testenv.Eventually(t, func(context.Context) error {
		if refused.Load() < 12 {
			return errors.New("the controller has not kept asking")
		}
		return nil
	})
	served.Store(true)
	f := newFixture(t).register()
	f.provision(f.instance("db"))
}

func TestRestartsChangeNothingAndWorkGoesOn(t *testing.T) {
	start := alone(t)
	stop := start(sharedOptions, catalog.ControllerConfig)
	f := newFixture(t).register()
	objects := []client.Object{f.provision(f.instance("db")), f.bind(f.binding("app")), f.secretNamed("app"), f.broker, serviceName(f.name)}
	versions := func() (all []string) {
		for _, obj := range objects {
			all = append(all, string(get(f, obj).GetUID())+"@"+obj.GetResourceVersion())
		}
		return all
	}
	before := versions()

	stop()
	start(sharedOptions, catalog.ControllerConfig)
	f.provision(f.instance("after-the-controller"))
	f.must(catalog.Restart(t.Context()))
	f.provision(f.instance("after-the-server"))
	f.equal("the objects", versions(), before)
	f.equal("fetches, provisions and binds", []int{f.count(osbtest.Catalog), f.count(osbtest.Provision), f.count(osbtest.Bind)}, []int{1, 3, 1})
}

func TestAnAnswerIsStoredThoughTheInstanceChangedDuringTheCall(t *testing.T) {
	var writes atomic.Int32
	start := alone(t)
	f := newFixture(t)
	start(sharedOptions, through(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, f.name+"/serviceinstances/db/status") && writes.Add(1) == 2 {
			label := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"labels": {"edited": "meanwhile"}}}`))
			if err := env.Client.Patch(r.Context(), f.instance("db"), label); err != nil {
				t.Error(err)
			}
		}
		return next.RoundTrip(r)
	}))
	db := f.register().provision(f.instance("db"))
	f.equal("provisions", f.count(osbtest.Provision), 1)
	f.equal("the label", db.Labels["edited"], "meanwhile")
}

// Each controller here dies at its second or third write, which is lost, often with a broker's answer in it.
func TestCrashAfterCrashLeavesNoOrphan(t *testing.T) {
	start := alone(t)
	stop := start(sharedOptions, catalog.ControllerConfig)
	f := newFixture(t).register()
	stop()

	crashing, finish := context.WithCancel(t.Context())
	var crashes sync.WaitGroup
	defer crashes.Wait()
	defer finish()
	crashes.Go(func() {
		// Storing credentials takes two writes, or three over a Secret that a crash left, so some controllers get that far.
		for allowed := int32(1); crashing.Err() == nil; allowed = allowed%3 + 1 {
			alive, die := context.WithCancel(crashing)
			var writes atomic.Int32
			stop := run(sharedOptions, through(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
				if r.Method != http.MethodGet && strings.Contains(r.URL.Path, f.name) && !strings.Contains(r.URL.Path, "/events") && writes.Add(1) > allowed {
					die()
					return nil, errors.New("killed")
				}
				return next.RoundTrip(r)
			}))
			<-alive.Done()
			stop()
			die()
		}
	})

	f.fake.Always(osbtest.Provision, osbtest.Accepted("op"))
	db := f.provision(f.instance("db"))
	app := f.bind(f.binding("app"))
	f.equal("the password", f.secretData("app")["password"], osbtest.Password)
	f.equal("what the broker holds", f.fake.Held(), slices.Sorted(slices.Values([]string{db.Spec.ExternalID, app.Spec.ExternalID})))
	f.remove(app, db)
	f.equal("what the broker holds", f.fake.Held(), []string{})
}

func TestInstanceDeletedAfterACrashInMidRequestIsDeprovisioned(t *testing.T) {
	start := alone(t)
	stop := start(controller.Options{}, catalog.ControllerConfig)
	f := newFixture(t).register()
	f.fake.Next(osbtest.Provision, osbtest.Reply{Hang: true})
	db := create(f, f.instance("db"))
	f.awaitCalls(osbtest.Provision, 1)
	stop()

	f.delete(db)
	start(sharedOptions, catalog.ControllerConfig)
	f.awaitGone(db)
	f.equal("what the broker holds", f.fake.Held(), []string{})
}

func TestRetriesAreBounded(t *testing.T) {
	alone(t)(controller.Options{OperationTimeout: time.Second}, catalog.ControllerConfig)
	f := newFixture(t).register()
	f.fake.Always(osbtest.Provision, osbtest.Refusal(500, "", "out of order"))
	f.mentions(f.awaitFailure(create(f, f.instance("db"))), v1beta1.ReasonErrorReconciliationRetryTimeout, "out of order")
	f.equal("what the broker holds", f.fake.Held(), []string{})
}

func TestOneOfTwoReplicasWorksAndTheOtherTakesOver(t *testing.T) {
	start := alone(t)
	f := newFixture(t)
	f.must(env.Install(t.Context(), "service-catalog", "apiServices.create=false", "replicas=2", "etcd.servers={https://127.0.0.1:2379}"))
	options := controller.Options{LeaderElect: true, LeaderElectNamespace: "service-catalog"}
	stopFirst := start(options, catalog.ControllerConfig)
	f.register()

	var campaigns, writes atomic.Int32
	start(options, through(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if strings.Contains(r.URL.Path, "/leases") {
			campaigns.Add(1)
		} else if r.Method != http.MethodGet {
			writes.Add(1)
		}
		return next.RoundTrip(r)
	}))
	f.until(f.broker, "contested", func() bool { return campaigns.Load() > 0 })
	f.provision(f.instance("db"))
	f.equal("the second replica's writes", writes.Load(), int32(0))

	stopFirst()
	f.bind(f.binding("app"))
}

func TestWorkGrowsInStepWithTheInstances(t *testing.T) {
	var requests atomic.Int32
	alone(t)(sharedOptions, through(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		requests.Add(1)
		return next.RoundTrip(r)
	}))
	cost := func(count int) int32 {
		f := newFixture(t).register()
		before, start := requests.Load(), time.Now()
		var bindings []*v1beta1.ServiceBinding
		for i := range count {
			binding := f.binding(fmt.Sprint("app", i))
			binding.Spec.InstanceRef.Name = create(f, f.instance(fmt.Sprint("db", i))).Name
			bindings = append(bindings, create(f, binding))
		}
		for _, binding := range bindings {
			f.await(binding, v1beta1.ReasonInjectedBindResult)
		}
		f.equal("provisions and binds", []int{f.count(osbtest.Provision), f.count(osbtest.Bind)}, []int{count, count})
		t.Logf("%d instances and bindings: %d requests, %s", count, requests.Load()-before, time.Since(start))
		return requests.Load() - before
	}
	// The margin is for a binding's waits for its instance, whose number depends on timing.
	if few, many := cost(10), cost(100); many > 15*few {
		t.Errorf("10 instances took %d requests to the API server, and 100 took %d", few, many)
	}
}

func TestAnotherBrokersCatalogDoesNotEndABackOff(t *testing.T) {
	// After this many failures, every pause is longer than this.
	const failures, pause = 25, 500 * time.Millisecond
	f := setup(t)
	db := f.provision(f.instance("db"))
	f.fake.Always(osbtest.Deprovision, osbtest.Refusal(500, "", "out of order"))
	f.delete(db)
	f.awaitCalls(osbtest.Deprovision, failures)

	other, plans := newFixture(t), make([]string, 100)
	for i := range plans {
		plans[i] = fmt.Sprint("plan", i)
	}
	other.fake.SetServices(osbtest.Service(other.name, plans...))
	began, before := time.Now(), f.count(osbtest.Deprovision)
	other.register()
	if calls, due := f.count(osbtest.Deprovision)-before, int(time.Since(began)/pause)+1; calls > due {
		t.Errorf("the broker had %d calls during the registration of another, and at most %d were due", calls, due)
	}
}
