// Command tsbup starts a Kubernetes cluster with a catalog of services in it.
package main

import (
	"os"

	"github.com/tsbup/tsbup/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args, os.Stdin, os.Stdout, os.Stderr))
}
