//go:build e2e

// Package harness drives the built tsbup binary, and kubectl, against real kind
// clusters. It runs under hack/dev, with at most two clusters at a time.
package harness

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube"
)

// Cluster is where commands act. It is a value: copy it to change a field.
type Cluster struct {
	Name       string
	Kubeconfig string
	Namespace  string   // Empty for the default one.
	Dir        string   // The working directory of commands.
	Env        []string // Added to the environment of commands.
	binary     string   // What "tsbup" is, if not [Binary].
}

// Own returns a cluster for t to create, and deletes it when t ends. Such tests
// are not parallel, so they are all over before the [Shared] cluster starts.
func Own(t testing.TB) Cluster {
	t.Helper()
	return own(t, "own")
}

// Second is [Own] for a test that needs another cluster beside its first.
func Second(t testing.TB) Cluster {
	t.Helper()
	return own(t, "second")
}

func own(t testing.TB, name string) Cluster {
	t.Helper()
	c := named(name, t.TempDir())
	c.Kind(t, "delete", "cluster", "--name", c.Name) // A killed run may have left it.
	t.Cleanup(func() {
		if t.Failed() {
			c.logPods(t)
		}
		c.Kind(t, "delete", "cluster", "--name", c.Name)
		c.Try("tsbup", "list") // It clears the proxy that kind leaves.
	})
	return c
}

var shared struct {
	Cluster
	turn  sync.RWMutex
	start sync.Once
	err   error
}

// Shared marks t as parallel and gives it a namespace of its own on a cluster
// made by a plain "tsbup start".
func Shared(t *testing.T) Cluster {
	t.Helper()
	return share(t, shared.turn.RLocker())
}

// SharedAlone is [Shared] for a test that disturbs the components. It must leave them ready.
func SharedAlone(t *testing.T) Cluster {
	t.Helper()
	return share(t, &shared.turn)
}

func share(t *testing.T, turn sync.Locker) Cluster {
	t.Helper()
	t.Parallel()
	turn.Lock()
	t.Cleanup(turn.Unlock)
	shared.start.Do(func() {
		shared.Try("kind", "delete", "cluster", "--name", shared.Name)
		shared.err = shared.Try("tsbup", "start").Err()
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}

	c := shared.Cluster
	c.Dir = t.TempDir()
	created := c.Input(t, `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"generateName": "test-"}}`,
		"kubectl", "create", "-f", "-", "-o", "name")
	c.Namespace = strings.TrimPrefix(created, "namespace/")
	c.Kubectl(t, "wait", "--for=create", "serviceaccount/default")
	t.Cleanup(func() {
		if t.Failed() {
			c.logPods(t)
		}
		c.Kubectl(t, "delete", "namespace", c.Namespace, "--wait=false")
	})
	return c
}

// Main runs a package's tests, and then deletes the shared cluster.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "tsbup-e2e-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	shared.Cluster = named("shared", dir)
	defer shared.Try("tsbup", "list") // It clears the proxy that kind leaves.
	defer shared.Try("kind", "delete", "cluster", "--name", shared.Name)
	return m.Run()
}

func named(name, dir string) Cluster {
	// With E2E_CLUSTER, several checkouts can share an engine.
	return Cluster{Name: cmp.Or(os.Getenv("E2E_CLUSTER"), "e2e") + "-" + name, Kubeconfig: filepath.Join(dir, "kubeconfig"), Dir: dir}
}

// Config returns the cluster administrator's credentials.
func (c Cluster) Config(t testing.TB) *rest.Config {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", c.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	return kube.Tune(config)
}

// Client returns a typed client that acts as the cluster's administrator.
func (c Cluster) Client(t testing.TB) client.WithWatch {
	t.Helper()
	typed, err := kube.NewClient(c.Config(t))
	if err != nil {
		t.Fatal(err)
	}
	return typed
}

// logPods shows what a failed test left behind. The logs go to a file, or they would bury the failure.
func (c Cluster) logPods(t testing.TB) {
	t.Log(c.Try("kubectl", "get", "pods", "--all-namespaces", "--request-timeout=5s"))
	logs := fmt.Appendln(nil, c.Try("kubectl", "get", "serviceinstances,servicebindings", "--all-namespaces", "--request-timeout=5s"))
	for _, namespace := range []string{"service-catalog", "template-service-broker"} {
		logs = fmt.Appendln(logs, c.Try("kubectl", "logs", "-n", namespace, "-l", "app.kubernetes.io/part-of=tsbup", "--prefix", "--tail=2000", "--request-timeout=5s"))
	}
	file := Path("bin", strings.ReplaceAll(t.Name(), "/", "-")+".log")
	if err := os.WriteFile(file, logs, 0o600); err != nil {
		t.Error(err)
	}
	t.Log("the components' logs are in", file)
}
