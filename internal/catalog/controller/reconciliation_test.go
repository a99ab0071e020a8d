//go:build integration

package controller_test

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

// TestOrphanMitigationFollowsTheSpecificationsTable gives each failure once to each request.
func TestOrphanMitigationFollowsTheSpecificationsTable(t *testing.T) {
	t.Parallel()
	malformed := func(status int) osbtest.Reply { return osbtest.Reply{Status: status, Body: "rubbish"} }
	for name, row := range map[string]struct {
		reply osbtest.Reply
		// mitigated is about a provision or bind. An update or a deletion never is.
		mitigated bool
	}{
		"200 malformed": {malformed(200), false},
		"201 malformed": {malformed(201), true},
		"202 malformed": {malformed(202), true},
		"204":           {osbtest.Reply{Status: 204}, true},
		"400":           {osbtest.Reply{Status: 400}, false},
		"408":           {osbtest.Reply{Status: 408}, false},
		"409":           {osbtest.Reply{Status: 409}, false},
		"422":           {osbtest.Refusal(422, osb.CodeConcurrencyError, ""), false},
		"500":           {osbtest.Reply{Status: 500}, true},
		"timeout":       {osbtest.Reply{Hang: true}, true},
		"poll failed":   {osbtest.Accepted("op"), true},
	} {
		// All the columns of a row go at once, so that they share the wait for a time-out.
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			f.provision(f.instance("db"))
			provision, bind := f.instance("provision"), f.binding("bind")
			update, deprovision, unbind := f.provision(f.instance("update")), f.provision(f.instance("deprovision")), f.bind(f.binding("unbind"))

			for _, call := range []osbtest.Call{osbtest.Provision, osbtest.Bind, osbtest.Update} {
				f.fake.Next(call, row.reply)
			}
			f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateFailed, "no luck"))
			f.fake.Always(osbtest.PollBinding, osbtest.Progress(osb.StateFailed, "no luck"))
			// A failed deletion is always repeated. The status at that moment must not call it mitigation.
			var mu sync.Mutex
			deprovisionID, unbindID := deprovision.Spec.ExternalID, unbind.Spec.ExternalID
			deletions, flagged := map[string]int{}, map[string]bool{}
			failOnce := func(r osbtest.Request) osbtest.Reply {
				mu.Lock()
				defer mu.Unlock()
				id := r.BindingID
				if id == "" {
					id = r.InstanceID
				}
				deletions[id]++
				instance, binding := f.instance("deprovision"), f.binding("unbind")
				switch {
				case id != deprovisionID && id != unbindID:
				case deletions[id] == 1:
					return row.reply
				case r.Call == osbtest.Deprovision && env.Client.Get(lifetime, client.ObjectKeyFromObject(instance), instance) == nil:
					flagged["deprovision"] = instance.Status.OrphanMitigationInProgress
				case r.Call == osbtest.Unbind && env.Client.Get(lifetime, client.ObjectKeyFromObject(binding), binding) == nil:
					flagged["unbind"] = binding.Status.OrphanMitigationInProgress
				}
				return osbtest.Reply{}
			}
			f.fake.Handle(osbtest.Deprovision, failOnce)
			f.fake.Handle(osbtest.Unbind, failOnce)

			requests := []client.Object{create(f, provision), create(f, bind), update}
			f.change(update, func() { update.Spec.UpdateRequests++ })
			f.delete(deprovision)
			f.delete(unbind)
			for _, obj := range requests {
				f.until(obj, "settled", func() bool {
					all := conditions(obj)
					state := v1beta1.LastConditionState(all)
					return state == v1beta1.ConditionReady && all[0].ObservedGeneration == obj.GetGeneration() || state == v1beta1.ConditionFailed && !meta.IsStatusConditionTrue(all, v1beta1.ConditionOrphanMitigation)
				})
			}
			f.awaitGone(deprovision, unbind)

			mu.Lock()
			defer mu.Unlock()
			f.equal("mitigated", map[string]bool{
				"provision": deletions[provision.Spec.ExternalID] > 0, "bind": deletions[bind.Spec.ExternalID] > 0,
				"update":      deletions[update.Spec.ExternalID] > 0,
				"deprovision": flagged["deprovision"], "unbind": flagged["unbind"],
			}, map[string]bool{"provision": row.mitigated, "bind": row.mitigated, "update": false, "deprovision": false, "unbind": false})
		})
	}
}

func TestIDThatWasGivenIsNeverMitigated(t *testing.T) {
	f := setup(t)
	f.fake.Next(osbtest.Provision, osbtest.Reply{Status: 503}, osbtest.Reply{Status: 200})
	f.fake.Next(osbtest.Bind, osbtest.Reply{Status: 503})
	db, app := f.instance("db"), f.binding("app")
	db.Spec.ExternalID, app.Spec.ExternalID = string(uuid.NewUUID()), string(uuid.NewUUID()) // As a backup has them.
	f.provision(db)
	f.bind(app)

	f.fake.Next(osbtest.Provision, osbtest.Accepted("op"))
	f.fake.Next(osbtest.PollInstance, osbtest.Progress(osb.StateFailed, "no luck"))
	failed := f.instance("failed")
	failed.Spec.ExternalID = string(uuid.NewUUID())
	f.awaitFailure(create(f, failed))
	f.equal("deprovisions and unbinds", []int{f.count(osbtest.Deprovision), f.count(osbtest.Unbind)}, []int{0, 0})

	f.remove(failed, app, db)
	f.equal("what the broker holds", f.fake.Held(), []string{})
}

func TestConflictAfterALostAnswerIsLookedInto(t *testing.T) {
	t.Parallel()
	lost, conflict, unknown := osbtest.Reply{Drop: true}, osbtest.Reply{Status: 409}, osbtest.Reply{Status: 404}
	for name, tt := range map[string]struct {
		retrievable bool
		polls       []osbtest.Reply
		// How many instances and bindings are deleted and made anew.
		deprovisions, unbinds int
	}{
		"polled":         {true, []osbtest.Reply{osbtest.Progress(osb.StateInProgress, "")}, 0, 0},
		"fetched":        {true, []osbtest.Reply{unknown}, 0, 0},
		"no credentials": {false, nil, 0, 1},
		"no way to know": {false, []osbtest.Reply{unknown}, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t, func(s *osb.Service) { s.InstancesRetrievable, s.BindingsRetrievable = tt.retrievable, tt.retrievable })
			f.fake.Next(osbtest.Provision, lost, conflict)
			f.fake.Next(osbtest.Bind, lost, conflict)
			f.fake.Next(osbtest.PollInstance, tt.polls...)
			f.fake.Next(osbtest.PollBinding, tt.polls...)
			db, app := f.provision(f.instance("db")), f.bind(f.binding("app"))
			f.equal("the password", f.secretData("app")["password"], osbtest.Password)
			f.equal("deprovisions and unbinds", []int{f.count(osbtest.Deprovision), f.count(osbtest.Unbind)}, []int{tt.deprovisions, tt.unbinds})
			f.remove(app, db)
			f.equal("what the broker holds", f.fake.Held(), []string{})
		})
	}
}

func TestConflictThatOutlastsAMitigationIsFinal(t *testing.T) {
	f := setup(t)
	f.fake.Next(osbtest.Provision, osbtest.Reply{Status: 500})
	f.fake.Always(osbtest.Provision, osbtest.Refusal(409, "", "the name is taken"))
	f.mentions(f.awaitFailure(create(f, f.instance("db"))).Message, "the name is taken")
	f.equal("provisions and deprovisions", []int{f.count(osbtest.Provision), f.count(osbtest.Deprovision)}, []int{2, 2})
}

func TestPollingGoesOnThroughAnswersThatSayNothing(t *testing.T) {
	f := setup(t)
	f.fake.Next(osbtest.Provision, osbtest.Reply{Status: 202, Body: osb.InstanceResponse{Operation: "a b&c", DashboardURL: "https://db.example"}})
	f.fake.Next(osbtest.PollInstance, osbtest.Reply{Status: 200, Body: "{}"}, osbtest.Reply{Status: 410}, osbtest.Reply{Status: 503})
	f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateInProgress, "half way"))
	db := create(f, f.instance("db"))
	f.until(db, "half way", func() bool { return len(db.Status.Conditions) > 0 && db.Status.Conditions[0].Message == "half way" })
	f.equal("the operation", []any{db.Status.AsyncOpInProgress, db.Status.LastOperation, db.Status.CurrentOperation}, []any{true, "a b&c", v1beta1.OperationProvision})

	f.fake.Always(osbtest.PollInstance, osbtest.Reply{})
	f.await(db, v1beta1.ReasonProvisionedSuccessfully)
	f.equal("the token", f.last(osbtest.PollInstance).Query.Get(osb.QueryOperation), "a b&c")
	f.equal("the dashboard", db.Status.DashboardURL, "https://db.example")
	f.equal("provisions", f.count(osbtest.Provision), 1)
}

// Were the pause not capped, the older operation's would outlast the test.
func TestEndOfALongOperationIsSeenSoon(t *testing.T) {
	t.Parallel()
	for _, age := range []time.Duration{4 * time.Minute, 12 * time.Hour} {
		t.Run(age.String(), func(t *testing.T) {
			f := setup(t)
			f.fake.Next(osbtest.Provision, osbtest.Accepted("op"))
			f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateInProgress, ""))
			db := create(f, f.instance("db"))
			f.await(db, v1beta1.ReasonProvisioning)
			db.Status.OperationStartTime = &metav1.Time{Time: time.Now().Add(-age)}
			f.must(env.Client.Status().Update(t.Context(), db))
			f.awaitCalls(osbtest.PollInstance, f.count(osbtest.PollInstance)+2) // One may have set out before.

			f.fake.Always(osbtest.PollInstance, osbtest.Reply{})
			f.await(db, v1beta1.ReasonProvisionedSuccessfully)
			f.equal("provisions", f.count(osbtest.Provision), 1)
		})
	}
}

func TestValueThatASecretNoLongerHoldsIsStillRedacted(t *testing.T) {
	f := setup(t)
	f.fake.Next(osbtest.Provision, osbtest.Accepted("op"))
	f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateInProgress, ""))
	secret, db := f.secret("extra", map[string]string{"json": `{"password": "open-sesame"}`}), f.instance("db")
	db.Spec.ParametersFrom = from("extra", "json")
	f.await(create(f, db), v1beta1.ReasonProvisioning)

	f.remove(secret)
	f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateInProgress, "setting open-sesame"))
	f.until(db, "redacted", func() bool { return db.Status.Conditions[0].Message == "setting <redacted>" })
}

func TestRetryAfterHoldsBackTheNextPoll(t *testing.T) {
	f := setup(t)
	later := osbtest.Progress(osb.StateInProgress, "come back in an hour")
	later.Header = http.Header{"Retry-After": {"3600"}}
	f.fake.Next(osbtest.Provision, osbtest.Accepted("patient"), osbtest.Accepted("eager"))
	f.fake.Next(osbtest.PollInstance, later)
	f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateInProgress, ""))
	create(f, f.instance("patient"))
	f.awaitCalls(osbtest.PollInstance, 1)

	create(f, f.instance("eager"))
	f.awaitCalls(osbtest.PollInstance, 10)
	for _, poll := range f.fake.Requests(osbtest.PollInstance)[1:] {
		f.equal("the operation polled", poll.Query.Get(osb.QueryOperation), "eager")
	}
}

func TestOperationPastThePlansLimitFails(t *testing.T) {
	f := setup(t, func(s *osb.Service) { s.Plans[0].MaximumPollingDuration = 1 })
	f.fake.Next(osbtest.Provision, osbtest.Accepted("op"))
	f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateInProgress, "any moment now"))
	f.mentions(f.awaitFailure(create(f, f.instance("db"))).Message, "not finished after 1s", "any moment now")
	f.equal("what the broker holds", f.fake.Held(), []string{})
}

func TestSilentProvisionTimesOutAndIsMitigated(t *testing.T) {
	f := setup(t)
	f.fake.Next(osbtest.Provision, osbtest.Reply{Hang: true})
	f.fake.Always(osbtest.Deprovision, osbtest.Refusal(500, "", "not yet"))
	db := create(f, f.instance("db"))
	f.mentions(f.await(db, v1beta1.ReasonErrorCallingProvision).Message, "timed out")
	f.awaitCalls(osbtest.Deprovision, 2)
	f.equal("provisions before the clean-up", f.count(osbtest.Provision), 1)
	f.fake.Always(osbtest.Deprovision, osbtest.Reply{})
	f.await(db, v1beta1.ReasonProvisionedSuccessfully)
}

func TestFailedProvisionIsCleanedUpOnceAndWaitsForANewSpec(t *testing.T) {
	f := setup(t)
	f.fake.Always(osbtest.Provision, osbtest.Accepted("op"))
	f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateFailed, "out of disks"))
	db := create(f, f.instance("db"))
	f.mentions(f.awaitFailure(db).Message, "out of disks")

	f.relist(v1beta1.ReasonFetchedCatalog, f.service) // This wakes the broker's instances that are not ready.
	f.equal("provisions and clean-ups", []int{f.count(osbtest.Provision), f.count(osbtest.Deprovision)}, []int{1, 1})

	f.fake.Always(osbtest.PollInstance, osbtest.Reply{})
	f.change(db, func() { db.Spec.Parameters = raw(`{"disk": "small"}`) })
	f.await(db, v1beta1.ReasonProvisionedSuccessfully)
	f.equal("provisions and clean-ups", []int{f.count(osbtest.Provision), f.count(osbtest.Deprovision)}, []int{2, 1})
	f.equal("the status", db.Status.LastConditionState, v1beta1.ConditionReady)
}

func TestRefusedInstanceShowsWhyAndIsDeletedWithoutTheBroker(t *testing.T) {
	f := setup(t)
	f.fake.Always(osbtest.Provision, osbtest.Refusal(400, "", "the parameter region is missing"))
	db := create(f, f.instance("db"))
	f.mentions(f.awaitFailure(db).Message, "the parameter region is missing")
	f.remove(db)
	f.equal("provisions and deprovisions", []int{f.count(osbtest.Provision), f.count(osbtest.Deprovision)}, []int{1, 0})
}

func TestFailedDeprovisionKeepsTheFinalizerAndIsRetried(t *testing.T) {
	f := setup(t)
	db := f.provision(f.instance("db"))
	f.fake.Always(osbtest.Deprovision, osbtest.Refusal(400, "", "a backup is running"))
	f.delete(db)
	f.mentions(f.await(db, v1beta1.ReasonDeprovisionCallFailed).Message, "a backup is running")
	f.equal("the status", db.Status.LastConditionState, v1beta1.ReasonDeprovisionCallFailed)
	f.fake.Always(osbtest.Deprovision, osbtest.Reply{})
	f.awaitGone(db)
	f.equal("what the broker holds", f.fake.Held(), []string{})
}

func TestDeletionTakesOverFromAProvisionThatNeverEnds(t *testing.T) {
	f := setup(t)
	f.fake.Next(osbtest.Provision, osbtest.Accepted("up"))
	f.fake.Next(osbtest.Deprovision, osbtest.Refusal(422, osb.CodeConcurrencyError, ""), osbtest.Accepted("down"))
	f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateInProgress, ""))
	db := create(f, f.instance("db"))
	f.await(db, v1beta1.ReasonProvisioning)

	f.delete(db)
	f.await(db, v1beta1.ReasonDeprovisioning)
	f.equal("the operation", []any{db.Status.CurrentOperation, db.Status.LastOperation}, []any{v1beta1.OperationDeprovision, "down"})
	f.fake.Always(osbtest.PollInstance, osbtest.Reply{})
	f.awaitGone(db)
	f.equal("the token", f.last(osbtest.PollInstance).Query.Get(osb.QueryOperation), "down")
}

func TestNamespaceWithLiveInstancesAndBindingsFinishesDeleting(t *testing.T) {
	f := setup(t)
	f.secret("extra", map[string]string{"json": `{"key": "value"}`})
	db := f.instance("db")
	db.Spec.ParametersFrom = from("extra", "json")
	f.provision(db)
	f.bind(f.binding("app"))
	f.remove(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: f.name}})
	f.equal("what the broker holds", f.fake.Held(), []string{})
}

func TestNamespaceThatTakesItsBrokersCredentialsAlongLeavesNoOrphan(t *testing.T) {
	t.Parallel()
	f := newFixture(t).namespaced()
	secret := f.withPassword("open-sesame", "open-sesame")
	f.register().provision(f.instance("db"))
	f.bind(f.binding("app"))
	f.remove(secret, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: f.name}})
	f.equal("what the broker holds", f.fake.Held(), []string{})
}

func TestNamespaceThatTakesItsBrokerAlongFinishesDeleting(t *testing.T) {
	t.Parallel()
	f := newFixture(t).namespaced()
	server := httptest.NewServer(f.fake.Handler())
	defer server.Close()
	f.broker.BrokerSpec().URL = server.URL
	f.register().provision(f.instance("db"))
	server.Close()
	f.remove(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: f.name}})
}

func TestNamespaceWhoseBrokerGoesInMidDeprovisionFinishesDeleting(t *testing.T) {
	t.Parallel()
	f := newFixture(t).namespaced()
	server := httptest.NewServer(f.fake.Handler())
	defer server.Close()
	f.broker.BrokerSpec().URL = server.URL
	db := f.register().provision(f.instance("db"))
	f.fake.Next(osbtest.Deprovision, osbtest.Accepted("down"))
	f.fake.Always(osbtest.PollInstance, osbtest.Progress(osb.StateInProgress, ""))

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: f.name}}
	f.delete(namespace)
	f.await(db, v1beta1.ReasonDeprovisioning)
	server.Close()
	f.awaitGone(db, namespace)
}
