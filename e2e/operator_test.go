//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/e2e/harness"
)

const templateBroker = v1alpha1.TemplateBrokerName

func TestTheOperatorRepairsItsDaemonSet(t *testing.T) {
	c := harness.SharedAlone(t)
	state := func() string {
		return c.Try("kubectl", "get", "daemonset", templateBroker, "-n", templateBroker, "-o", "jsonpath={.status.numberReady} {.spec.template.spec.nodeSelector}").Stdout
	}
	before := state()
	for _, damage := range [][]string{
		{"patch", "-p", `{"spec": {"template": {"spec": {"nodeSelector": {"no": "node"}}}}}`},
		{"delete", "--cascade=foreground"},
	} {
		c.Kubectl(t, append(damage, "daemonset", templateBroker, "-n", templateBroker)...)
		harness.Eventually(t, func() error {
			if now := state(); now != before {
				return fmt.Errorf("the DaemonSet has %q, want %q", now, before)
			}
			return nil
		})
	}
	awaitTemplateBroker(t, c)
}

func TestTheBrokerRollsToAnotherImageWhileTheCatalogKeepsRunning(t *testing.T) {
	c := harness.SharedAlone(t)
	brokerImages := func() string {
		return c.Kubectl(t, "get", "pods", "-n", templateBroker, "-l", "app.kubernetes.io/component=broker", "-o", "jsonpath={.items[*].spec.containers[*].image}")
	}
	catalogContainers := func() string {
		return c.Kubectl(t, "get", "pods", "-n", "service-catalog", "-o", "jsonpath={.items[*].status.containerStatuses[*].containerID}")
	}
	setImage := func(image string) {
		c.Kubectl(t, "patch", "templatebroker", templateBroker, "--type=merge", "-p", fmt.Sprintf(`{"spec": {"image": %q}}`, image))
		awaitTemplateBroker(t, c)
	}

	const next = "localhost/tsbup:next"
	node := strings.TrimSpace(c.Kubectl(t, "get", "nodes", "-o", "jsonpath={.items[0].metadata.name}"))
	c.Run(t, "docker", "exec", node, "ctr", "--namespace=k8s.io", "images", "tag", "--force", strings.Fields(brokerImages())[0], next)
	before := catalogContainers()

	setImage(next)
	harness.Eventually(t, func() error { // The old pod takes a moment to end.
		if images := brokerImages(); images != next {
			return fmt.Errorf("the broker's pods run %s", images)
		}
		return nil
	})
	c.Tsbup(t, "provision", "cache", "--class", "memcached", "--bind")
	setImage("")
	c.Tsbup(t, "deprovision", "cache", "--unbind")
	expect(t, catalogContainers(), before)
}

func awaitTemplateBroker(t *testing.T, c harness.Cluster) {
	t.Helper()
	reader := c.Client(t)
	harness.Eventually(t, func() error {
		broker := &v1alpha1.TemplateBroker{}
		if err := reader.Get(t.Context(), client.ObjectKey{Name: templateBroker}, broker); err != nil || broker.IsReady() {
			return err
		}
		return fmt.Errorf("the TemplateBroker is not ready: %+v", broker.Status)
	})
}
