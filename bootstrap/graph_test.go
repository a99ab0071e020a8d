package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func taking(d time.Duration, result error) func(context.Context, reporter) error {
	return func(ctx context.Context, _ reporter) error {
		select {
		case <-time.After(d):
			return result
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// trace runs steps on a fake clock, and tells the second at which each ended.
func trace(t *testing.T, limit func(context.Context) (context.Context, context.CancelFunc), steps ...step) (ends string, err error) {
	synctest.Test(t, func(t *testing.T) {
		began, seen := time.Now(), map[string]string{}
		e := events{onEvent: func(event Event) {
			seen[event.Step] = fmt.Sprintf("%s %s %v; ", event.Step, event.Type, event.Time.Sub(began))
		}}
		ctx, cancel := limit(t.Context())
		defer cancel()
		err = e.run(ctx, steps...)
		for _, s := range steps {
			ends += seen[s.name]
		}
	})
	return strings.TrimSuffix(ends, "; "), err
}

func TestStepsWaitOnlyForWhatTheyNeed(t *testing.T) {
	got, err := trace(t, context.WithCancel,
		step{name: "a", title: "A", run: taking(time.Second, nil)},
		step{name: "b", title: "B", run: taking(5*time.Second, nil)},
		step{name: "skipped", title: "S", after: on("a"), when: func() bool { return false }},
		step{name: "c", title: "C", after: on("skipped"), run: taking(time.Second, nil)},
		step{name: "d", title: "D", after: on("b", "c"), run: taking(time.Second, nil)})
	if want := "a done 1s; b done 5s; c done 2s; d done 6s"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAFailureEndsAllAndIsTheOnlyError(t *testing.T) {
	got, err := trace(t, context.WithCancel,
		step{name: "slow", title: "S", run: taking(time.Hour, nil)},
		step{name: "bad", title: "B", run: taking(time.Second, errors.New("broken"))},
		step{name: "later", title: "L", after: on("bad")})
	if want := "slow cancelled 1s; bad failed 1s"; fmt.Sprint(err) != "broken" || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestATimeoutNamesEveryStepAtWork(t *testing.T) {
	_, err := trace(t, func(ctx context.Context) (context.Context, context.CancelFunc) {
		return context.WithTimeout(ctx, time.Minute)
	},
		step{name: "a", run: taking(time.Hour, nil)}, step{name: "b", run: taking(time.Second, nil)}, step{name: "c", run: taking(time.Hour, nil)})
	if want := "a: timed out\nc: timed out"; fmt.Sprint(err) != want {
		t.Errorf("got %q, want %q", err, want)
	}
}

func TestAnInterruptIsNeverSuccess(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := new(events).run(ctx, step{name: "last", run: func(context.Context, reporter) error { cancel(); return nil }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
