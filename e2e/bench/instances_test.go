//go:build e2e

package bench

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/e2e/harness"
)

var (
	twenty     = &series{name: "20 instances, bound", unit: "s"}
	twoHundred = &series{name: "200 instances, bound", unit: "s"}
	thousand   = &series{name: "1000 instances, bound", unit: "s"}
)

// measureThousand gives each side a new cluster, and lets them take turns at going first.
func measureThousand(b *testing.B, c harness.Cluster, round int) {
	if !wanted("thousand") {
		return
	}
	sides := []struct {
		harness.Cluster
		*series
	}{{c, thousand}, {c.FirstRelease(), releasedThousand}}
	for i := range sides {
		side := sides[(round+i)%len(sides)]
		side.Tsbup(b, "start")
		side.add(provisionMany(b, side.Cluster, 1000))
		side.Tsbup(b, "delete", "--yes")
	}
}

// inNewNamespace returns c with an empty namespace in which pods can be made.
func inNewNamespace(b *testing.B, c harness.Cluster, name string) harness.Cluster {
	c.Namespace = name
	c.Kubectl(b, "create", "namespace", name)
	c.Kubectl(b, "wait", "--for=create", "serviceaccount/default")
	return c
}

// provisionMany returns the seconds until each of n new instances has its binding's Secret.
func provisionMany(b *testing.B, c harness.Cluster, n int) float64 {
	c.Tsbup(b, "template", "add", harness.Path("e2e", "bench", "testdata", "settings.yaml"))
	c = inNewNamespace(b, c, fmt.Sprint("many-", n))
	api := c.Client(b)
	secrets, err := api.Watch(b.Context(), &corev1.SecretList{}, client.InNamespace(c.Namespace))
	must(b, err)
	defer secrets.Stop()

	return seconds(func() {
		waiting := sets.New[string]()
		for i := range n {
			waiting.Insert(fmt.Sprint("s", i))
		}
		var creating errgroup.Group
		names := sets.List(waiting)
		creating.Go(func() error {
			for _, name := range names {
				for _, object := range []client.Object{c.Instance("settings", name), c.Binding(name)} {
					if err := api.Create(b.Context(), object); err != nil {
						secrets.Stop()
						return err
					}
				}
			}
			return nil
		})
		for event := range secrets.ResultChan() {
			if secret, ok := event.Object.(*corev1.Secret); ok && waiting.Delete(secret.Name).Len() == 0 {
				break
			}
		}
		must(b, creating.Wait())
		if waiting.Len() > 0 {
			b.Fatalf("the watch ended with %d of %d instances unbound", waiting.Len(), n)
		}
	})
}

// requireUsable checks, with no retry, what a successful start promises.
func requireUsable(b *testing.B, c harness.Cluster) {
	var classes v1beta1.ClusterServiceClassList
	api := c.Client(b)
	must(b, api.List(b.Context(), &classes))
	if len(classes.Items) == 0 {
		b.Fatal("no class is listed")
	}
	c.Namespace = "default"
	must(b, api.Create(b.Context(), c.Instance("redis", "probe"), client.DryRunAll))
	c.Run(b, "docker", "exec", nodeName(c), "unshare", "--mount", "sh", "-ec",
		"echo nameserver 10.96.0.10 >/tmp/resolv.conf; mount --bind /tmp/resolv.conf /etc/resolv.conf; RES_OPTIONS='timeout:1 attempts:1' getent hosts kubernetes.default.svc.cluster.local")
}
