//go:build integration

package operator_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/catalog/controller"
	"github.com/tsbup/tsbup/internal/kube/pki"
	"github.com/tsbup/tsbup/internal/templatebroker/config"
	"github.com/tsbup/tsbup/internal/templatebroker/operator"
	"github.com/tsbup/tsbup/internal/templatebroker/server"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// There is one TemplateBroker, so the tests take turns, and each leaves it as it found it.
const name = v1alpha1.TemplateBrokerName

var (
	env *testenv.Env
	// served are the options of the one broker.
	served *server.Options
	// beforeCatalog is the status from when the cluster had no catalog yet.
	beforeCatalog v1alpha1.TemplateBrokerStatus
)

func TestMain(m *testing.M) {
	testenv.Main(m, func(ctx context.Context, e *testenv.Env) error {
		env = e
		if err := env.Install(ctx, name); err != nil {
			return err
		}
		url, err := startBroker(ctx)
		if err != nil {
			return err
		}
		account, err := env.Pod(ctx, name, "operator")
		if err != nil {
			return err
		}
		run(ctx, (&operator.Options{Namespace: name, Image: "tsbup:test", ImagePullPolicy: "Never", URL: url}).Run, account)
		if err := env.Client.Create(ctx, &v1alpha1.TemplateBroker{ObjectMeta: metav1.ObjectMeta{Name: name}}); err != nil {
			return err
		}
		if err := testenv.Await(ctx, func(ctx context.Context) error {
			b, err := settled(ctx, v1alpha1.ConditionServing)
			beforeCatalog = b.Status
			return err
		}); err != nil {
			return err
		}

		catalog, err := env.StartCatalog(ctx)
		if err != nil {
			return err
		}
		run(ctx, (&controller.Options{}).Run, catalog.ControllerConfig)
		return testenv.Await(ctx, ready)
	})
}

func run(ctx context.Context, server func(context.Context, *rest.Config) error, account *rest.Config) {
	go func() {
		if err := server(ctx, account); err != nil {
			klog.ErrorS(err, "A server ended")
		}
	}()
}

// startBroker stands in for the DaemonSet's pods, which this cluster has no nodes for.
func startBroker(ctx context.Context) (url string, err error) {
	dir := filepath.Join(filepath.Dir(env.LogFile()), "broker")
	if err := env.ServingCertificate(dir); err != nil {
		return "", err
	}
	port, err := testenv.FreePort()
	if err != nil {
		return "", err
	}
	options := &server.Options{
		ConfigFile: filepath.Join(dir, "config.yaml"),
		CertFile:   filepath.Join(dir, "tls.crt"),
		KeyFile:    filepath.Join(dir, "tls.key"),
		Address:    fmt.Sprint("127.0.0.1:", port),
	}
	if err := os.WriteFile(options.ConfigFile, []byte(config.Config{TemplateNamespaces: []string{"templates", "openshift"}}.Encode()), 0o600); err != nil {
		return "", err
	}
	account, err := env.Pod(ctx, name, name)
	if err != nil {
		return "", err
	}
	run(ctx, options.Run, account)
	served = options

	// The Secret's certificate has a month left. The broker above is served with the
	// environment's, whose authority stays trusted as the one that the renewal replaces.
	data, err := pki.Issue([]string{name + "." + name + ".svc"}, time.Now().AddDate(-3, 1, 0))
	if err != nil {
		return "", err
	}
	data[pki.CAKey] = slices.Concat(env.CABundle(), data[pki.CAKey])
	return "https://" + options.Address + config.BasePath, env.Client.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: name + "-tls"},
		Data:       data,
	})
}

// settled does the DaemonSet controller's part, and fails until the condition is true of the current spec.
func settled(ctx context.Context, condition string) (*v1alpha1.TemplateBroker, error) {
	daemonSet := &appsv1.DaemonSet{}
	if env.Client.Get(ctx, client.ObjectKey{Namespace: name, Name: name}, daemonSet) == nil {
		daemonSet.Status = appsv1.DaemonSetStatus{ObservedGeneration: daemonSet.Generation, DesiredNumberScheduled: 1, UpdatedNumberScheduled: 1, NumberReady: 1}
		_ = env.Client.Status().Update(ctx, daemonSet) // The next call tries again.
	}
	b := &v1alpha1.TemplateBroker{}
	if err := env.Client.Get(ctx, client.ObjectKey{Name: name}, b); err != nil {
		return b, err
	}
	if b.Status.ObservedGeneration != b.Generation || !meta.IsStatusConditionTrue(b.Status.Conditions, condition) {
		return b, fmt.Errorf("not %s: %+v", condition, b.Status)
	}
	return b, nil
}

func ready(ctx context.Context) error {
	_, err := settled(ctx, v1alpha1.ConditionReady)
	return err
}

type pointer[T any] interface {
	*T
	client.Object
}

func get[T any, P pointer[T]](t *testing.T, namespace, name string) P {
	t.Helper()
	obj := P(new(T))
	must(t, env.Client.Get(context.Background(), client.ObjectKey{Namespace: namespace, Name: name}, obj))
	return obj
}

func edit[T any, P pointer[T]](t *testing.T, namespace, name string, change func(P)) {
	t.Helper()
	must(t, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		obj := get[T, P](t, namespace, name)
		change(obj)
		return env.Client.Update(context.Background(), obj)
	}))
}

// await waits for an object to exist and be as wanted.
func await[T any, P pointer[T]](t *testing.T, namespace, name string, wanted func(P) bool) {
	t.Helper()
	testenv.Eventually(t, func(ctx context.Context) error {
		obj := P(new(T))
		if err := env.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, obj); err != nil || wanted(obj) {
			return err
		}
		return fmt.Errorf("not as wanted: %+v", obj)
	})
}

func awaitGone[T any, P pointer[T]](t *testing.T, namespace, name string) {
	t.Helper()
	testenv.Eventually(t, func(ctx context.Context) error {
		if err := env.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, P(new(T))); err != nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("%T %s is still there", new(T), name)
	})
}

// configure sets the TemplateBroker's spec until the test ends.
func configure(t *testing.T, spec v1alpha1.TemplateBrokerSpec) {
	t.Helper()
	edit(t, "", name, func(b *v1alpha1.TemplateBroker) { b.Spec = spec })
	t.Cleanup(func() {
		edit(t, "", name, func(b *v1alpha1.TemplateBroker) { b.Spec = v1alpha1.TemplateBrokerSpec{} })
		must(t, testenv.Await(context.Background(), ready))
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
