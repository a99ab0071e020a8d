// Package ready tells whether something in a cluster works, says why not, and waits until it does.
package ready

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube"
)

const (
	// pollInterval is for what cannot be watched, and watchedInterval a safety net for what can.
	pollInterval    = 50 * time.Millisecond
	watchedInterval = time.Second
	// attemptTimeout keeps one request that hangs from using up the whole wait.
	attemptTimeout = 10 * time.Second
)

// Check looks at one thing and changes nothing.
type Check struct {
	// Run returns nil, or what is still missing.
	Run func(context.Context) error
	// Watch lists the kinds whose changes, in Namespace, may change the result. With none, Run is polled.
	Watch     []client.ObjectList
	Namespace string
}

type stuck struct {
	error
	timeout time.Duration
}

func (s stuck) Unwrap() error { return s.error }

// Stuck marks a reason as one that does not mend itself. A wait that sees no other for timeout gives up.
func Stuck(err error, timeout time.Duration) error { return stuck{err, timeout} }

// IsStuck reports whether err was marked by [Stuck].
func IsStuck(err error) bool { return errors.As(err, &stuck{}) }

// Once runs the checks side by side, and returns the reason of the first in the list that fails.
func Once(ctx context.Context, checks ...Check) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	results := make([]chan error, len(checks))
	for i, check := range checks {
		results[i] = make(chan error, 1)
		go func() { results[i] <- check.Run(ctx) }()
	}
	for _, result := range results {
		select {
		case err := <-result:
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return fmt.Errorf("the cluster does not answer: %w", ctx.Err())
		}
	}
	return nil
}

// Await waits for each of the checks in turn, and tells progress of each new reason to wait.
func Await(ctx context.Context, c client.WithWatch, progress func(string), checks ...Check) error {
	for _, check := range checks {
		if err := await(ctx, c, progress, check); err != nil {
			return err
		}
	}
	return nil
}

func await(ctx context.Context, c client.WithWatch, progress func(string), check Check) error {
	reason := Once(ctx, check)
	if reason == nil {
		return nil // Without the cost of a watch.
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed, interval := kube.Changes(ctx, c, check.Namespace, 5*pollInterval, check.Watch...), pollInterval
	if len(check.Watch) > 0 {
		interval = watchedInterval
	}

	told, lastNotStuck := "", time.Now()
	for reason != nil {
		if s := (stuck{}); !errors.As(reason, &s) {
			lastNotStuck = time.Now()
		} else if time.Since(lastNotStuck) >= s.timeout {
			return reason
		}
		if reason.Error() != told && ctx.Err() == nil {
			told = reason.Error()
			progress(told)
		}
		select {
		case <-changed:
		case <-time.After(interval):
		case <-ctx.Done():
		}
		next := Once(ctx, check)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return fmt.Errorf("timed out: %w", reason)
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
		reason = next
	}
	return nil
}
