//go:build integration

package project

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

var cluster *testenv.Env

func TestMain(m *testing.M) {
	testenv.Main(m, func(ctx context.Context, env *testenv.Env) error {
		cluster = env
		catalog, err := env.StartCatalog(ctx)
		if err != nil {
			return err
		}
		go (&controller.Options{}).Run(ctx, catalog.ControllerConfig) //nolint:errcheck // Every test would fail.
		return nil
	})
}

// checkout is a project's folder, and what applying it has told the user.
type checkout struct {
	Step func(ctx context.Context, name string, work func(context.Context, steps.Reporter) error) error
	Options
	t    *testing.T
	dir  string
	skip []string

	// foreseen is what a diff said just before the start that made changes.
	foreseen, changes []Change

	mu       sync.Mutex
	warnings []string
	writes   int
}

func newCheckout(t *testing.T) *checkout {
	t.Parallel()
	c := &checkout{t: t}
	c.Namespace = cluster.Namespace(t) + "-new"
	c.dir = filepath.Join(t.TempDir(), c.Namespace)
	c.Config = rest.CopyConfig(cluster.Config)
	c.Config.Wrap(func(next http.RoundTripper) http.RoundTripper { return writeCounter{next, c} })
	c.Step = func(ctx context.Context, _ string, work func(context.Context, steps.Reporter) error) error {
		return work(ctx, c)
	}
	c.RunSteps = func(ctx context.Context, all ...steps.Step) error {
		for i, s := range all {
			all[i].Run = func(ctx context.Context, _ steps.Reporter) error {
				return c.Step(ctx, strings.TrimPrefix(s.Name, "project/"), s.Run)
			}
		}
		return new(steps.Runner).Run(ctx, all...)
	}
	c.HostAddress = func(context.Context) (string, error) { return "127.0.0.1", nil }
	return c
}

type writeCounter struct {
	http.RoundTripper
	*checkout
}

func (w writeCounter) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") {
		w.mu.Lock()
		w.writes++
		w.mu.Unlock()
	}
	return w.RoundTripper.RoundTrip(r)
}

func (*checkout) Progress(string) {}

func (c *checkout) Warning(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.warnings = append(c.warnings, message)
}

// write saves a file, with $NS in it standing for the test's namespace.
func (c *checkout) write(name, format string, args ...any) {
	c.t.Helper()
	content := strings.ReplaceAll(fmt.Sprintf(format, args...), "$NS", c.Namespace)
	if err := errors.Join(os.MkdirAll(c.dir, 0o700), os.WriteFile(filepath.Join(c.dir, name), []byte(content), 0o600)); err != nil {
		c.t.Fatal(err)
	}
}

func (c *checkout) try(ctx context.Context, with ...string) error {
	env, err := config.Load(c.dir)
	if err != nil {
		return err
	}
	env.With, c.warnings, c.writes = with, nil, 0
	p, err := Read(ctx, env, ReadOptions{Skip: c.skip})
	if err != nil {
		return err
	}
	if c.foreseen, _, err = p.Diff(ctx, c.Options); err != nil {
		return err
	}
	if c.writes > 0 {
		c.t.Errorf("a diff made %d writes", c.writes)
	}
	c.changes, err = p.Apply(ctx, c.Options)
	return err
}

func (c *checkout) start(with ...string) {
	c.t.Helper()
	if err := c.try(c.t.Context(), with...); err != nil {
		c.t.Fatal(err)
	}
}

// before has something happen just before a step, which must come.
func (c *checkout) before(stepName string, happen func(ctx context.Context, work func(context.Context, steps.Reporter) error) error) {
	step, came := c.Step, false
	c.Step = func(ctx context.Context, name string, work func(context.Context, steps.Reporter) error) error {
		if name == stepName {
			came = true
			if err := happen(ctx, work); err != nil {
				return err
			}
		}
		return step(ctx, name, work)
	}
	c.t.Cleanup(func() {
		if !came {
			c.t.Errorf("there was no step %q", stepName)
		}
	})
}

func (c *checkout) get(name string, into client.Object) {
	c.t.Helper()
	if err := cluster.Client.Get(c.t.Context(), client.ObjectKey{Namespace: c.Namespace, Name: name}, into); err != nil {
		c.t.Fatal(err)
	}
}

func (c *checkout) expectInstances(want ...string) {
	c.t.Helper()
	var list v1beta1.ServiceInstanceList
	if err := cluster.Client.List(c.t.Context(), &list, client.InNamespace(c.Namespace)); err != nil {
		c.t.Fatal(err)
	}
	var got []string
	for _, instance := range list.Items {
		got = append(got, instance.Name)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Error(diff)
	}
}

func TestOnlyTheDifferenceIsApplied(t *testing.T) {
	c := newCheckout(t)
	broker := osbtest.New(t, osbtest.Service(c.Namespace, "small"))
	const file = "brokers: {$NS: {url: %q}}\nservices: {a: {class: $NS}, b: {class: $NS, parameters: {size: %d}}}"
	c.write(config.FileName, file, broker.URL, 1)
	c.start()
	c.get("a", &corev1.Secret{})
	c.get("b", &corev1.Secret{})

	c.start()
	if c.writes != 0 {
		t.Errorf("%d writes, with nothing changed", c.writes)
	}

	c.write(config.FileName, file, broker.URL, 2)
	c.start()
	updates := broker.Requests(osbtest.Update)
	if c.writes != 1 || len(updates) != 1 || !strings.Contains(string(updates[0].Body), `"size":2`) {
		t.Errorf("want one update of b, got %d writes and %s", c.writes, updates)
	}
}

func TestOnlyWhatLeftTheFileIsPrunedAndOnlyOnRequest(t *testing.T) {
	c := newCheckout(t)
	broker := osbtest.New(t, osbtest.Service(c.Namespace, "small"))
	c.write(config.FileName, "brokers: {$NS: {url: %q}}\nservices: {a: {class: $NS}, b: {class: $NS}}", broker.URL)
	c.start(c.Namespace)

	c.write(config.FileName, "brokers: {$NS: {url: %q}}\nservices: {a: {class: $NS}}", broker.URL)
	c.start()
	c.expectInstances("a", "b", c.Namespace)
	if len(c.warnings) != 1 || !strings.Contains(c.warnings[0], "service b;") {
		t.Errorf("warnings: %q", c.warnings)
	}

	c.Prune = true
	c.start()
	c.expectInstances("a", c.Namespace)

	// A service that came from --with is the file's once the file has named it.
	c.write(config.FileName, "brokers: {$NS: {url: %q}}\nwith: $NS", broker.URL)
	c.start()
	c.write(config.FileName, "name: empty")
	c.start()
	c.expectInstances()
	if held := broker.Held(); len(held) > 0 {
		t.Errorf("the broker still holds %v", held)
	}
	if err := cluster.Client.Get(t.Context(), client.ObjectKey{Name: c.Namespace}, &v1beta1.ClusterServiceBroker{}); !apierrors.IsNotFound(err) {
		t.Errorf("the broker is still registered: %v", err)
	}
}

func TestABrokerOnThisMachineIsRegisteredWherePodsReachIt(t *testing.T) {
	c := newCheckout(t)
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if errors.Is(err, syscall.EADDRNOTAVAIL) {
		t.Skip("this test needs a second loopback address, which macOS lacks")
	} else if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: osbtest.New(t, osbtest.Service(c.Namespace, "small")).Handler()}
	go server.Serve(listener) //nolint:errcheck // It ends when it is closed.
	defer server.Close()

	c.write(config.FileName, "brokers: {$NS: {url: 'http://%s'}}", listener.Addr())
	if err := c.try(t.Context()); !strings.Contains(fmt.Sprint(failure.Hints(err)), "listen on 127.0.0.1:") {
		t.Errorf("with a broker that listens elsewhere: %v", err)
	}

	c.HostAddress = func(context.Context) (string, error) { return "127.0.0.2", nil }
	c.write(config.FileName, "brokers: {$NS: {url: 'http://localhost:%d'}}\nwith: $NS", listener.Addr().(*net.TCPAddr).Port)
	c.start()
	c.expectInstances(c.Namespace)
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: %s}
spec:
  replicas: %d
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: app, image: %[3]s}]}
---
`

// With no nodes, only a Deployment that is paused is ready.
func paused(name, image string) string {
	return strings.Replace(fmt.Sprintf(deployment, name, 0, image), "spec:\n", "spec:\n  paused: true\n", 1)
}

// fakeImage is the version of an image in the engine, and in the nodes.
type fakeImage struct{ built, loaded string }

func (c *checkout) withImage() *fakeImage {
	image := &fakeImage{built: "first"}
	c.LoadImages = func(context.Context, ...string) error { image.loaded = image.built; return nil }
	c.InspectImages = func(_ context.Context, names ...string) (map[string]Image, error) {
		return map[string]Image{names[0]: {Digest: image.loaded, Outdated: image.loaded != "" && image.loaded != image.built}}, nil
	}
	return image
}

func TestAChangedImageRestartsWhatRunsIt(t *testing.T) {
	c := newCheckout(t)
	image := c.withImage()
	c.write(config.FileName, "images: $NS\nmanifests: app.yaml")
	c.write("app.yaml", "%s", paused("own", "docker.io/library/$NS:latest")+paused("other", "nginx"))
	expectGenerations := func(want ...int64) {
		t.Helper()
		c.start()
		var own, other appsv1.Deployment
		c.get("own", &own)
		c.get("other", &other)
		if diff := cmp.Diff(want, []int64{own.Generation, other.Generation}); diff != "" {
			t.Error(diff)
		}
		if policy := own.Spec.Template.Spec.Containers[0].ImagePullPolicy; policy != corev1.PullIfNotPresent {
			t.Errorf("the loaded image would be pulled: %s", policy)
		}
	}
	expectGenerations(1, 1)
	expectGenerations(1, 1)
	image.built = "second"
	expectGenerations(2, 1)
	expectGenerations(2, 1)
}

func TestAWorkloadThatNeverTurnsReadyIsNamed(t *testing.T) {
	c := newCheckout(t)
	c.write(config.FileName, "manifests: app.yaml")
	c.write("app.yaml", deployment, "web", 1, "nginx")
	step := c.Step
	c.Step = func(ctx context.Context, name string, work func(context.Context, steps.Reporter) error) error {
		if name == "workloads" {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, time.Second)
			defer cancel()
		}
		return step(ctx, name, work)
	}
	if err := c.try(t.Context()); err == nil || !strings.Contains(err.Error(), "Deployment web is not ready") {
		t.Errorf("got %v", err)
	}
}

func TestAPodThatCanNeverStartEndsTheWait(t *testing.T) {
	c := newCheckout(t)
	c.write(config.FileName, "manifests: app.yaml")
	c.write("app.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: Shop}]}}")
	c.before("workloads", func(ctx context.Context, _ func(context.Context, steps.Reporter) error) error {
		const status = `{"status": {"containerStatuses": [{"name": "app", "state": {"waiting": {"reason": "InvalidImageName"}}}]}}`
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: "web"}}
		return cluster.Client.Status().Patch(ctx, pod, client.RawPatch(types.MergePatchType, []byte(status)))
	})
	if err := c.try(t.Context()); err == nil || !strings.HasPrefix(err.Error(), "Pod web is not ready") || !strings.Contains(err.Error(), "InvalidImageName") {
		t.Errorf("got %v", err)
	}
}

func TestAResourceMayComeBeforeItsDefinitionAndAJobMayChange(t *testing.T) {
	c := newCheckout(t)
	const manifests = `{apiVersion: $NS.example.com/v1, kind: Widget, metadata: {name: one}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.$NS.example.com}
spec:
  group: $NS.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: migrate, image: %s}]}
`
	step := c.Step
	c.Step = func(ctx context.Context, name string, work func(context.Context, steps.Reporter) error) error {
		if name == "workloads" { // No node would run the Job.
			return nil
		}
		return step(ctx, name, work)
	}
	c.write(config.FileName, "manifests: app.yaml")
	for _, image := range []string{"migrate:1", "migrate:2"} {
		c.write("app.yaml", manifests, image)
		c.start()
		var job batchv1.Job
		if c.get("migrate", &job); job.Spec.Template.Spec.Containers[0].Image != image {
			t.Errorf("the Job does not run %s", image)
		}
	}
}
