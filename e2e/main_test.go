//go:build e2e

// Package e2e tests the built binary on real kind clusters, as a user would run it.
package e2e

import (
	"os"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

func TestMain(m *testing.M) {
	harness.BootSlowly()
	os.Exit(harness.Main(m))
}
