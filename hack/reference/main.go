// Command reference writes the generated pages of docs/: the reference of the
// commands, and the JSON schema of tsbup.yaml. It runs from the root of the checkout.
package main

import (
	"errors"
	"log"
	"os"

	"github.com/tsbup/tsbup/internal/cli"
	"github.com/tsbup/tsbup/internal/cli/session"
)

func main() {
	schema, err := projectSchema("internal/config/*.go")
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(
		os.WriteFile("docs/tsbup.schema.json", schema, 0o644),
		os.WriteFile("docs/commands.md", commandReference(cli.NewRoot(&session.Session{})), 0o644),
	)
	if err != nil {
		log.Fatal(err)
	}
}
