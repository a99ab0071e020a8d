//go:build integration

package project

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// expectChanges starts, and checks that a diff foresaw the changes and that a second start makes none.
func (c *checkout) expectChanges(want ...string) {
	c.t.Helper()
	c.start()
	if diff := cmp.Diff(want, lines(c.changes)); diff != "" {
		c.t.Error(diff)
	}
	if diff := cmp.Diff(c.changes, c.foreseen); diff != "" {
		c.t.Errorf("the diff was wrong: %s", diff)
	}
	if c.start(); len(c.changes)+c.writes > 0 {
		c.t.Errorf("a second start made %d writes, and the changes %q", c.writes, c.changes)
	}
}

func (c *checkout) expectWarning(part string) {
	c.t.Helper()
	if !slices.ContainsFunc(c.warnings, func(warning string) bool { return strings.Contains(warning, part) }) {
		c.t.Errorf("no warning has %q: %q", part, c.warnings)
	}
}

func reading(name, container string) string {
	return strings.Replace(paused(name, "app"), "image: app", "image: app, "+container, 1)
}

func TestAWorkloadFollowsWhatItReads(t *testing.T) {
	c := newCheckout(t)
	broker := osbtest.New(t, osbtest.Service(c.Namespace, "small"))
	c.write(config.FileName, "brokers: {$NS: {url: %q}}\nservices: {db: {class: $NS}}\nmanifests: app.yaml", broker.URL)
	app := "{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {%s}}\n---\n" +
		reading("api", "envFrom: [{secretRef: {name: db}}]") + reading("worker", "envFrom: [{secretRef: {name: keys}}]")
	c.write("app.yaml", app, "a: one, b: two")
	c.expectChanges("created Namespace "+c.Namespace, "created Secret keys", "created Deployment worker",
		"created broker "+c.Namespace, "created service db", "created Deployment api")

	c.write("app.yaml", app, "a: one")
	c.expectChanges("updated Secret keys: data.b", "restarted Deployment worker: Secret keys changed")

	o, err := new(Project).newObserver(c.Options)
	if err == nil {
		err = o.catalog.Deprovision(t.Context(), "db", services.Removal{Unbind: true})
	}
	if err != nil {
		t.Fatal(err)
	}
	c.expectChanges("created service db", "restarted Deployment api: service db was made anew")
}

func TestAWorkloadThatWasScaledToZeroGetsItsPodBack(t *testing.T) {
	c := newCheckout(t)
	c.write(config.FileName, "manifests: app.yaml")
	c.write("app.yaml", "%s", paused("off", "app")+`{apiVersion: apps/v1, kind: Deployment, metadata: {name: api},
  spec: {selector: {matchLabels: {app: api}}, template: {metadata: {labels: {app: api}}, spec: {containers: [{name: app, image: app}]}}}}`)
	step := c.Step
	c.Step = func(ctx context.Context, name string, work func(context.Context, steps.Reporter) error) error {
		if name == "workloads" { // No pod runs here.
			return nil
		}
		return step(ctx, name, work)
	}
	c.start()
	if _, err := testenv.Kubectl(t, cluster.Config, "", "scale", "-n", c.Namespace, "deployment/api", "--replicas=0"); err != nil {
		t.Fatal(err)
	}
	c.expectChanges("repaired Deployment api: it was scaled to 0")
}

func TestAWorkloadFollowsASecretThatComesLaterInTheSameStart(t *testing.T) {
	c := newCheckout(t)
	c.write(config.FileName, "manifests: app.yaml")
	c.write("app.yaml", "%s", reading("api", "envFrom: [{secretRef: {name: keys, optional: true}}]"))
	step := c.Step
	c.Step = func(ctx context.Context, name string, work func(context.Context, steps.Reporter) error) error {
		err := step(ctx, name, work)
		if err == nil && name == "manifests" { // As a service or a chart would.
			keys := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: "keys"}}
			err = client.IgnoreAlreadyExists(cluster.Client.Create(ctx, keys))
		}
		return err
	}
	if c.start(); !slices.Contains(lines(c.changes), "restarted Deployment api: Secret keys changed") {
		t.Errorf("got %q", c.changes)
	}
	c.expectChanges()
}

func TestALoadThatWasInterruptedStillLeadsToTheRestart(t *testing.T) {
	c := newCheckout(t)
	image := c.withImage()
	c.write(config.FileName, "images: $NS\nmanifests: app.yaml")
	c.write("app.yaml", "%s", paused("own", "$NS"))
	c.start()
	elsewhere := cluster.Namespace(t)
	for _, namespace := range []string{c.Namespace, elsewhere} {
		if _, err := testenv.Kubectl(t, cluster.Config, paused("by-hand", c.Namespace), "apply", "-n", namespace, "-f", "-"); err != nil {
			t.Fatal(err)
		}
	}

	load := c.LoadImages
	image.built = "second"
	c.LoadImages = func(ctx context.Context, names ...string) error {
		return errors.Join(load(ctx, names...), context.Canceled)
	}
	if err := c.try(t.Context()); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	c.expectChanges("restarted Deployment own: image "+c.Namespace+" changed", "restarted Deployment by-hand: image "+c.Namespace+" changed")
	var other appsv1.Deployment
	if err := cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: elsewhere, Name: "by-hand"}, &other); err != nil || other.Generation != 1 {
		t.Errorf("another namespace's Deployment has generation %d: %v", other.Generation, err)
	}
}

func TestWhatKubectlApplyTakesIsTaken(t *testing.T) {
	const twice = "env: [{name: A, value: a}, {name: A, value: $(A)b}], ports: [{name: http, containerPort: 80}, {name: metrics, containerPort: 80}]"
	const container = "updated Deployment web: spec.template.spec.containers[app]."
	edits := []struct{ manifest, change string }{
		{reading("web", twice), container + "env, spec.template.spec.containers[app].ports"},
		{reading("web", strings.Replace(twice, "$(A)b", "c", 1)), container + "env[A].value"},
		{paused("web", "app"), container + "env, spec.template.spec.containers[app].ports"},
	}
	t.Run("as an edit", func(t *testing.T) {
		c := newCheckout(t)
		c.write(config.FileName, "manifests: app.yaml")
		c.write("app.yaml", "%s", strings.Replace(paused("web", "app"), "paused: true", "paused: true\n  minReadySeconds: 3", 1))
		c.start()
		for i, edit := range edits {
			if c.write("app.yaml", "%s", edit.manifest); i == 0 {
				edit.change = strings.Replace(edit.change, ": ", ": spec.minReadySeconds, ", 1)
			}
			c.expectChanges(edit.change)
		}
	})
	t.Run("the first time", func(t *testing.T) {
		c := newCheckout(t)
		c.write(config.FileName, "manifests: app.yaml")
		c.write("app.yaml", "%s", reading("web", twice))
		c.expectChanges("created Namespace "+c.Namespace, "created Deployment web")
		var web appsv1.Deployment
		if c.get("web", &web); len(web.Spec.Template.Spec.Containers[0].Env) != 2 || len(web.Spec.Template.Spec.Containers[0].Ports) != 2 {
			t.Errorf("got %+v", web.Spec.Template.Spec.Containers)
		}
	})
	t.Run("another strategy", func(t *testing.T) {
		c := newCheckout(t)
		c.write(config.FileName, "manifests: app.yaml")
		c.write("app.yaml", "%s", paused("web", "app"))
		c.start()
		c.write("app.yaml", "%s", strings.Replace(paused("web", "app"), "paused: true", "paused: true\n  strategy: {type: Recreate}", 1))
		c.expectChanges("updated Deployment web: spec.strategy.rollingUpdate, spec.strategy.type")
	})
}

func TestWhatAWebhookIsNotReadyForIsAppliedWhenItIs(t *testing.T) {
	c := newCheckout(t)
	var up atomic.Bool
	var refusals atomic.Int32
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil || !up.Load() {
			if refusals.Add(1) > 3 { // The start has gone on to wait for the operator.
				up.Store(true)
			}
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		_ = json.NewEncoder(w).Encode(review) // The API server would say.
	}))
	defer webhook.Close()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
	const operator = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: $NS}
webhooks:
  - name: check.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig: {url: %q, caBundle: %s}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
---
%s`
	c.write(config.FileName, "manifests: app.yaml")
	c.write("app.yaml", operator, webhook.URL, base64.StdEncoding.EncodeToString(ca), "")
	c.start()
	testenv.Eventually(t, func(ctx context.Context) error {
		if err := cluster.Client.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: "probe"}}, client.DryRunAll); !isWebhookDown(err) {
			return errors.New("the webhook is not called yet")
		}
		return nil
	})

	c.write("app.yaml", operator, webhook.URL, base64.StdEncoding.EncodeToString(ca),
		object("ConfigMap", "checked")+"---\n"+reading("reader", "envFrom: [{configMapRef: {name: checked}}]")+paused("operator", "app"))
	c.start()
	if diff := cmp.Diff([]string{"created Deployment operator", "created ConfigMap checked", "created Deployment reader"}, lines(c.changes)); diff != "" {
		t.Error(diff)
	}
}

func TestAKindThatNothingDefinesIsNamedWithItsLine(t *testing.T) {
	c := newCheckout(t)
	c.write(config.FileName, "manifests: app.yaml")
	c.write("app.yaml", "%s{apiVersion: apps/v1, kind: Deploymnet, metadata: {name: typo}}", paused("web", "app"))
	if err := c.try(t.Context()); err == nil || !strings.Contains(err.Error(), "app.yaml:12: apply Deploymnet typo") {
		t.Errorf("got %v", err)
	}
}

func TestWhatLeftTheManifestsGoesOnlyWithPruneAll(t *testing.T) {
	c := newCheckout(t)
	c.write(config.FileName, "manifests: app.yaml")
	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: mail}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}"
	c.write("app.yaml", "%s", paused("api", "app")+fmt.Sprintf(deployment, "mailer", 1, "app")+claim)
	step := c.Step
	c.Step = func(ctx context.Context, name string, work func(context.Context, steps.Reporter) error) error {
		if name == "workloads" { // The mailer never turns ready.
			return nil
		}
		return step(ctx, name, work)
	}
	c.start()

	c.Step, c.PruneAll, c.skip = step, true, []string{SkipManifests}
	c.expectChanges()

	c.write("app.yaml", "%s", paused("api", "app"))
	c.Prune, c.PruneAll, c.skip = true, false, nil
	c.expectChanges()
	c.expectWarning("no longer has Deployment mailer")

	c.PruneAll = true
	c.expectChanges("removed Deployment mailer")
	c.expectWarning("no longer has PersistentVolumeClaim mail")
	c.get("mail", &corev1.PersistentVolumeClaim{})
	if err := cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: c.Namespace, Name: "mailer"}, &appsv1.Deployment{}); !apierrors.IsNotFound(err) {
		t.Errorf("the mailer is still there: %v", err)
	}
}

func TestPruneAllKeepsWhatWouldTakeAClaimWithIt(t *testing.T) {
	c := newCheckout(t)
	c.write(config.FileName, "manifests: app.yaml")
	c.write("app.yaml", "%s", paused("api", "app")+paused("store", "app"))
	c.start()
	// So does a database's operator, or a StatefulSet whose claims are not retained.
	var store appsv1.Deployment
	c.get("store", &store)
	claim := fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}},
  metadata: {name: rows, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: store, uid: %q}]}}`, store.UID)
	if _, err := testenv.Kubectl(t, cluster.Config, "---\n"+claim, "apply", "-n", c.Namespace, "-f", "-"); err != nil {
		t.Fatal(err)
	}

	c.write("app.yaml", "%s", paused("api", "app"))
	c.PruneAll = true
	c.expectChanges()
	c.expectWarning("no longer has Deployment store; that may hold data")
}

func TestASecondCheckoutTakesNothingUntilTheFirstIsGone(t *testing.T) {
	for _, name := range []string{"hotfix", "of the same name"} {
		t.Run(name, func(t *testing.T) {
			c := newCheckout(t)
			broker := osbtest.New(t, osbtest.Service(c.Namespace, "small"))
			c.write(config.FileName, "brokers: {$NS: {url: %q}}\nservices: {db: {class: $NS}, cache: {class: $NS}}\nmanifests: app.yaml", broker.URL)
			c.write("app.yaml", "%s", paused("api", "app")+paused("worker", "app"))
			c.start()

			first := c.dir
			if c.dir = filepath.Join(t.TempDir(), filepath.Base(first)); name == "hotfix" {
				c.dir = filepath.Join(t.TempDir(), name)
			}
			if err := os.CopyFS(c.dir, os.DirFS(first)); err != nil {
				t.Fatal(err)
			}
			c.expectChanges()
			c.write(config.FileName, "brokers: {$NS: {url: %q}}\nservices: {db: {class: $NS, parameters: {size: 2}}}\nmanifests: app.yaml", broker.URL)
			c.write("app.yaml", "%s", paused("api", "fixed"))
			c.PruneAll = true
			c.expectChanges("updated Deployment api: spec.template.spec.containers[app].image")
			c.expectWarning("owns service cache, db")
			c.expectInstances("cache", "db")

			// From here, a checkout that has moved looks like one that is gone.
			if err := os.Rename(first, first+"-moved"); err != nil {
				t.Fatal(err)
			}
			c.start()
			c.expectWarning("service cache belongs to " + first)
			c.start()
			c.expectInstances("cache", "db")
			if len(broker.Requests(osbtest.Update)) != 1 {
				t.Errorf("db was not updated: %q", c.changes)
			}
		})
	}
}

func TestANamespaceThatIsBeingDeletedIsWaitedFor(t *testing.T) {
	c := newCheckout(t)
	c.write(config.FileName, "manifests: app.yaml")
	c.write("app.yaml", "%s", object("ConfigMap", "settings"))
	c.start()
	if err := cluster.Client.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.Namespace}}); err != nil {
		t.Fatal(err)
	}
	c.start()
	if diff := cmp.Diff([]string{"created Namespace " + c.Namespace, "created ConfigMap settings"}, lines(c.changes)); diff != "" {
		t.Error(diff)
	}
}

func TestAManifestWithNothingButANameIsAppliedOnce(t *testing.T) {
	c := newCheckout(t)
	c.write(config.FileName, "manifests: app.yaml")
	c.write("app.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: app}}")
	c.start()
	c.expectChanges()
}
