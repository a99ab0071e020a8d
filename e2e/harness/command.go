//go:build e2e

package harness

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Path returns the absolute path of a file, given from the root of the checkout.
func Path(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, elem...)...)
}

// Binary returns the tsbup under test, which "make build" leaves in bin/.
func Binary() string {
	return cmp.Or(os.Getenv("E2E_BINARY"), Path("bin", "tsbup"))
}

// Command prepares a program to act on c. "tsbup" is [Binary], also on the program's own PATH.
func (c Cluster) Command(program string, args ...string) *exec.Cmd {
	binary := cmp.Or(c.binary, Binary())
	switch {
	case program == "tsbup":
		program = binary
	case program == "kubectl" && c.Namespace != "":
		args = append([]string{"--namespace", c.Namespace}, args...)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = c.Dir
	cmd.Env = append(os.Environ(),
		"PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"KUBECONFIG="+c.Kubeconfig, "TSBUP_NAME="+c.Name, "TSBUP_NAMESPACE="+c.Namespace)
	cmd.Env = append(cmd.Env, c.Env...)
	return cmd
}

// Result is how a command ended.
type Result struct {
	Line           string
	Stdout, Stderr string // Without surrounding white space.
	Status         int    // -1 if it could not start or was killed.
}

func (r Result) String() string {
	return fmt.Sprintf("$ %s\n%s\n%s\nexit status %d", r.Line, r.Stdout, r.Stderr, r.Status)
}

// Err is nil if the command succeeded, and otherwise holds all that it printed.
func (r Result) Err() error {
	if r.Status == 0 {
		return nil
	}
	return fmt.Errorf("%s", r)
}

// Finish runs cmd to its end.
func Finish(cmd *exec.Cmd) Result {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		stderr.WriteString(err.Error())
	}
	return Result{
		Line:   strings.Join(cmd.Args, " "),
		Stdout: strings.TrimSpace(stdout.String()),
		Stderr: strings.TrimSpace(stderr.String()),
		Status: cmd.ProcessState.ExitCode(),
	}
}

// Try runs a program that may fail.
func (c Cluster) Try(program string, args ...string) Result {
	return Finish(c.Command(program, args...))
}

// Input runs a program that must succeed on the given standard input, and returns its output.
func (c Cluster) Input(t testing.TB, stdin, program string, args ...string) string {
	t.Helper()
	cmd := c.Command(program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	result := Finish(cmd)
	if err := result.Err(); err != nil {
		t.Fatal(err)
	}
	return result.Stdout
}

// Run runs a program that must succeed, and returns its output.
func (c Cluster) Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	return c.Input(t, "", program, args...)
}

// Tsbup is [Cluster.Run] for tsbup.
func (c Cluster) Tsbup(t testing.TB, args ...string) string {
	t.Helper()
	return c.Run(t, "tsbup", args...)
}

// Kubectl is [Cluster.Run] for kubectl.
func (c Cluster) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	return c.Run(t, "kubectl", args...)
}

// Kind is [Cluster.Run] for kind.
func (c Cluster) Kind(t testing.TB, args ...string) string {
	t.Helper()
	return c.Run(t, "kind", args...)
}
