package bootstrap_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/tsbup/tsbup/bootstrap"
)

// A real PostgreSQL in a real cluster, for as long as a test needs it. With Docker
// and psql, run it by: go test -run ExampleSandbox
func ExampleSandbox() {
	sandbox := bootstrap.Sandbox{Options: bootstrap.Options{With: []string{"postgresql"}}}
	defer sandbox.Close()
	if err := sandbox.Start(context.Background()); err != nil {
		fmt.Println(err)
		return
	}

	psql := exec.Command("psql", sandbox.Env["POSTGRESQL_URI"], "-Atc", "select 6 * 7")
	psql.Stdout, psql.Stderr = os.Stdout, os.Stderr
	if err := psql.Run(); err != nil {
		fmt.Println(err)
	}
	// Output: 42
}
