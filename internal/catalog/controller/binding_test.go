//go:build integration

package controller_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

func TestBindingAppliedWithItsInstanceFollowsIt(t *testing.T) {
	f := setup(t)
	app := create(f, f.binding("app"))
	f.await(app, v1beta1.ReasonReferencesNonexistentInstance)
	f.fake.Next(osbtest.Provision, osbtest.Accepted("op"))
	f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateInProgress, ""))
	create(f, f.instance("db"))
	f.await(app, v1beta1.ReasonErrorInstanceNotReady)
	f.fake.Always(osbtest.PollInstance, osbtest.Reply{})
	f.await(app, v1beta1.ReasonInjectedBindResult)
}

func TestAsynchronousBindingIsFetchedUntilThatWorksAndNotPolledAgain(t *testing.T) {
	f := setup(t)
	f.provision(f.instance("db"))
	f.fake.Next(osbtest.Bind, osbtest.Accepted("up"))
	f.fake.Next(osbtest.Unbind, osbtest.Accepted("down"))
	f.fake.Next(osbtest.FetchBinding, osbtest.Reply{Status: 503}, osbtest.Reply{Status: 404})
	app := f.bind(f.binding("app"))
	f.equal("polls", f.count(osbtest.PollBinding), 1)
	f.equal("the provisioned service's Secret", app.Status.Binding, &v1beta1.LocalObjectReference{Name: "app"})
	f.equal("the password", f.secretData("app")["password"], osbtest.Password)
	f.remove(app)
	f.equal("binds and fetches", []int{f.count(osbtest.Bind), f.count(osbtest.FetchBinding)}, []int{1, 3})
	f.equal("the token", f.last(osbtest.PollBinding).Query.Get(osb.QueryOperation), "down")
}

func TestBindIsRetriedAfterAConcurrencyError(t *testing.T) {
	f := setup(t)
	f.provision(f.instance("db"))
	f.fake.Next(osbtest.Bind, osbtest.Refusal(422, osb.CodeConcurrencyError, ""))
	f.bind(f.binding("app"))
	f.equal("binds and unbinds", []int{f.count(osbtest.Bind), f.count(osbtest.Unbind)}, []int{2, 0})
}

func TestPlanThatIsNotBindableIsNotBound(t *testing.T) {
	f := setup(t, func(s *osb.Service) { s.Plans[0].Bindable = new(false) })
	f.provision(f.instance("db"))
	f.await(create(f, f.binding("app")), v1beta1.ReasonErrorNonbindableServiceClass)
}

func TestUnusableInstanceTakesNoNewBindings(t *testing.T) {
	f := setup(t)
	db := f.provision(f.instance("db"))
	f.fake.Next(osbtest.Update, osbtest.Reply{Status: 500, Body: osb.ErrorResponse{InstanceUsable: new(false), UpdateRepeatable: new(false)}})
	f.change(db, func() { db.Spec.UpdateRequests++ })
	f.awaitFailure(db)
	app := create(f, f.binding("app"))
	f.until(app, "refused", func() bool { return strings.Contains(fmt.Sprint(app.Status.Conditions), "unusable") })

	f.change(db, func() { db.Spec.UpdateRequests++ })
	f.await(app, v1beta1.ReasonInjectedBindResult)
}
