//go:build integration

package helm

import (
	"context"
	"fmt"
	"os"
	"testing"

	"helm.sh/helm/v3/pkg/release"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/testing/testenv"
)

var env *testenv.Env

// TestMain registers an API that has no server, so every test runs with partial discovery.
func TestMain(m *testing.M) {
	testenv.Main(m, func(ctx context.Context, e *testenv.Env) error {
		env = e
		return env.Client.Create(ctx, &apiregistrationv1.APIService{
			ObjectMeta: metav1.ObjectMeta{Name: "v1.orphan.example.com"},
			Spec: apiregistrationv1.APIServiceSpec{
				Group: "orphan.example.com", Version: "v1", GroupPriorityMinimum: 1, VersionPriority: 1,
				Service: &apiregistrationv1.ServiceReference{Namespace: "default", Name: "absent"},
			},
		})
	})
}

type fixture struct {
	*testing.T
	*Client
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	c, err := NewClient(t.Context(), env.Config, env.Namespace(t))
	f := fixture{t, c}
	f.must(err)
	return f
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) release(set ...string) *Release {
	r, err := Load(os.DirFS("testdata/chart"), struct{}{}, set...)
	f.must(err)
	return r
}

func (f fixture) expect(want string) {
	f.Helper()
	last, err := f.last()
	f.must(err)
	d := f.deployment()
	if got := fmt.Sprintf("revision %d %s: %d of %s", last.Version, last.Info.Status, *d.Spec.Replicas, d.Spec.Selector.MatchLabels["app"]); got != want {
		f.Errorf("got %s, want %s", got, want)
	}
}

func (f fixture) deployment() *appsv1.Deployment {
	var d appsv1.Deployment
	f.must(env.Client.Get(f.Context(), client.ObjectKey{Namespace: f.name, Name: "app"}, &d))
	return &d
}

func TestAReleaseIsRecognisedUntilItsValuesChange(t *testing.T) {
	f := newFixture(t)
	f.must(f.Apply(f.release("replicas=2")))
	for set, want := range map[string]bool{"replicas=2": true, "replicas=3": false} {
		if got, err := f.Has(f.release(set)); err != nil || got != want {
			t.Errorf("%s: got %v, %v", set, got, err)
		}
	}
}

func TestAReleaseThatWasCutShortIsFinished(t *testing.T) {
	for status, want := range map[release.Status]int{release.StatusPendingInstall: 2, release.StatusFailed: 2, release.StatusUninstalling: 1} {
		t.Run(status.String(), func(t *testing.T) {
			f := newFixture(t)
			f.must(f.Apply(f.release()))
			last, err := f.last()
			f.must(err)
			last.SetStatus(status, "")
			f.must(f.config.Releases.Update(last))
			f.must(env.Client.Delete(t.Context(), f.deployment()))

			if has, _ := f.Has(f.release()); has {
				t.Error("it counts as deployed")
			}
			f.must(f.Apply(f.release()))
			f.expect(fmt.Sprintf("revision %d deployed: 1 of first", want))
		})
	}
}

func TestWhatCannotBeUpdatedIsReplacedUnlessItHoldsData(t *testing.T) {
	f := newFixture(t)
	f.must(f.Apply(f.release()))
	f.must(f.Apply(f.release("selector=second")))
	f.expect("revision 2 deployed: 1 of second")

	if err := f.Apply(f.release("selector=second", "data=lost")); err == nil {
		t.Error("an immutable ConfigMap was changed")
	}
	var data corev1.ConfigMap
	if f.must(env.Client.Get(t.Context(), client.ObjectKey{Namespace: f.name, Name: "data"}, &data)); data.Data["key"] != "kept" {
		t.Errorf("got %v", data.Data)
	}
}

func TestRestoringMakesNoRevision(t *testing.T) {
	f := newFixture(t)
	f.must(f.Apply(f.release()))
	f.must(env.Client.Patch(t.Context(), f.deployment(), client.RawPatch(client.Merge.Type(), []byte(`{"spec": {"replicas": 0}}`))))
	f.must(f.Restore())
	f.expect("revision 1 deployed: 1 of first")

	f.must(env.Client.Delete(t.Context(), f.deployment()))
	f.must(f.Restore())
	f.expect("revision 1 deployed: 1 of first")
}
