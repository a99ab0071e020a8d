package cluster_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/image"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tsbup/tsbup/internal/testing/clitest"
	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

var update = flag.Bool("update", false, "rewrite the golden files in the scripts")

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update, Setup: setUp, Condition: condition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": clitest.Exits, "engine": engine, "objects": objects},
	})
}

// condition answers [mounts]: whether a script may have mounts of its own.
func condition(name string) (bool, error) {
	if name != "mounts" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	return exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", os.TempDir()).Run() == nil, nil
}

// setUp gives each script an engine and a home of its own.
func setUp(env *testscript.Env) error {
	fake, stop, err := enginetest.Start()
	if err != nil {
		return err
	}
	env.Defer(stop)
	env.Values["engine"] = fake
	env.Setenv("DOCKER_HOST", fake.Host)
	env.Setenv("PATH", fake.Bin+string(os.PathListSeparator)+env.Getenv("PATH"))
	env.Setenv("KIND_EXPERIMENTAL_PROVIDER", "docker")
	env.Setenv("HOME", env.WorkDir)
	env.Setenv("KUBECONFIG", env.WorkDir+"/kubeconfig")
	self, err := os.Executable()
	env.Setenv("TSBUP_BINARY", self)
	return err
}

// engine is the script command that sets the fake engine up, or prints the changes that it was asked for.
func engine(ts *testscript.TestScript, _ bool, args []string) {
	fake := ts.Value("engine").(*enginetest.Engine)
	switch args[0] {
	case "hangs":
		fake.Set(func() { fake.Intercept = func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() } })
	case "refuses":
		fake.Set(func() {
			fake.Intercept = func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "denied", http.StatusForbidden) }
		})
	case "is-full":
		fake.Set(func() {
			fake.Intercept = func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/_ping" {
					http.Error(w, "write /var/lib/docker/tmp/1: no space left on device", http.StatusInternalServerError)
				}
			}
		})
	case "recovers":
		fake.Set(func() { fake.Intercept = nil })
	case "restarts":
		fake.Restart()
	case "has":
		fake.Set(func() { fake.Images[args[1]] = image.InspectResponse{ID: args[1]} })
	case "can-pull":
		fake.Set(func() { fake.Registry[args[1]] = image.InspectResponse{ID: args[1]} })
	case "ours":
		fake.AddNode(args[1], args[2], "/etc/tsbup/node")
	case "theirs":
		fake.AddNode(args[1], args[2])
	case "changes":
		fmt.Fprint(ts.Stdout(), strings.Join(append(fake.Changes(), ""), "\n"))
	default:
		ts.Fatalf("unknown: engine %s", args[0])
	}
}

// objects is the script command that prints the kinds and names of the manifests on standard output.
func objects(ts *testscript.TestScript, _ bool, _ []string) {
	var lines []string
	for _, match := range regexp.MustCompile(`(?m)^kind: (\w+)\nmetadata:\n(?:  .*\n)*?  name: (.*)`).FindAllStringSubmatch(ts.ReadFile("stdout"), -1) {
		lines = append(lines, match[1]+" "+match[2]+"\n")
	}
	slices.Sort(lines)
	fmt.Fprint(ts.Stdout(), strings.Join(lines, ""))
}
