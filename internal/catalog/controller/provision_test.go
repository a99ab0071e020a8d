//go:build integration

package controller_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

func TestUpdateSendsOnlyWhatChanged(t *testing.T) {
	f := setup(t, func(s *osb.Service) { s.Plans[1].MaintenanceInfo = &osb.MaintenanceInfo{Version: "2.0.0"} })
	db := f.instance("db")
	db.Spec.Parameters = raw(`{"size": "1"}`)
	f.provision(db)
	update := func(edit func()) osb.UpdateRequest {
		t.Helper()
		f.change(db, edit)
		f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
		return sent[osb.UpdateRequest](f, osbtest.Update)
	}

	f.fake.Next(osbtest.Update, osbtest.Accepted("op"))
	body := update(func() { db.Spec.ClusterServicePlanExternalName = "big" })
	f.equal("a plan change", []any{body.PlanID, body.PreviousValues.PlanID, body.MaintenanceInfo.Version, body.Parameters == nil}, []any{f.planID("big"), f.planID("small"), "2.0.0", true})
	f.equal("the plan in a poll", f.last(osbtest.PollInstance).Query.Get(osb.QueryPlanID), f.planID("small"))

	body = update(func() { db.Spec.Parameters = raw(`{"size": "2"}`) })
	f.equal("a parameter change", []any{body.PlanID, body.Parameters}, []any{f.planID("big"), object{"size": "2"}})

	body = update(func() { db.Spec.UpdateRequests++ })
	f.equal("no change", []any{body.PlanID, body.Parameters}, []any{f.planID("big"), object{"size": "2"}})

	update(func() { db.Spec.Parameters = nil })
	f.mentions(string(f.last(osbtest.Update).Body), `"parameters":{}`)
}

func TestRevertAfterAFailedUpdateIsSent(t *testing.T) {
	f := setup(t)
	db := f.instance("db")
	db.Spec.Parameters = raw(`{"image": "good"}`)
	f.provision(db)

	f.fake.Next(osbtest.Update, osbtest.Accepted("op"))
	f.fake.Next(osbtest.PollInstance, osbtest.Progress(osb.StateFailed, "no such image"))
	f.change(db, func() { db.Spec.Parameters = raw(`{"image": "bad"}`) })
	f.mentions(f.awaitFailure(db).Message, "no such image")
	f.bind(f.binding("still-works"))

	f.change(db, func() { db.Spec.Parameters = raw(`{"image": "good"}`) })
	f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
	f.equal("the parameters", sent[osb.UpdateRequest](f, osbtest.Update).Parameters, object{"image": "good"})
}

func TestUpdateWithNoExternalIDKeepsTheInstance(t *testing.T) {
	f := setup(t)
	db := f.provision(f.instance("db"))
	id := db.Spec.ExternalID
	f.change(db, func() { db.Spec.ExternalID, db.Spec.Parameters = "", raw(`{"size": "2"}`) })
	f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
	f.equal("the instance updated", f.last(osbtest.Update).InstanceID, id)
}

func TestParametersAreCheckedBeforeTheBrokerIsCalled(t *testing.T) {
	schema := []byte(`{"required": ["size"], "properties": {"size": {"type": "integer"}}}`)
	f := setup(t, func(s *osb.Service) {
		s.Plans[0].Schemas.Instance.Create.Parameters, s.Plans[0].Schemas.Binding.Create.Parameters = schema, schema
	})
	db := f.instance("db")
	db.Spec.Parameters = raw(`{"size": "large"}`)
	f.mentions(f.await(create(f, db), v1beta1.ReasonErrorWithParameters).Message, `"size"`, "integer")
	f.equal("provisions", f.count(osbtest.Provision), 0)

	f.change(db, func() { db.Spec.Parameters = raw(`{"size": 3}`) })
	f.await(db, v1beta1.ReasonProvisionedSuccessfully)
	f.mentions(f.await(create(f, f.binding("app")), v1beta1.ReasonErrorWithParameters).Message, `"size" is required`)
	f.equal("binds", f.count(osbtest.Bind), 0)
}

func TestUpdateLeavesOutWhatItsSchemaForbids(t *testing.T) {
	f := setup(t, func(s *osb.Service) {
		s.Plans[0].Schemas.Instance.Update.Parameters = []byte(`{"additionalProperties": false, "properties": {"size": {}}}`)
	})
	db := f.instance("db")
	db.Spec.Parameters = raw(`{"region": "north", "size": "1"}`)
	f.provision(db)

	f.change(db, func() { db.Spec.Parameters = raw(`{"region": "north", "size": "2"}`) })
	f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
	f.equal("the parameters", sent[osb.UpdateRequest](f, osbtest.Update).Parameters, object{"size": "2"})

	f.change(db, func() { db.Spec.Parameters = raw(`{"region": "south", "size": "2"}`) })
	f.mentions(f.await(db, v1beta1.ReasonErrorWithParameters).Message, `"region"`)
}

func TestParametersFollowTheirSecret(t *testing.T) {
	f := setup(t)
	db := f.instance("db")
	db.Spec.Parameters, db.Spec.ParametersFrom = raw(`{"size": "1"}`), from("extra", "json")
	f.mentions(f.await(create(f, db), v1beta1.ReasonErrorWithParameters).Message, "extra")

	secret := f.secret("extra", map[string]string{"json": `{"key": "first"}`})
	f.await(db, v1beta1.ReasonProvisionedSuccessfully)
	f.equal("the parameters", sent[osb.ProvisionRequest](f, osbtest.Provision).Parameters, object{"size": "1", "key": "first"})

	f.change(secret, func() { secret.Data["json"] = []byte(`{"key": "second"}`) })
	f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
	f.equal("the parameters", sent[osb.UpdateRequest](f, osbtest.Update).Parameters, object{"size": "1", "key": "second"})

	f.change(secret, func() { secret.Data["json"] = []byte(`{"size": "2"}`) })
	f.mentions(f.await(db, v1beta1.ReasonErrorWithParameters).Message, `"size" is given twice`)
	f.change(secret, func() { secret.Data["json"] = []byte(`{"key": "second"}`) })
	f.await(db, v1beta1.ReasonProvisionedSuccessfully)
	f.equal("updates", f.count(osbtest.Update), 1)
}

func TestSecretThatChangesDuringAnOperationIsSentAfterIt(t *testing.T) {
	f := setup(t)
	secret := f.secret("extra", map[string]string{"json": `{"key": "first"}`})
	f.fake.Next(osbtest.Provision, osbtest.Accepted("op"))
	f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateInProgress, ""))
	db := f.instance("db")
	db.Spec.ParametersFrom = from("extra", "json")
	f.await(create(f, db), v1beta1.ReasonProvisioning)

	f.change(secret, func() { secret.Data["json"] = []byte(`{"key": "second"}`) })
	f.awaitCalls(osbtest.PollInstance, f.count(osbtest.PollInstance)+3)
	f.fake.Always(osbtest.PollInstance, osbtest.Reply{})
	f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
}

func TestSecretValuesReachNoStatusEventOrLog(t *testing.T) {
	const hidden = "hunter2-from-a-secret"
	f := setup(t)
	f.secret("extra", map[string]string{"json": `{"key": "` + hidden + `"}`})
	f.fake.Next(osbtest.Provision, osbtest.Refusal(400, "", "\x1b[2Jthe key "+hidden+" is weak"))
	db := f.instance("db")
	db.Spec.ParametersFrom = from("extra", "json")
	f.mentions(f.awaitFailure(create(f, db)).Message, "the key <redacted> is weak")
	failed := db.DeepCopy()
	f.change(db, func() { db.Spec.UpdateRequests++ })
	f.await(db, v1beta1.ReasonProvisionedSuccessfully)
	app := f.bind(f.binding("app"))

	public, err := json.Marshal([]any{failed, db, app, f.events(v1beta1.ReasonProvisionCallFailed), f.events(v1beta1.ReasonInjectedBindResult)})
	f.must(err)
	log, err := os.ReadFile(env.LogFile())
	f.must(err)
	for _, unwanted := range []string{hidden, osbtest.Password, `\u001b`} {
		if strings.Contains(string(public)+string(log), unwanted) {
			t.Errorf("%s shows", unwanted)
		}
	}
	if !strings.Contains(string(log), `method="PUT" path="/v2/service_instances/`+db.Spec.ExternalID+`"`) {
		t.Error("the call is not in the log")
	}
}

func TestDefaultsComeFromClassThenPlanAndStayWithTheInstance(t *testing.T) {
	f := setup(t)
	class, plan := f.class(), f.plan("small")
	rename := func(from, to string) []v1beta1.SecretTransform {
		return []v1beta1.SecretTransform{{RenameKey: &v1beta1.RenameKeyTransform{From: from, To: to}}}
	}
	ofClass, ofPlan, own := raw(`{"a": "class", "b": "class", "c": {"x": "class"}}`), raw(`{"b": "plan", "c": {"y": "plan"}}`), raw(`{"c": {"y": "own"}}`)
	f.change(class, func() {
		class.EntrySpec().SetDefaults(&v1beta1.CatalogEntrySpec{DefaultProvisionParameters: ofClass, DefaultBindParameters: ofClass, DefaultSecretTransforms: rename("host", "first")})
	})
	f.change(plan, func() {
		plan.EntrySpec().SetDefaults(&v1beta1.CatalogEntrySpec{DefaultProvisionParameters: ofPlan, DefaultBindParameters: ofPlan, DefaultSecretTransforms: rename("first", "second")})
	})
	f.service.Description, f.service.Plans[0].Description = "Rewritten", "Rewritten"
	f.relist(v1beta1.ReasonFetchedCatalog, f.service)
	f.equal("the description", get(f, class).EntrySpec().Description, "Rewritten")

	db, app := f.instance("db"), f.binding("app")
	db.Spec.Parameters, app.Spec.Parameters, app.Spec.SecretTransforms = own, own, rename("second", "third")
	f.provision(db)
	f.bind(app)
	want := object{"a": "class", "b": "plan", "c": object{"x": "class", "y": "own"}}
	f.equal("the provision", sent[osb.ProvisionRequest](f, osbtest.Provision).Parameters, want)
	f.equal("the bind", sent[osb.BindRequest](f, osbtest.Bind).Parameters, want)
	f.equal("the renamed key", f.secretData("app")["third"], "db.example")

	f.change(class, func() { class.EntrySpec().DefaultProvisionParameters = raw(`{"a": "changed"}`) })
	f.change(db, func() { db.Spec.Parameters = raw(`{"c": {"y": "own"}, "d": "new"}`) })
	f.await(db, v1beta1.ReasonInstanceUpdatedSuccessfully)
	want["d"] = "new"
	f.equal("the update", sent[osb.UpdateRequest](f, osbtest.Update).Parameters, want)
}
