//go:build e2e

package chaos

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tsbup/tsbup/e2e/harness"
	"github.com/tsbup/tsbup/internal/failure"
)

// interruptLimit is how soon after Ctrl-C a command is promised to end.
const interruptLimit = 5 * time.Second

// state is what there is of the cluster.
type state int

const (
	absent state = iota
	whole
	withoutBroker
)

type operation struct {
	name     string
	args     []string
	from, to state
}

// operations are in an order in which each starts from where the one before ended.
var operations = []operation{
	{"start", []string{"start", "--with", "memcached"}, absent, whole},
	{"upgrade", []string{"start"}, whole, whole},
	{"disable", []string{"disable", "template-service-broker", "--force"}, whole, withoutBroker},
	{"enable", []string{"enable", "starter-templates"}, withoutBroker, whole},
	{"delete", []string{"delete", "--yes"}, whole, absent},
}

type fault struct {
	operation int
	step      step
	signal    os.Signal
}

// rig is the cluster that the operations act on.
type rig struct {
	harness.Cluster
	builds [2]string // The first is the one in use.
	state  state
}

func TestTheNextCommandConvergesAfterAnInterruptedOne(t *testing.T) {
	random := seeded(t)
	b := &rig{Cluster: harness.Own(t), builds: [2]string{harness.Binary(), harness.OtherBuild(t)}}

	// The first undisturbed run starts from what this leaves.
	interrupt(t, b.Command(b.builds[0], "start", "--retain"), os.Interrupt, "api", 0)
	if b.Kind(t, "get", "nodes", "--name", b.Name) == "" {
		t.Fatal("Ctrl-C removed the node despite --retain")
	}

	var faults []fault
	for i, op := range operations {
		steps := recordSteps(t, b.prepare(t, op))
		b.require(t, op.to)
		slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(a.name, b.name) })
		for _, step := range steps {
			faults = append(faults, fault{i, step, os.Interrupt}, fault{i, step, os.Kill})
		}
	}
	t.Logf("each signal at each step makes %d faults", len(faults))

	var slowest time.Duration
	for n, f := range pick(random, faults, *cliFaults) {
		op := operations[f.operation]
		delay := time.Duration(random.Float64() * float64(f.step.took) / 2)
		t.Logf("fault %d: %s gets signal %q in step %s", n+1, op.name, f.signal, f.step.name)
		cmd := b.prepare(t, op)
		text, lived := interrupt(t, cmd, f.signal, f.step.name, delay)

		if f.signal == os.Interrupt && lived > interruptLimit {
			t.Errorf("it ended %v after Ctrl-C:\n%s", lived, text)
		}

		next, to := op.args, op.to
		switch status := cmd.ProcessState.ExitCode(); {
		case status == 0:
			t.Log("it finished first")
		case f.signal == os.Kill:
			if op.from == absent && random.IntN(4) == 0 {
				next, to = []string{"delete", "--yes"}, absent
			} else if op.to == absent && random.IntN(2) == 0 {
				next, to = []string{"start"}, whole
			}
		case status != failure.StatusInterrupted:
			t.Fatalf("exit status %d after Ctrl-C:\n%s", status, text)
		case op.from == absent:
			// It removes the cluster that it was making. The next start is that of the next fault.
			slowest = max(slowest, lived)
			harness.Eventually(t, func() error { return b.check(absent) })
			continue
		default:
			slowest = max(slowest, lived)
			if op.to != absent && b.check(absent) == nil {
				t.Fatal("Ctrl-C removed a cluster that was there before")
			}
		}
		b.Run(t, b.builds[0], next...)
		b.require(t, to)
	}
	t.Logf("the slowest command ended %v after Ctrl-C", slowest.Round(10*time.Millisecond))
}

// pick returns n faults, each once before any comes twice, grouped so that the cluster seldom has to be remade.
func pick(random *rand.Rand, faults []fault, n int) []fault {
	var picked []fault
	for len(picked) < n {
		for _, i := range random.Perm(len(faults)) {
			picked = append(picked, faults[i])
		}
	}
	picked = picked[:n]
	slices.SortStableFunc(picked, func(a, b fault) int { return cmp.Compare(a.operation, b.operation) })
	return picked
}

// prepare brings the cluster to where op starts from, and returns op's command.
func (b *rig) prepare(t *testing.T, op operation) *exec.Cmd {
	t.Helper()
	if b.state != op.from {
		b.Run(t, b.builds[0], map[state][]string{
			absent:        {"delete", "--yes"},
			whole:         {"start", "--enable", "*"},
			withoutBroker: {"start", "--disable", "template-service-broker", "--force"},
		}[op.from]...)
		b.state = op.from
	}
	if op.name == "upgrade" {
		slices.Reverse(b.builds[:])
	}
	return b.Command(b.builds[0], op.args...)
}

func (b *rig) require(t *testing.T, want state) {
	t.Helper()
	if err := b.check(want); err != nil {
		t.Fatal(err)
	}
	b.state = want
}

// check looks at the cluster with other tools than tsbup.
func (b *rig) check(want state) error {
	nodes := []string{"docker", "ps", "--all", "--filter", "name=" + b.Name, "--format", "{{.Names}}"}
	releases := []string{"sh", "-c", `helm list --all --all-namespaces | awk 'NR > 1 { print $1, $8 }'`}
	classes := []string{"kubectl", "get", "clusterserviceclasses", "--field-selector=spec.externalName=postgresql", "-o", "jsonpath={..spec.externalName}"}
	type probe struct {
		command []string
		output  string
	}
	for _, p := range map[state][]probe{
		absent:        {{nodes, ""}, {[]string{"kubectl", "config", "get-contexts", "-o", "name"}, ""}},
		whole:         {{nodes, b.Name + "-control-plane"}, {releases, "service-catalog deployed\ntemplate-service-broker deployed"}, {classes, "postgresql"}},
		withoutBroker: {{nodes, b.Name + "-control-plane"}, {releases, "service-catalog deployed"}, {classes, ""}},
	}[want] {
		if result := b.Try(p.command[0], p.command[1:]...); result.Status != 0 || result.Stdout != p.output {
			return fmt.Errorf("want %q from:\n%s", p.output, result)
		}
	}
	return nil
}

// startTwice starts the cluster by two commands at once, which must give one cluster.
func startTwice(t *testing.T, c harness.Cluster, args ...string) {
	t.Helper()
	var both errgroup.Group
	for range 2 {
		both.Go(func() error { return c.Try("tsbup", append([]string{"start"}, args...)...).Err() })
	}
	if err := both.Wait(); err != nil {
		t.Fatal(err)
	}
	if nodes := strings.Fields(c.Kind(t, "get", "nodes", "--name", c.Name)); len(nodes) != 1 {
		t.Fatalf("two starts made the nodes %q", nodes)
	}
}
