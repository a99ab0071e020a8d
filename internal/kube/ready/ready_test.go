package ready

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAWaitEndsWithItsReason(t *testing.T) {
	waiting, crashing := errors.New("waiting"), Stuck(errors.New("crashing"), 20*time.Second)
	for name, c := range map[string]struct {
		reason    func(elapsed time.Duration) error
		interrupt bool
		want      string
	}{
		"never ready":      {func(time.Duration) error { return waiting }, false, "timed out: waiting"},
		"interrupted":      {func(time.Duration) error { return waiting }, true, "context canceled"},
		"stuck":            {func(time.Duration) error { return crashing }, false, "crashing"},
		"stuck a while":    {func(d time.Duration) error { return map[bool]error{true: crashing}[d < 10*time.Second] }, false, ""},
		"stuck on and off": {func(d time.Duration) error { return []error{crashing, waiting}[d/(7*time.Second)%2] }, false, "timed out: crashing"},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			progress := func(string) {
				if c.interrupt {
					cancel()
				}
			}
			got := ""
			if err := Await(ctx, nil, progress, Check{Run: func(context.Context) error { return c.reason(time.Since(began)) }}); err != nil {
				got = err.Error()
			}
			if got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		})
	}
}
