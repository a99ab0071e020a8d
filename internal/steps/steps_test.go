package steps

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func taking(d time.Duration, result error) func(context.Context, Reporter) error {
	return func(ctx context.Context, _ Reporter) error {
		select {
		case <-time.After(d):
			return result
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// trace runs steps on a fake clock, and tells the second at which each ended.
func trace(t *testing.T, limit func(context.Context) (context.Context, context.CancelFunc), steps ...Step) (ends string, err error) {
	synctest.Test(t, func(t *testing.T) {
		began, seen := time.Now(), map[string]string{}
		e := Runner{OnEvent: func(event Event) {
			seen[event.Step] = fmt.Sprintf("%s %s %v; ", event.Step, event.Type, event.Time.Sub(began))
		}}
		ctx, cancel := limit(t.Context())
		defer cancel()
		err = e.Run(ctx, steps...)
		for _, s := range steps {
			ends += seen[s.Name]
		}
	})
	return strings.TrimSuffix(ends, "; "), err
}

func TestStepsWaitOnlyForWhatTheyNeed(t *testing.T) {
	got, err := trace(t, context.WithCancel,
		Step{Name: "a", Title: "A", Run: taking(time.Second, nil)},
		Step{Name: "b", Title: "B", Run: taking(5*time.Second, nil)},
		Step{Name: "skipped", Title: "S", After: on("a"), When: func() bool { return false }},
		Step{Name: "c", Title: "C", After: on("skipped"), Run: taking(time.Second, nil)},
		Step{Name: "d", Title: "D", After: on("b", "c"), Run: taking(time.Second, nil)})
	if want := "a done 1s; b done 5s; c done 2s; d done 6s"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAFailureEndsAllAndIsTheOnlyError(t *testing.T) {
	got, err := trace(t, context.WithCancel,
		Step{Name: "slow", Title: "S", Run: taking(time.Hour, nil)},
		Step{Name: "bad", Title: "B", Run: taking(time.Second, errors.New("broken"))},
		Step{Name: "later", Title: "L", After: on("bad")})
	if want := "slow cancelled 1s; bad failed 1s"; fmt.Sprint(err) != "broken" || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestATimeoutNamesEveryStepAtWork(t *testing.T) {
	_, err := trace(t, func(ctx context.Context) (context.Context, context.CancelFunc) {
		return context.WithTimeout(ctx, time.Minute)
	},
		Step{Name: "a", Run: taking(time.Hour, nil)}, Step{Name: "b", Run: taking(time.Second, nil)}, Step{Name: "c", Run: taking(time.Hour, nil)})
	if want := "a: timed out\nc: timed out"; fmt.Sprint(err) != want {
		t.Errorf("got %q, want %q", err, want)
	}
}

func TestAnInterruptIsNeverSuccess(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := new(Runner).Run(ctx, Step{Name: "last", Run: func(context.Context, Reporter) error { cancel(); return nil }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func on(names ...string) []string { return names }
