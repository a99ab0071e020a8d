package controller

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

func TestPausesStartShortAndAreCapped(t *testing.T) {
	for _, tt := range []struct{ elapsed, poll, retry time.Duration }{
		{0, 20 * time.Millisecond, 20 * time.Millisecond},
		{2 * time.Second, 200 * time.Millisecond, 500 * time.Millisecond},
		{29 * time.Second, 750 * time.Millisecond, 750 * time.Millisecond},
		{4 * time.Minute, 5 * time.Second, time.Minute},
		{time.Hour, 5 * time.Second, time.Minute},
	} {
		if poll, retry := pollDelay(tt.elapsed), retryDelay(tt.elapsed); poll != tt.poll || retry != tt.retry {
			t.Errorf("after %s the pauses are %s and %s, want %s and %s", tt.elapsed, poll, retry, tt.poll, tt.retry)
		}
	}
}

func TestRetryAfterOverridesTheBackoff(t *testing.T) {
	for asked, want := range map[time.Duration]time.Duration{0: maxPollDelay, time.Nanosecond: minDelay, time.Hour: time.Hour} {
		state := retryState{pollingSince: time.Now().Add(-time.Hour)}
		if got := state.nextDelay(pollDelay, &state.pollingSince, asked); got != want {
			t.Errorf("asked for %s, the pause is %s, want %s", asked, got, want)
		}
	}
}

func TestRelistIsDueOnChangeFailureOrInterval(t *testing.T) {
	now := time.Now()
	type broker = v1beta1.ClusterServiceBroker
	every := func(d time.Duration) *metav1.Duration { return &metav1.Duration{Duration: d} }
	for name, tt := range map[string]struct {
		edit func(*broker)
		due  bool
		wait time.Duration
	}{
		"by default":      {func(*broker) {}, false, 23 * time.Hour},
		"within interval": {func(b *broker) { b.Spec.RelistDuration = every(3 * time.Hour) }, false, 2 * time.Hour},
		"past interval":   {func(b *broker) { b.Spec.RelistDuration = every(time.Minute) }, true, 0},
		"manual": {func(b *broker) {
			b.Spec.RelistDuration, b.Spec.RelistBehavior = every(time.Minute), v1beta1.RelistBehaviorManual
		}, false, 0},
		"manual, changed": {func(b *broker) { b.Generation, b.Spec.RelistBehavior = 2, v1beta1.RelistBehaviorManual }, true, 0},
		"after a failure": {func(b *broker) { b.Status.Conditions[0].Status = metav1.ConditionFalse }, true, 0},
	} {
		b := &broker{ObjectMeta: metav1.ObjectMeta{Generation: 1}, Status: v1beta1.ServiceBrokerStatus{
			ReconciledGeneration:     1,
			LastCatalogRetrievalTime: &metav1.Time{Time: now.Add(-time.Hour)},
			Conditions:               []metav1.Condition{{Type: v1beta1.ConditionReady, Status: metav1.ConditionTrue}},
		}}
		tt.edit(b)
		if due, wait := relistDue(b, 24*time.Hour, now); due != tt.due || wait != tt.wait {
			t.Errorf("%s: got %t, %s; want %t, %s", name, due, wait, tt.due, tt.wait)
		}
	}
}
