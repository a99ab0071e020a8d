package operation

import (
	"math/rand/v2"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/osb"
)

// step is one thing that happens to an instance.
type step func(*world)

// world plays the controller's part around the state machine.
type world struct {
	v1beta1.ServiceInstance
	drifted bool
	now     time.Time
}

func (w *world) record() Record { return OfInstance(&w.ServiceInstance) }

func (w *world) next() Action {
	w.record().CancelWrongMitigation()
	return w.record().Decide(func() bool { return w.drifted })
}

func (w *world) begin() {
	action := w.next()
	w.record().Begin(action, w.now)
	if action != Delete {
		w.Status.InProgressProperties, w.drifted = &v1beta1.ServiceInstancePropertiesState{}, false
	}
}

func (w *world) end(outcome Outcome, wasHeld bool) {
	record := w.record()
	if outcome.State == osb.StateSucceeded && record.Current() != Delete {
		w.Status.ExternalProperties, w.Status.InProgressProperties = w.Status.InProgressProperties, nil
	}
	record.Apply(record.Limit(outcome, time.Hour, w.now), wasHeld, w.now)
}

// call sends the next request. Status 0 is a fault with no answer.
func call(status int, fault osb.Fault) step {
	return func(w *world) {
		wasHeld := w.record().Held()
		w.begin()
		var err error
		if status != 200 && status != 202 {
			err = &osb.Error{Status: status, Fault: fault}
		}
		w.end(w.record().OfCall(osb.Result{Async: status == 202}, err), wasHeld)
	}
}

func answer(status int) step { return call(status, osb.Answered) }

func poll(state osb.State) step {
	return func(w *world) {
		w.end(w.record().OfPoll(osb.Progress{LastOperation: osb.LastOperation{State: state}}, nil), true)
	}
}

func pollError(status int) step {
	return func(w *world) { w.end(w.record().OfPoll(osb.Progress{}, &osb.Error{Status: status}), true) }
}

func crash(w *world)    { w.begin() }
func edit(w *world)     { w.Generation++ }
func drift(w *world)    { w.drifted = true }
func restored(w *world) { w.Spec.ExternalID = "from-a-backup" }
func aDay(w *world)     { w.now = w.now.Add(24 * time.Hour) }
func block(w *world)    { w.record().Block("Blocked", "") }
func rest(w *world)     { w.record().Rest() }
func deletion(w *world) { w.Generation, w.DeletionTimestamp = w.Generation+1, &metav1.Time{} }

func TestEachHistoryLeadsToItsActionAndStatus(t *testing.T) {
	ok, accepted, failed := answer(200), answer(202), poll(osb.StateFailed)
	unreachable, interrupted := call(0, osb.Unreachable), call(0, osb.Interrupted)
	for name, tt := range map[string]struct {
		history []step
		next    Action
		// shown is what kubectl's status column says.
		shown string
		// busy means that the status names a current operation.
		busy bool
	}{
		"new":                          {nil, Create, "", false},
		"provisioned":                  {[]step{ok}, Rest, "Ready", false},
		"crashed before the answer":    {[]step{crash}, Create, "ProvisionRequestInFlight", true},
		"accepted":                     {[]step{accepted, poll(osb.StateInProgress)}, Poll, "Provisioning", true},
		"gone while provisioning":      {[]step{accepted, pollError(410)}, Poll, "ErrorPollingLastOperation", true},
		"poll refused":                 {[]step{accepted, pollError(400)}, Delete, "Failed", false},
		"polled too long":              {[]step{accepted, aDay, poll(osb.StateInProgress)}, Delete, "Failed", false},
		"done at the last poll":        {[]step{accepted, aDay, poll(osb.StateSucceeded)}, Rest, "Ready", false},
		"refused":                      {[]step{answer(400)}, Rest, "Failed", false},
		"refused, then edited":         {[]step{answer(400), edit}, Create, "Failed", false},
		"refused, then a new Secret":   {[]step{answer(400), drift, ok}, Rest, "Ready", false},
		"wrong password":               {[]step{answer(401)}, Create, "ProvisionCallFailed", false},
		"unreachable":                  {[]step{unreachable}, Create, "ErrorCallingProvision", false},
		"unreachable too long":         {[]step{unreachable, aDay, unreachable}, Rest, "Failed", false},
		"an edit restarts the clock":   {[]step{unreachable, aDay, edit, unreachable}, Create, "ErrorCallingProvision", false},
		"interrupted":                  {[]step{interrupted, unreachable}, Create, "ErrorCallingProvision", true},
		"server error":                 {[]step{answer(500)}, Delete, "OrphanMitigation", true},
		"server error, cleaned up":     {[]step{answer(500), answer(500), accepted, pollError(410)}, Create, "ProvisionCallFailed", false},
		"server errors too long":       {[]step{answer(500), aDay, accepted, pollError(410), answer(500), ok}, Rest, "Failed", false},
		"failed, cleaned up":           {[]step{accepted, failed, ok}, Rest, "Failed", false},
		"failed, clean-up blocked":     {[]step{accepted, failed, block, ok}, Rest, "Failed", false},
		"failed, edited in clean-up":   {[]step{accepted, failed, edit, ok}, Create, "Failed", false},
		"restored, server error":       {[]step{restored, answer(503)}, Create, "ProvisionCallFailed", true},
		"restored, failed":             {[]step{restored, accepted, failed}, Rest, "Failed", false},
		"restored, failed, deleted":    {[]step{restored, accepted, failed, deletion}, Delete, "Failed", false},
		"older version began clean-up": {[]step{answer(503), restored}, Create, "ProvisionCallFailed", true},
		"edited while provisioning":    {[]step{accepted, edit, poll(osb.StateSucceeded)}, Update, "Ready", false},
		"edited, poll blocked":         {[]step{accepted, edit, block, poll(osb.StateSucceeded)}, Update, "Ready", false},
		"edited, provision failed":     {[]step{accepted, edit, failed, ok}, Create, "Failed", false},
		"edited":                       {[]step{ok, edit}, Update, "Ready", false},
		"new Secret":                   {[]step{ok, drift}, Update, "Ready", false},
		"update crashed":               {[]step{ok, drift, crash}, Update, "UpdateInstanceRequestInFlight", true},
		"update met a server error":    {[]step{ok, drift, answer(500)}, Update, "UpdateInstanceCallFailed", false},
		"update failed":                {[]step{ok, edit, accepted, failed}, Rest, "Failed", false},
		"blocked for a while":          {[]step{ok, block, rest}, Rest, "Ready", false},
		"deleted unprovisioned":        {[]step{unreachable, answer(409), deletion}, Release, "Failed", false},
		"deleted after a crash":        {[]step{crash, answer(409), deletion}, Delete, "Failed", false},
		"deleted while provisioning":   {[]step{accepted, deletion}, Delete, "Provisioning", true},
		"deleted in clean-up":          {[]step{answer(500), accepted, deletion, pollError(410)}, Release, "DeprovisionedSuccessfully", false},
		"deprovisioning":               {[]step{ok, deletion, accepted}, Poll, "Deprovisioning", true},
		"deprovision forgotten":        {[]step{ok, deletion, accepted, pollError(404)}, Delete, "ErrorPollingLastOperation", true},
		"deprovision is never dropped": {[]step{ok, deletion, answer(400), aDay, answer(500)}, Delete, "DeprovisionCallFailed", true},
		"deprovisioned":                {[]step{ok, deletion, accepted, failed, ok}, Release, "DeprovisionedSuccessfully", false},
	} {
		w := &world{now: time.Now()}
		w.Generation = 1
		for _, step := range tt.history {
			step(w)
		}
		next, shown, busy := w.next(), v1beta1.LastConditionState(w.Status.Conditions), w.Status.CurrentOperation != ""
		if next != tt.next || shown != tt.shown || busy != tt.busy {
			t.Errorf("%s: got %s, %q, busy %t; want %s, %q, busy %t", name, next, shown, busy, tt.next, tt.shown, tt.busy)
		}
	}
}

func TestNoHistoryReleasesWhatTheBrokerHolds(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := &world{now: time.Now()}
		w.Generation = 1
		held := false
		for turn := 0; w.next() != Release; turn++ {
			if turn > 1000 {
				t.Fatalf("seed %d: the finalizer is stuck: %+v", seed, w.Status)
			}
			action, deleting := w.next(), w.record().Current() == Delete
			switch choice := random.IntN(10); {
			case choice == 0 && w.DeletionTimestamp == nil:
				deletion(w)
			case choice == 1:
				aDay(w)
			case action == Rest:
				edit(w)
			case choice == 2:
				block(w)
			case action == Poll:
				state := []osb.State{osb.StateInProgress, osb.StateSucceeded, osb.StateFailed}[choice%3]
				held = held && (!deleting || state != osb.StateSucceeded)
				poll(state)(w)
			case choice == 3:
				held = held || action == Create
				crash(w)
			default:
				status := []int{200, 202, 400, 401, 500}[random.IntN(5)]
				held = action == Create && status/100 != 4 || held && (action != Delete || status != 200)
				answer(status)(w)
			}
		}
		if held {
			t.Fatalf("seed %d: released with an orphan: %+v", seed, w.Status)
		}
	}
}
