// Package clitest runs tsbup in test scripts.
package clitest

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tsbup/tsbup/internal/cli"
)

// Main is a TestMain that gives scripts the program "tsbup".
func Main(m *testing.M) {
	testscript.Main(m, map[string]func(){"tsbup": func() { os.Exit(cli.Main(os.Args, os.Stdin, os.Stdout, os.Stderr)) }})
}

// Run runs the scripts in testdata, with [Exits] as their one extra command.
func Run(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": Exits}})
}

// Exits is the script command "exits STATUS PROGRAM ARG...".
func Exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}
