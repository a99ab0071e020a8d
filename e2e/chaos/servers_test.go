//go:build e2e

package chaos

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/tsbup/tsbup/e2e/harness"
)

const tenantCount = 100

// victims holds each as often as it is to be picked: the node, or a container as NAMESPACE/NAME.
var victims = slices.Concat(
	slices.Repeat([]string{"service-catalog/apiserver", "service-catalog/controller", "template-service-broker/broker"}, 11),
	slices.Repeat([]string{"template-service-broker/operator"}, 4),
	[]string{"kube-system/etcd", "kube-system/etcd", "node"},
)

func TestCatalogBrokerAndClusterAgreeAfterServersAreKilled(t *testing.T) {
	random := seeded(t)
	c := harness.Own(t)
	testdata := harness.Path("e2e", "chaos", "testdata")
	startTwice(t, c, "--templates", testdata+"/templates", "--kind-config", testdata+"/kind.yaml")
	c.Namespace = "tenants"
	c.Kubectl(t, "create", "namespace", c.Namespace)

	var stagesDone atomic.Int64
	var calm atomic.Bool
	patient, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	working, ctx := errgroup.WithContext(patient)
	api := c.Client(t)
	tenants := make([]*tenant, tenantCount)
	for i := range tenants {
		tenant := &tenant{cluster: c, api: api, name: fmt.Sprintf("t%03d", i)}
		tenants[i] = tenant
		last := []int{0, 2, 4}[random.IntN(3)] // Each ends bound, or gone.
		working.Go(func() error {
			for n := 0; ; n = (n + 1) % len(life) {
				if err := life[n](tenant, ctx); err != nil {
					return err
				}
				stagesDone.Add(1)
				if calm.Load() && n == last {
					return nil
				}
			}
		})
	}

	for n := 0; n < *serverFaults && ctx.Err() == nil; n++ {
		// Each fault strikes while work is going on.
		next := stagesDone.Load() + 1 + random.Int64N(10)
		harness.Eventually(t, func() error {
			if done := stagesDone.Load(); done < next && ctx.Err() == nil {
				return fmt.Errorf("the tenants are stuck after %d stages", done)
			}
			return nil
		})
		kill(t, c, random, n)
	}
	// While faults follow each other, a tenant may never get its turn. Now each must.
	calm.Store(true)
	defer time.AfterFunc(5*time.Minute, giveUp).Stop()
	if err := working.Wait(); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d faults over %d stages", *serverFaults, stagesDone.Load())

	harness.Eventually(t, func() error { return agreement(c, tenants) })

	// The bound half is still live.
	c.Kubectl(t, "delete", "namespace", c.Namespace, "--timeout=5m")
}

// kill ends a server by SIGKILL.
func kill(t *testing.T, c harness.Cluster, random *rand.Rand, n int) {
	victim, node := victims[random.IntN(len(victims))], c.Name+"-control-plane"
	t.Logf("fault %d: kill %s", n+1, victim)
	if victim == "node" {
		c.Run(t, "docker", "kill", node)
		c.Tsbup(t, "start")
		return
	}
	harness.Eventually(t, func() error { return killContainer(c, victim).Err() })
}

// killContainer takes NAMESPACE/NAME, and prints the container's ID. It fails if no such container runs.
func killContainer(c harness.Cluster, victim string) harness.Result {
	namespace, container, _ := strings.Cut(victim, "/")
	return c.Try("docker", "exec", c.Name+"-control-plane", "sh", "-ec",
		`id=$(crictl ps --quiet --label "io.kubernetes.pod.namespace=$1" --name "^$2$"); crictl stop --timeout 0 ${id:?is not running}`,
		"sh", namespace, container)
}

// agreement compares what the tenants were told with what the catalog says, the broker holds and the cluster has.
func agreement(c harness.Cluster, tenants []*tenant) error {
	want := map[string]string{}
	for _, tenant := range tenants {
		if tenant.password != "" {
			want[tenant.name] = tenant.password
		}
	}
	list := func(kind, selector, fields string) []string {
		result := c.Try("kubectl", "get", kind, "--field-selector="+selector, "-o", "go-template={{range .items}}"+fields+"{{with .metadata.deletionTimestamp}} deleting{{end}}\n{{end}}")
		if result.Status != 0 {
			return []string{result.String()}
		}
		return slices.Sorted(strings.FieldsFuncSeq(result.Stdout, func(r rune) bool { return r == '\n' }))
	}
	var ready, passwords, secrets []string
	for _, name := range slices.Sorted(maps.Keys(want)) {
		ready = append(ready, name+" Ready")
		passwords = append(passwords, name+" "+want[name])
		secrets = append(secrets, name+" "+want[name], name+"-password "+want[name])
	}
	const state = "{{.metadata.name}} {{.status.lastConditionState}}"
	ids := list("serviceinstances", "", "{{.spec.externalID}}")
	stateOwners := list("secrets", "type=tsbup.dev/template-instance", "{{range .metadata.ownerReferences}}{{.name}}{{end}}")

	diff := cmp.Diff(ready, list("serviceinstances", "", state)) +
		cmp.Diff(ready, list("servicebindings", "", state)) +
		cmp.Diff(ids, list("templateinstances", "", "{{.metadata.name}}")) +
		cmp.Diff(ids, stateOwners) +
		cmp.Diff(passwords, list("configmaps", "metadata.name!=kube-root-ca.crt", "{{.metadata.name}} {{.data.password}}")) +
		cmp.Diff(secrets, list("secrets", "type=Opaque", "{{.metadata.name}} {{base64decode .data.password}}"))
	if diff != "" {
		return fmt.Errorf("(-want +got):\n%s", diff)
	}
	return nil
}
