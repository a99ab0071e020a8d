// Command tsbup starts a Kubernetes cluster with a catalog of services in it.
package main

import (
	"os"

	// For an image packed on Windows, which has no file of authorities to put in it.
	_ "golang.org/x/crypto/x509roots/fallback"

	"github.com/tsbup/tsbup/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args, os.Stdin, os.Stdout, os.Stderr))
}
