//go:build integration

package controller_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

func TestBrokerIsToldOfSecretsThatTheRequesterHasNotApproved(t *testing.T) {
	f := setup(t)
	env.Grant(t, f.name, "bob", "edit")
	settings := f.secret("settings", map[string]string{"json": `{"role": "view"}`})
	db := f.instance("db")
	db.Spec.ParametersFrom = from("settings", "json")
	f.provision(db)
	f.equal("the provision is unapproved", sent[osb.ProvisionRequest](f, osbtest.Provision).Context.UnapprovedParameters, false)

	write := func(json string) func() {
		return func() { f.change(settings, func() { settings.Data["json"] = []byte(json) }) }
	}
	patch := func(user client.Client, spec string) func() {
		return func() {
			f.must(user.Patch(t.Context(), db, client.RawPatch(types.MergePatchType, []byte(`{"spec": `+spec+`}`))))
		}
	}
	bob := testenv.ClientFor(t, env.User("bob"))
	for _, step := range []struct {
		what       string
		do         func()
		unapproved bool
	}{
		{"a change of the spec", patch(env.Client, `{"parameters": {"size": 1}}`), false},
		{"a change of the Secret", write(`{"role": "admin"}`), true},
		{"a later change of the spec", patch(env.Client, `{"parameters": {"size": 2}}`), true},
		{"the Secret's return", write(`{"role": "view"}`), false},
		{"another change of the Secret", write(`{"role": "edit"}`), true},
		{"an editor's approval", patch(bob, `{"updateRequests": 1}`), false},
		{"the owner's change after that", patch(env.Client, `{"parameters": {"size": 3}}`), true},
		{"the owner's approval", patch(env.Client, `{"updateRequests": 2}`), false},
		{"no Secret", patch(env.Client, `{"parametersFrom": null}`), false},
	} {
		// The first try fails, so that a retry is seen too.
		before := f.count(osbtest.Update)
		f.fake.Next(osbtest.Update, osbtest.Reply{Status: 503})
		step.do()
		f.awaitCalls(osbtest.Update, before+2)
		f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
		f.equal("unapproved after "+step.what, sent[osb.UpdateRequest](f, osbtest.Update).Context.UnapprovedParameters, step.unapproved)
	}
}

func TestSecretThatIsWrittenWhileAnInstanceWaitsIsNotApproved(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	settings := f.secret("settings", map[string]string{"json": `{"role": "view"}`})
	changed, missing := f.instance("changed"), f.instance("missing")
	changed.Spec.ParametersFrom, missing.Spec.ParametersFrom = from("settings", "json"), from("later", "json")
	f.await(create(f, changed), v1beta1.ReasonReferencesNonexistentServiceClass)
	f.await(create(f, missing), v1beta1.ReasonReferencesNonexistentServiceClass)

	f.change(settings, func() { settings.Data["json"] = []byte(`{"role": "admin"}`) })
	f.register().await(changed, v1beta1.ReasonProvisionedSuccessfully)
	f.equal("the changed one is unapproved", sent[osb.ProvisionRequest](f, osbtest.Provision).Context.UnapprovedParameters, true)

	f.secret("later", map[string]string{"json": `{"role": "admin"}`})
	f.await(missing, v1beta1.ReasonProvisionedSuccessfully)
	f.equal("the missing one is unapproved", sent[osb.ProvisionRequest](f, osbtest.Provision).Context.UnapprovedParameters, true)
}
