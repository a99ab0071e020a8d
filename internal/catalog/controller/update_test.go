//go:build integration

package controller_test

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// updates returns the plan, the maintenance version and the parameters of each update so far.
func (f *fixture) updates() (all [][]any) {
	for _, request := range f.fake.Requests(osbtest.Update) {
		var body osb.UpdateRequest
		f.must(json.Unmarshal(request.Body, &body))
		var version string
		if body.MaintenanceInfo != nil {
			version = body.MaintenanceInfo.Version
		}
		all = append(all, []any{body.PlanID, version, body.Parameters})
	}
	return all
}

func TestEditDuringAnOperationIsSentAfterIt(t *testing.T) {
	f := setup(t)
	f.fake.Next(osbtest.Provision, osbtest.Accepted("up"))
	f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateInProgress, "at it"))
	db := create(f, f.instance("db"))
	f.await(db, v1beta1.ReasonProvisioning)

	env.Grant(t, f.name, "bob", "edit")
	edit := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"clusterServicePlanExternalName": "big", "parameters": {"size": "2"}}}`))
	f.must(testenv.ClientFor(t, env.User("bob")).Patch(t.Context(), db, edit))
	f.awaitCalls(osbtest.PollInstance, f.count(osbtest.PollInstance)+3)
	user := func(call osbtest.Call) string {
		identity, err := osb.ParseIdentity(f.last(call).Header.Get(osb.HeaderOriginatingIdentity))
		f.must(err)
		return identity.Username
	}
	f.equal("the poll's user and plan", []string{user(osbtest.PollInstance), f.last(osbtest.PollInstance).Query.Get(osb.QueryPlanID)}, []string{user(osbtest.Provision), f.planID("small")})

	// The next edit comes while the broker has yet to answer.
	f.fake.Handle(osbtest.Update, func(osbtest.Request) osbtest.Reply {
		if f.count(osbtest.Update) == 1 {
			f.equal("the update's user", user(osbtest.Update), "bob")
			f.equal("the next edit", env.Client.Patch(lifetime, f.instance("db"), client.RawPatch(types.MergePatchType, []byte(`{"spec": {"parameters": {"size": "3"}}}`))), nil)
		}
		return osbtest.Reply{}
	})
	f.fake.Always(osbtest.PollInstance, osbtest.Reply{})
	f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
	f.equal("the updates", f.updates(), [][]any{{f.planID("big"), "", object{"size": "2"}}, {f.planID("big"), "", object{"size": "3"}}})
}

func TestEditAfterALostAnswerIsSentAsAnUpdate(t *testing.T) {
	f := setup(t)
	f.fake.Next(osbtest.Provision, osbtest.Reply{Drop: true})
	f.fake.Handle(osbtest.Provision, func(r osbtest.Request) osbtest.Reply {
		var body osb.ProvisionRequest
		if json.Unmarshal(r.Body, &body) == nil && len(body.Parameters) > 0 {
			return osbtest.Reply{Status: 409}
		}
		return osbtest.Reply{Drop: true}
	})
	db := create(f, f.instance("db"))
	f.await(db, v1beta1.ReasonErrorCallingProvision)
	f.change(db, func() { db.Spec.Parameters = raw(`{"size": "2"}`) })
	f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
	f.equal("the updates", f.updates(), [][]any{{f.planID("small"), "", object{"size": "2"}}})
}

func TestUpgradeIsARequestOfItsOwn(t *testing.T) {
	f := setup(t, func(s *osb.Service) { s.Plans[0].MaintenanceInfo = &osb.MaintenanceInfo{Version: "1.0.0"} })
	db := f.provision(f.instance("db"))
	offer := func(version string) {
		f.service.Plans[0].MaintenanceInfo = &osb.MaintenanceInfo{Version: version}
		f.relist(v1beta1.ReasonFetchedCatalog, f.service)
	}
	update := func(edit func()) {
		f.change(db, edit)
		f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
	}

	offer("2.0.0")
	f.fake.Next(osbtest.Update, osbtest.Accepted("op"))
	update(func() { db.Spec.Parameters = raw(`{"size": "2"}`) })
	offer("3.0.0")
	update(func() { db.Spec.UpdateRequests++ })

	f.fake.Next(osbtest.Update, osbtest.Refusal(400, "", "too big"))
	f.change(db, func() { db.Spec.Parameters = raw(`{"size": "9"}`) })
	f.awaitFailure(db)
	offer("4.0.0")
	update(func() { db.Spec.Parameters = raw(`{"size": "2"}`) })

	small, none := f.planID("small"), object(nil)
	f.equal("the updates", f.updates(), [][]any{
		{small, "2.0.0", none}, {small, "", object{"size": "2"}},
		{small, "3.0.0", none},
		{small, "", object{"size": "9"}}, {small, "4.0.0", none}, {small, "", object{"size": "2"}},
	})
}

func TestBrokerCanAskForOnlyTheChangedParameters(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.broker.BrokerSpec().UpdateParameters = v1beta1.UpdateParametersChanged
	f.register()
	secret, db := f.secret("extra", map[string]string{"json": `{"key": "first"}`}), f.instance("db")
	db.Spec.Parameters, db.Spec.ParametersFrom = raw(`{"region": "north", "size": "1"}`), from("extra", "json")
	f.provision(db)

	f.fake.Next(osbtest.Update, osbtest.Refusal(400, "", "too big"))
	f.change(db, func() { db.Spec.Parameters = raw(`{"region": "north", "size": "9"}`) })
	f.awaitFailure(db)
	f.change(db, func() { db.Spec.Parameters = raw(`{"region": "north", "size": "1"}`) })
	f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
	f.change(secret, func() { secret.Data["json"] = []byte(`{"key": "second"}`) })
	f.awaitCalls(osbtest.Update, 3)

	small := f.planID("small")
	f.equal("the updates", f.updates(), [][]any{{small, "", object{"size": "9"}}, {small, "", object{"size": "1"}}, {small, "", object{"key": "second"}}})
}
