//go:build e2e

package harness

import (
	"context"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// waitTimeout bounds a wait that will never end; it is no target for speed.
const waitTimeout = 3 * time.Minute

// Eventually waits until check returns nil, and fails t with its last error if it never does.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	var last error
	err := wait.PollUntilContextTimeout(context.Background(), 250*time.Millisecond, waitTimeout, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	if err != nil {
		t.Fatalf("after %v: %v", waitTimeout, last)
	}
}
