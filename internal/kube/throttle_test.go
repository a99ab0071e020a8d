package kube

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAThrottleRepeatsAResultOnlyInABatchAndOnlyBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		throttle, reads := NewThrottle[int](), 0
		pass := time.Sleep //nolint:forbidigo // It only moves the bubble's clock.
		var failure error
		expect := func(when, key string, want int) {
			t.Helper()
			got, err := throttle.Get(key, func() (int, error) { reads++; return reads, failure })
			if got != want || !errors.Is(err, failure) {
				t.Fatalf("%s: got read %d (%v), want %d (%v)", when, got, err, want, failure)
			}
		}
		for i := range 50 {
			expect("at first", "a", i+1)
		}
		pass(199 * time.Millisecond)
		expect("in a batch", "a", 50)
		expect("for another key", "b", 51)

		pass(time.Millisecond)
		failure = errors.New("refused")
		expect("after a fifth of a second", "a", 52)
		failure = nil
		expect("after an error", "a", 53)
		expect("still in the batch", "a", 53)

		pass(10 * time.Second)
		for i := range 50 {
			expect("after a pause", "a", 54+i)
		}
	})
}
