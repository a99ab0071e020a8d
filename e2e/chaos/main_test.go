//go:build e2e

// Package chaos interrupts the CLI and kills the servers at seeded points, and
// checks that everything converges. docs/reliability.md states the promises.
package chaos

import (
	"flag"
	"math/rand/v2"
	"testing"
)

var (
	seed          = flag.Uint64("seed", 1, "picks the faults and their order; the same seed replays them")
	cliFaults     = flag.Int("cli-faults", 3, "how many commands to interrupt")
	serverFaults  = flag.Int("server-faults", 10, "how many servers to kill")
	projectFaults = flag.Int("project-faults", 3, "how many times to strike while a project changes")
)

func seeded(t *testing.T) *rand.Rand {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("replay with: make chaos SEED=%d CLI_FAULTS=%d SERVER_FAULTS=%d PROJECT_FAULTS=%d RUN=%s", *seed, *cliFaults, *serverFaults, *projectFaults, t.Name())
		}
	})
	return rand.New(rand.NewPCG(*seed, 0))
}
