//go:build e2e

package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tsbup/tsbup/e2e/harness"
)

// task is something that a developer does to a project. It returns the command, and the rows that it would leave.
type task struct {
	name  string
	begin func(*testing.T, *project, *rand.Rand) (args, rows []string)
}

var tasks = []task{
	{"move the ports", func(t *testing.T, p *project, _ *rand.Rand) (args, rows []string) {
		p.pickPorts(t)
		return []string{"start"}, p.rows
	}},
	{"edit the Compose service", func(_ *testing.T, p *project, _ *rand.Rand) (args, rows []string) {
		p.Clients++
		return []string{"start"}, p.rows
	}},
	{"update the database", func(_ *testing.T, p *project, _ *rand.Rand) (args, rows []string) {
		p.Memory++
		return []string{"start"}, p.rows
	}},
	{"add or prune a seeded service", func(_ *testing.T, p *project, _ *rand.Rand) (args, rows []string) {
		p.Extra = !p.Extra
		return []string{"start", "--prune"}, p.rows
	}},
	{"turn a component on or off", func(_ *testing.T, p *project, random *rand.Rand) (args, rows []string) {
		name := optional[random.IntN(len(optional))]
		p.Enabled[name] = !p.Enabled[name]
		return []string{"start"}, p.rows
	}},
	{"save a snapshot", func(_ *testing.T, p *project, _ *rand.Rand) (args, rows []string) {
		return []string{"snapshot", "save", "--force", "scratch", "db", "store"}, p.rows
	}},
	{"restore a snapshot", func(*testing.T, *project, *rand.Rand) (args, rows []string) {
		return []string{"snapshot", "restore", "kept", "db", "store"}, []string{keptRow}
	}},
	{"reset", func(*testing.T, *project, *rand.Rand) (args, rows []string) {
		return []string{"reset", "db", "store"}, nil
	}},
	{"write to a fresh copy", func(_ *testing.T, p *project, _ *rand.Rand) (args, rows []string) {
		return []string{"exec", "--fresh", "--", "sh", "-ec", `psql "$DB_URI" -c "INSERT INTO rows (v) VALUES ('copy')"; tsbup shell store -- rpush rows copy`}, p.rows
	}},
}

// strikes holds each fault as often as it is to be picked: a signal to the command, the proxy, the node, or a container as NAMESPACE/NAME.
var strikes = slices.Concat(
	slices.Repeat([]string{"SIGKILL"}, 10),
	slices.Repeat([]string{"SIGINT"}, 4),
	[]string{"proxy", "default/postgresql", "default/store", "service-catalog/apiserver", "template-service-broker/broker", "node"},
)

const keptRow = "kept"

func TestAProjectKeepsItsRowsAndPortsThroughFaults(t *testing.T) {
	random := seeded(t)
	p := newProject(t, harness.Own(t))
	p.Tsbup(t, "start", "--kind-config", harness.Path("e2e", "chaos", "testdata", "kind.yaml"))
	p.addRow(t, keptRow)
	p.Tsbup(t, "snapshot", "save", "kept")

	took := map[string]time.Duration{}
	for n := 1; n <= *projectFaults; n++ {
		task, strike := tasks[random.IntN(len(tasks))], strikes[random.IntN(len(strikes))]
		if took[task.name] == 0 {
			args, rows := task.begin(t, p, random)
			p.save(t)
			began := time.Now()
			p.Tsbup(t, args...)
			took[task.name] = time.Since(began)
			p.require(t, rows)
		}

		p.addRow(t, fmt.Sprint("row", n))
		args, rows := task.begin(t, p, random)
		p.save(t)
		delay := time.Duration(random.Float64() * float64(took[task.name]))
		t.Logf("fault %d: %s, with %s after %s of %s", n, task.name, strike, delay, took[task.name])
		succeeded := p.disturb(t, args, strike, delay)

		p.Tsbup(t, "start", "--prune")
		if succeeded {
			p.require(t, rows)
		} else {
			p.require(t, rows, p.rows)
		}
	}

	if got := p.Tsbup(t, "exec", "--fresh", "--", "sh", "-c", `psql "$DB_URI" -Atc 'SELECT count(*) FROM rows'`); got != "0" {
		t.Errorf("the baseline has %s rows of the live data or of a copy", got)
	}
	p.Tsbup(t, "snapshot", "restore", "kept", "db", "store")
	p.require(t, []string{keptRow})
}

// disturb runs a command and strikes after delay. It reports whether the command succeeded all the same.
func (p *project) disturb(t *testing.T, args []string, strike string, delay time.Duration) bool {
	if args[0] == "start" && strike == "node" {
		args = append(args, "--timeout=20s") // It would wait for minutes for the node.
	}
	cmd := p.Command("tsbup", args...)
	var output strings.Builder
	cmd.Stderr = &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-time.After(delay)
	switch strike {
	case "SIGKILL":
		_ = cmd.Process.Kill() // It may have ended.
	case "SIGINT":
		_ = cmd.Process.Signal(os.Interrupt)
	case "proxy":
		p.Try("docker", "kill", p.Name+"-tsbup-proxy") // The command may be replacing it.
	case "node":
		p.Run(t, "docker", "kill", p.Name+"-control-plane")
	default:
		if killed := killContainer(p.Cluster, strike); killed.Status == 0 { // Likewise.
			p.awaitReported(t, strings.Fields(killed.Stdout)[0])
		}
	}
	err := cmd.Wait()
	if err != nil {
		t.Logf("%v\n%s", err, &output)
	}
	return err == nil
}

// awaitReported waits until the kubelet has told of a container's end. No command can know of it sooner.
func (p *project) awaitReported(t *testing.T, id string) {
	harness.Eventually(t, func() error {
		running := p.Try("kubectl", "get", "pods", "--all-namespaces", "-o", "jsonpath={.items[*].status.containerStatuses[?(@.state.running)].containerID}")
		if strings.Contains(running.Stdout, id) {
			return fmt.Errorf("container %s is still shown as running", id)
		}
		return running.Err()
	})
}
