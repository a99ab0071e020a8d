//go:build e2e

// Package bench compares tsbup with plain kind and kubectl, in alternating
// rounds on one engine and node image. docs/performance.md has the method.
package bench

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tsbup/tsbup/e2e/harness"
)

var (
	rounds = flag.Int("rounds", 5, "how many times to measure each pair")
	only   = flag.String("only", "kind,release,start,idle,provision,thousand,restart,edit,services,ports,data,cli", "the parts to measure; also: by-hand, many, tunings, tunings/{start,resume,idle,instances}")
	once   = flag.String("once", "", "the parts that are left out after the first round")
)

const postgresImage = "postgres:17.6"

var bothServices = []string{"--with", "postgresql", "--with", "redis"}

// parts are those of the present round.
var parts sets.Set[string]

func wanted(part string) bool { return parts.Has(part) }

var (
	kind        = &series{name: "K", unit: "s"}
	byHand      = &series{name: "K, `kind load`, two `helm install --wait`", unit: "s"}
	start       = &series{name: "`start`, new cluster", unit: "s"}
	startWith   = &series{name: "`start --with postgresql --with redis`", unit: "s"}
	restart     = &series{name: "`start` after `stop`", unit: "s"}
	restartWith = &series{name: "`start` after `stop`, with both services", unit: "s"}
	startAgain  = &series{name: "`start`, nothing to do", unit: "s"}
	provision   = &series{name: "`provision --bind` of `postgresql`", unit: "s"}
	apply       = &series{name: "`kubectl apply` and wait", unit: "s"}
	ourMemory   = &series{name: "idle memory of our pods", unit: "MiB"}
	apiMemory   = &series{name: "kube-apiserver's", unit: "MiB"}
	nodeMemory  = &series{name: "node's memory with PostgreSQL and Redis", unit: "MiB"}
	memoryLimit = &series{name: "1.5 GiB", unit: "MiB", values: []float64{1536}}
	ourCPU      = &series{name: "idle CPU of the node", unit: "mCPU"}
	kindCPU     = &series{name: "bare kind's", unit: "mCPU"}
	load        = &series{name: "`load` of PostgreSQL's image", unit: "s"}
	kindLoad    = &series{name: "`kind load`", unit: "s"}
	ourDNS      = &series{name: "DNS, from running to ready", unit: "s"}
	kindDNS     = &series{name: "bare kind's", unit: "s"}
	version     = &series{name: "`tsbup version`", unit: "ms"}
	help        = &series{name: "`tsbup --help`", unit: "ms"}
	kubectl     = &series{name: "`kubectl version --client`", unit: "ms"}

	timeline string
)

func BenchmarkAgainstPeers(b *testing.B) {
	parts = sets.New(strings.Split(*only, ",")...)
	c := harness.Own(b)
	c.Tsbup(b, "pull")
	untuned := ablations()
	for round := range *rounds {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round+1, *rounds)
		measureKind(b, c)
		measureTsbup(b, c, round)
		measureServices(b, c)
		measureRelease(b, c)
		measureThousand(b, c, round)
		measurePorts(b, c)
		measureData(b, c)
		measureCLI(b, c)
		for _, a := range untuned {
			a.run(b, c, round)
		}
		parts.Delete(strings.Split(*once, ",")...)
	}

	comparisons := []comparison{
		{start, kind, 0.6},
		{start, releasedStart, 0.85},
		{startWith, kind, 0.9},
		{startWith, releasedWith, 0.7},
		{restart, kind, 0.6},
		{restartWith, kind, 0.35},
		{startAgain, kind, 0.03},
		{startAgain, releasedAgain, 1.5},
		{startAfterEdit, applyAfterEdit, 1.5},
		{provision, releasedProvision, 0.5},
		{provision, apply, 1.15},
		{twoHundred, twenty, 11},
		{thousand, releasedThousand, 0.5},
		{ourMemory, apiMemory, 0.4},
		{nodeMemory, memoryLimit, 1},
		{ourCPU, kindCPU, 1.1},
		{portRoundTrip, dockerRoundTrip, 1.3},
		{portTransfer, dockerTransfer, 1.3},
		{freshQuery, newContainer, 0.3},
		{reset, newContainer, 0.3},
		{restore, newContainer, 0.3},
		{freshPair, newContainer, 0.5},
		{freshFromGo, newContainer, 0.1},
		{otherFresh, otherProvision, 1},
		{otherReset, otherProvision, 1},
		{otherRestore, otherProvision, 1},
		{version, kubectl, 1.5},
		{help, kubectl, 1.5},
		{byHand, kind, 0},
		{load, kindLoad, 0},
		{ourDNS, kindDNS, 0},
	}
	for _, a := range untuned {
		comparisons = append(comparisons, a.comparisons()...)
	}
	fmt.Println()
	report(os.Stdout, comparisons)
	if timeline != "" {
		fmt.Printf("\nThe last start of a new cluster:\n%s\n", timeline)
	}
}

// measureKind takes the baseline K, and what it costs to add our charts to that cluster by hand.
func measureKind(b *testing.B, c harness.Cluster) {
	if !wanted("kind") {
		return
	}
	k := coldSeconds(func() {
		c.Kind(b, "create", "cluster", "--name", c.Name, "--image", harness.NodeImage(), "--wait", "5m")
		c.Kubectl(b, "rollout", "status", "-n", "kube-system", "deployment/coredns")
	})
	kind.add(k)
	kindDNS.add(dnsDelay(b, c))
	if wanted("idle") {
		kindCPU.add(idleMillicores(b, c))
	}
	if wanted("provision") {
		kindLoad.add(seconds(func() { c.Kind(b, "load", "docker-image", "--name", c.Name, postgresImage) }))
	}
	if wanted("by-hand") {
		const image = "tsbup-dev/by-hand:bench"
		c.Run(b, "sh", "-c", `tar -c -C "$(dirname "$1")" tsbup | docker import --change 'ENTRYPOINT ["/tsbup"]' - "$2"`, "sh", harness.Binary(), image)
		byHand.add(k + seconds(func() {
			c.Kind(b, "load", "docker-image", "--name", c.Name, image)
			for _, chart := range []string{"service-catalog", "template-service-broker"} {
				c.Run(b, "helm", "install", chart, harness.Path("assets", "charts", chart), "--namespace", chart, "--create-namespace", "--set", "image="+image, "--wait")
			}
		}))
		c.Run(b, "docker", "image", "rm", image)
	}
	c.Kind(b, "delete", "cluster", "--name", c.Name)
}

// measureTsbup follows one cluster through its life.
func measureTsbup(b *testing.B, c harness.Cluster, round int) {
	if !wanted("start") {
		return
	}
	start.add(coldSeconds(func() {
		result := c.Try("tsbup", "start", "--timings")
		must(b, result.Err())
		timeline = result.Stderr
	}))
	requireUsable(b, c)
	ourDNS.add(dnsDelay(b, c))
	startAgain.add(seconds(func() { c.Tsbup(b, "start") }))
	if wanted("idle") {
		ourCPU.add(idleMillicores(b, c))
		ours, apiserver := podMebibytes(b, c)
		ourMemory.add(ours)
		apiMemory.add(apiserver)
	}
	if wanted("provision") {
		measureProvision(b, c, round)
	}
	if wanted("restart") {
		restart.add(resume(b, c))
	}
	if wanted("edit") {
		measureEdit(b, c)
	}
	if wanted("many") {
		twenty.add(provisionMany(b, c, 20))
		twoHundred.add(provisionMany(b, c, 200))
	}
	c.Tsbup(b, "delete", "--yes")
}

func resume(b *testing.B, c harness.Cluster, flags ...string) float64 {
	c.Tsbup(b, "stop")
	defer requireUsable(b, c)
	return startWithFlags(b, c, flags)
}

func provisionOne(b *testing.B, c harness.Cluster) float64 {
	c = inNewNamespace(b, c, "provisioned")
	return seconds(func() { c.Tsbup(b, "provision", "db", "--class", "postgresql", "--bind") })
}

// measureProvision lets the two sides take turns at going first, which finds the caches colder.
func measureProvision(b *testing.B, c harness.Cluster, round int) {
	load.add(seconds(func() { c.Tsbup(b, "load", postgresImage) }))
	objects := c.Tsbup(b, "template", "process", harness.Path("templates", "postgresql.yaml"), "--translate", "-p", "NAME=db")
	sides := []func(){
		func() { provision.add(provisionOne(b, c)) },
		func() {
			c := inNewNamespace(b, c, "applied")
			apply.add(seconds(func() {
				c.Input(b, objects, "kubectl", "apply", "-f", "-")
				c.Kubectl(b, "rollout", "status", "statefulset/db")
			}))
		},
	}
	sides[round%2]()
	sides[1-round%2]()
}

func measureServices(b *testing.B, c harness.Cluster) {
	if !wanted("services") {
		return
	}
	startWith.add(startWithFlags(b, c, bothServices))
	nodeMemory.add(nodeMebibytes(b, c))
	restartWith.add(resume(b, c, bothServices...))
	c.Tsbup(b, "shell", "postgresql", "--", "-c", "SELECT 1")
	c.Tsbup(b, "delete", "--yes")
}

func measureCLI(b *testing.B, c harness.Cluster) {
	if !wanted("cli") {
		return
	}
	for range 10 {
		version.add(1000 * seconds(func() { c.Tsbup(b, "version") }))
		kubectl.add(1000 * seconds(func() { c.Kubectl(b, "version", "--client") }))
		help.add(1000 * seconds(func() { c.Tsbup(b, "--help") }))
	}
}
