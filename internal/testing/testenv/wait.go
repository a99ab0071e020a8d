package testenv

import (
	"context"
	"fmt"
	"testing"
	"time"
)

// waitTimeout is long enough for a busy machine, and for the garbage collector to learn of a new kind.
const waitTimeout = 90 * time.Second

// Eventually calls check until it returns nil. If it never does, the test fails with its last error.
func Eventually(t testing.TB, check func(context.Context) error) {
	t.Helper()
	if err := Await(t.Context(), check); err != nil {
		t.Fatal(err)
	}
}

// Await is [Eventually] for where there is no test, as in TestMain.
func Await(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, waitTimeout, fmt.Errorf("gave up after %s", waitTimeout))
	defer cancel()
	var last error
	for delay := 5 * time.Millisecond; ; delay = min(delay*3/2, 250*time.Millisecond) {
		err := check(ctx)
		if err == nil {
			return nil
		}
		if last == nil || ctx.Err() == nil { // A check that was cut short says nothing new.
			last = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), last)
		case <-time.After(delay):
		}
	}
}
