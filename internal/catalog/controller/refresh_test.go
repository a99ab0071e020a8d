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

func TestSecretFollowsAnUpdateOfItsInstance(t *testing.T) {
	f := setup(t)
	settings := f.secret("settings", map[string]string{"json": `{"size": 1}`})
	db := f.instance("db")
	db.Spec.ParametersFrom = from("settings", "json")
	f.provision(db)
	app, secret := f.bind(f.binding("app")), get(f, f.secretNamed("app"))
	uid := secret.UID
	after := func(password string, update func()) {
		f.fake.SetCredentials(object{"password": password})
		update()
		f.until(secret, password, func() bool { return string(secret.Data["password"]) == password })
		f.await(app, v1beta1.ReasonInjectedBindResult)
	}

	f.fake.Next(osbtest.FetchBinding, osbtest.Reply{Status: 503})
	after("second", func() { f.change(db, func() { db.Spec.UpdateRequests++ }) })
	after("third", func() { f.change(settings, func() { settings.Data["json"] = []byte(`{"size": 2}`) }) })
	f.equal("the Secret", []any{secret.UID, f.secretData("app")}, []any{uid, map[string]string{"password": "third"}})
	f.equal("binds and fetches", []int{f.count(osbtest.Bind), f.count(osbtest.FetchBinding)}, []int{1, 3})
}

func TestSecretStaysIfAnUpdatedInstancesCredentialsCannotBeFetched(t *testing.T) {
	f := setup(t)
	db := f.provision(f.instance("db"))
	app := f.bind(f.binding("app"))
	for why, reply := range map[string]osbtest.Reply{
		"not for you":            osbtest.Refusal(403, "", "not for you"),
		"does not hand them out": {Status: 200},
	} {
		f.fake.Always(osbtest.FetchBinding, reply)
		f.change(db, func() { db.Spec.UpdateRequests++ })
		f.until(app, "told why", func() bool { return strings.Contains(fmt.Sprint(app.Status.Conditions), why) })
		f.equal("the status and the password", []string{app.Status.LastConditionState, f.secretData("app")["password"]}, []string{v1beta1.ConditionReady, osbtest.Password})
	}
	f.events(v1beta1.ReasonFetchingBindingFailed)
	f.equal("fetches", f.count(osbtest.FetchBinding), 2)
}

func TestBindingThatIsNotRetrievableIsNotFetchedAfterAnUpdate(t *testing.T) {
	f := setup(t, func(s *osb.Service) { s.BindingsRetrievable = false })
	db := f.provision(f.instance("db"))
	app := f.bind(f.binding("app"))
	f.change(db, func() { db.Spec.UpdateRequests++ })
	f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
	f.bind(f.binding("later"))
	f.equal("the status and fetches", []any{get(f, app).Status.LastConditionState, f.count(osbtest.FetchBinding)}, []any{v1beta1.ConditionReady, 0})
}
