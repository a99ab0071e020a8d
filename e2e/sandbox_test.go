//go:build e2e

package e2e

import (
	"testing"

	"github.com/tsbup/tsbup/bootstrap"
	"github.com/tsbup/tsbup/e2e/harness"
)

func TestASandboxGivesAGoTestItsDatabase(t *testing.T) {
	c := harness.Own(t)
	t.Setenv("TSBUP_BINARY", harness.Binary())
	sandbox := bootstrap.Sandbox{Options: bootstrap.Options{Name: c.Name, With: []string{"postgresql"}}}
	defer sandbox.Close()
	if err := sandbox.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	expect(t, c.Run(t, "psql", sandbox.Env["POSTGRESQL_URI"], "-Atc", "select 6 * 7"), "42")

	if err := sandbox.Close(); err != nil {
		t.Fatal(err)
	}
	expect(t, c.Run(t, "docker", "ps", "--all", "--quiet", "--filter", "name="+sandbox.Options.Name), "")
}
