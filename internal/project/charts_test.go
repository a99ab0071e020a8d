//go:build integration

package project

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// newChartCheckout has a copy of testdata/chart, and its namespace.
func newChartCheckout(t *testing.T) *checkout {
	c := newCheckout(t)
	namespace := &corev1.Namespace{}
	namespace.Name = c.Namespace
	if err := errors.Join(os.CopyFS(filepath.Join(c.dir, "chart"), os.DirFS("testdata/chart")), cluster.Client.Create(t.Context(), namespace)); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c *checkout) setValues(set string) {
	c.write(config.FileName, "charts: {shop: {chart: ./chart, set: {%s}}}", set)
}

func (c *checkout) helm(args ...string) string {
	c.t.Helper()
	cmd := exec.CommandContext(c.t.Context(), "helm", append(args, "--namespace", c.Namespace, "--kubeconfig", testenv.Kubeconfig(c.t, cluster.Config))...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func (c *checkout) expectFailure(ctx context.Context, part string) {
	c.t.Helper()
	if err := c.try(ctx); err == nil || !strings.Contains(err.Error(), part) {
		c.t.Fatalf("got %v, want %q", err, part)
	}
}

func (c *checkout) expectLiveClaim() {
	c.t.Helper()
	var claim corev1.PersistentVolumeClaim
	if c.get("shop", &claim); claim.DeletionTimestamp != nil {
		c.t.Error("the claim is being deleted")
	}
}

func TestAChartFollowsItsFilesAndValuesAndIsOtherwiseSkipped(t *testing.T) {
	c := newChartCheckout(t)
	c.write("dev.yaml", "greeting: file\nport: 8080")
	c.write(config.FileName, "charts: {shop: {chart: ./chart, values: dev.yaml, set: {greeting: set}}}")
	c.expectChanges("created chart shop: shop 1.0.0")
	var settings corev1.ConfigMap
	var service corev1.Service
	c.get("shop", &service)
	if c.get("shop", &settings); settings.Data["greeting"] != "set" || service.Spec.Ports[0].Port != 8080 {
		t.Errorf("got %v and %v", settings.Data, service.Spec.Ports)
	}
	if list := c.helm("list"); !strings.Contains(list, "shop-1.0.0") || !strings.Contains(list, "deployed") {
		t.Errorf("helm list:\n%s", list)
	}

	c.write("dev.yaml", "port: 81")
	c.expectChanges("updated chart shop: its values")
	c.write("chart/charts/extra/values.yaml", "unused: 1")
	c.expectChanges("updated chart shop: its files")
	c.helm("rollback", "shop", "2")
	c.expectChanges("updated chart shop: it was changed with helm")
	c.write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.1.0}")
	c.expectChanges("updated chart shop: shop 1.0.0 to 1.1.0")

	if err := cluster.Client.Delete(t.Context(), &service); err != nil {
		t.Fatal(err)
	}
	c.expectChanges("repaired chart shop: Service shop was gone")
}

func TestAChartsKindsAreThereForTheManifestsAndAreUpgraded(t *testing.T) {
	c := newChartCheckout(t)
	if err := os.Mkdir(filepath.Join(c.dir, "chart", "crds"), 0o700); err != nil {
		t.Fatal(err)
	}
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: toys.$NS.example.com}, spec: {
  group: $NS.example.com, scope: Namespaced, names: {kind: Toy, plural: toys},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: %s}}}]}}`
	c.write("chart/crds/toys.yaml", "---\n"+crd, "first")
	c.write("toy.yaml", "{apiVersion: $NS.example.com/v1, kind: Toy, metadata: {name: ball, labels: {colour: red}}}")
	c.write(config.FileName, "manifests: toy.yaml\ncharts: {shop: {chart: ./chart, namespace: $NS-own}}")
	c.expectChanges("created chart shop in namespace "+c.Namespace+"-own: shop 1.0.0", "created Toy ball")

	c.write("chart/crds/toys.yaml", "# Edited.\n"+crd, "second")
	c.start()
	var stored apiextensionsv1.CustomResourceDefinition
	err := cluster.Client.Get(t.Context(), client.ObjectKey{Name: "toys." + c.Namespace + ".example.com"}, &stored)
	if err != nil || stored.Spec.Versions[0].Schema.OpenAPIV3Schema.Description != "second" {
		t.Errorf("got %+v, %v", stored.Spec, err)
	}
}

func TestAFailedChartGivesItsCauseAndLeavesNoTraceOnceMended(t *testing.T) {
	c := newChartCheckout(t)
	expectNoCommand := func() {
		t.Helper()
		var app appsv1.Deployment
		if c.get("shop", &app); app.Spec.Template.Spec.Containers[0].Command != nil {
			t.Error("a value of the failed revision is still in the Deployment")
		}
	}
	// The first round is an install, and the second an upgrade.
	for range 2 {
		c.setValues("port: 99999, command: wrong")
		c.expectFailure(t.Context(), "99999")
		c.expectFailure(t.Context(), "99999")
		c.expectLiveClaim()
		c.setValues("")
		c.expectChanges("updated chart shop: its values, its last revision had failed")
		c.get("shop-hook", &corev1.ConfigMap{})
		expectNoCommand()
	}
	c.write("chart/templates/bad.yaml", `{{ required "give a licence" .Values.licence }}`)
	c.expectFailure(t.Context(), "give a licence")
	c.expectLiveClaim()
}

// endJob does for a Job that is being waited for what its controller would.
func (c *checkout) endJob(name, failure string) {
	job := &batchv1.Job{}
	if err := cluster.Client.Get(c.t.Context(), client.ObjectKey{Namespace: c.Namespace, Name: name}, job); err != nil || job.Status.StartTime != nil {
		return
	}
	now := metav1.Now()
	job.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1}
	kinds := []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}
	if failure != "" {
		job.Status, kinds = batchv1.JobStatus{StartTime: &now, Failed: 1}, []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
	}
	for _, kind := range kinds {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{Type: kind, Status: corev1.ConditionTrue, Reason: "Ended", Message: failure})
	}
	if err := cluster.Client.Status().Update(c.t.Context(), job); err != nil {
		c.t.Error(err)
	}
}

func TestAHookJobIsWaitedForAndItsFailureIsTheCause(t *testing.T) {
	c := newChartCheckout(t)
	c.write("chart/templates/hook.yaml", `{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: tool}]}}}}`)
	var failure string
	c.Step = func(ctx context.Context, _ string, work func(context.Context, steps.Reporter) error) error {
		return work(ctx, onProgress{c, func(message string) {
			if strings.Contains(message, "Job migrate is not ready") {
				c.endJob("migrate", failure)
			}
		}})
	}
	hook := func() types.UID {
		var job batchv1.Job
		if c.get("migrate", &job); job.Status.StartTime == nil {
			t.Error("the hook was not waited for")
		}
		return job.UID
	}
	greeting := func() string {
		var settings corev1.ConfigMap
		if err := cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: c.Namespace, Name: "shop"}, &settings); client.IgnoreNotFound(err) != nil {
			t.Fatal(err)
		}
		return settings.Data["greeting"]
	}

	// The first round is an install, and the second an upgrade.
	for _, round := range []struct{ before, after string }{{"", "one"}, {"one", "two"}} {
		c.setValues("greeting: " + round.after)
		failure = "no such table"
		c.expectFailure(t.Context(), "chart shop: Job migrate is not ready: Ended: no such table")
		failed := hook()
		if got := greeting(); got != round.before {
			t.Errorf("the chart went on after its hook had failed: the greeting is %q", got)
		}
		failure = ""
		c.start()
		passed := hook()
		if got := greeting(); got != round.after || passed == failed {
			t.Errorf("the greeting is %q, and the hook ran again: %t", got, passed != failed)
		}
		if c.expectChanges(); hook() != passed {
			t.Error("the hook ran with nothing changed")
		}
		c.expectLiveClaim()
	}
}

// plug fails every request once it is pulled, as if the process had been killed.
type plug struct {
	http.RoundTripper
	pulled *atomic.Bool
}

func (p plug) RoundTrip(r *http.Request) (*http.Response, error) {
	if p.pulled.Load() {
		return nil, errors.New("killed")
	}
	return p.RoundTripper.RoundTrip(r)
}

// onProgress is a reporter that acts on a message.
type onProgress struct {
	steps.Reporter
	act func(string)
}

func (o onProgress) Progress(message string) { o.act(message) }

func TestAChartIsWaitedForAndRecoveredAfterAKill(t *testing.T) {
	c := newChartCheckout(t)
	var pulled atomic.Bool
	c.Config.Wrap(func(next http.RoundTripper) http.RoundTripper { return plug{next, &pulled} })
	for _, state := range []string{"pending-install", "pending-upgrade"} {
		ctx, kill := context.WithCancel(t.Context())
		step := c.Step
		c.Step = func(ctx context.Context, _ string, work func(context.Context, steps.Reporter) error) error {
			return work(ctx, onProgress{c, func(message string) {
				if strings.Contains(message, "Deployment shop is not ready") {
					pulled.Store(true)
					kill()
				}
			}})
		}
		c.setValues("replicas: 1")
		c.expectFailure(ctx, "canceled")
		kill()
		if list := c.helm("list", "--all"); !strings.Contains(list, state) {
			t.Fatalf("want %s:\n%s", state, list)
		}
		pulled.Store(false)
		c.Step = step
		c.setValues("")
		c.expectChanges("updated chart shop: its values, its last revision was interrupted")
		c.expectLiveClaim()
	}
}

func TestAChartGoesOnlyWithPruneAllAndItsClaimNever(t *testing.T) {
	c := newChartCheckout(t)
	c.helm("install", "theirs", filepath.Join(c.dir, "chart"))
	c.setValues("")
	c.start()
	c.setValues("claim: false")
	c.start()
	c.expectWarning("PersistentVolumeClaim shop has left chart shop")
	c.expectLiveClaim()
	c.setValues("")
	c.start()

	c.skip, c.PruneAll = []string{SkipManifests}, true
	c.expectChanges()
	c.skip, c.PruneAll, c.Prune = nil, false, true
	c.write(config.FileName, "name: empty")
	c.expectChanges()
	c.expectWarning("no longer has chart shop")

	c.PruneAll = true
	c.expectChanges("removed chart shop")
	c.expectLiveClaim()
	if list := c.helm("list", "--all", "--short"); strings.TrimSpace(list) != "theirs" {
		t.Errorf("helm list:\n%s", list)
	}
	if err := cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: c.Namespace, Name: "shop"}, &appsv1.Deployment{}); !apierrors.IsNotFound(err) {
		t.Errorf("its Deployment: %v", err)
	}
	c.setValues("")
	c.expectChanges("created chart shop: shop 1.0.0")
}

func TestWhatOwnsAClaimOutlivesItsChart(t *testing.T) {
	c := newChartCheckout(t)
	c.setValues("")
	c.start()
	var owner appsv1.Deployment
	var claim corev1.PersistentVolumeClaim
	c.get("shop", &owner)
	c.get("shop", &claim)
	patch := fmt.Appendf(nil, `{"metadata": {"ownerReferences": [{"apiVersion": "apps/v1", "kind": "Deployment", "name": "shop", "uid": %q}]}}`, owner.UID)
	if err := cluster.Client.Patch(t.Context(), &claim, client.RawPatch(types.MergePatchType, patch)); err != nil {
		t.Fatal(err)
	}
	c.write(config.FileName, "name: empty")
	c.PruneAll = true
	c.start()
	c.expectWarning("Deployment shop has left chart shop")
	c.get("shop", &owner)
}

func TestAChartThatReadsAServiceComesAfterItAndFollowsItsImage(t *testing.T) {
	c := newChartCheckout(t)
	image := c.withImage()
	broker := osbtest.New(t, osbtest.Service(c.Namespace, "small"))
	c.write(config.FileName, `
brokers: {$NS: {url: %q}}
services: {db: {class: $NS}}
images: app
charts: {first: ./chart, shop: {chart: ./chart, set: {secret: db, image: app}}}`, broker.URL)
	c.expectChanges("loaded image app", "created chart first: shop 1.0.0", "created broker "+c.Namespace, "created service db", "created chart shop: shop 1.0.0")
	image.built = "second"
	c.expectChanges("loaded image app", "restarted Deployment shop: image app changed")
}
