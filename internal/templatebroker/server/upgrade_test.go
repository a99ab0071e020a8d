//go:build integration

package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/templatebroker/offering"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// withOwnTemplate gives the test a copy of a template, which it may edit.
func withOwnTemplate(t *testing.T, name string) platform {
	p := newPlatform(t, name)
	own := get[templatev1.Template](platform{t: t, namespace: "templates"}, name)
	own.Name, own.ResourceVersion = p.namespace, ""
	must(t, env.Client.Create(t.Context(), own))
	p.service = offering.ServiceID(client.ObjectKeyFromObject(own))
	return p
}

func (p platform) changeTemplate(change func(*templatev1.Template)) {
	own := get[templatev1.Template](platform{t: p.t, namespace: "templates"}, p.namespace)
	change(own)
	must(p.t, env.Client.Update(p.t.Context(), own))
}

// editTemplate replaces texts in the template's JSON, where each must be.
func (p platform) editTemplate(oldAndNew ...string) {
	p.t.Helper()
	p.changeTemplate(func(own *templatev1.Template) {
		own.ManagedFields = nil
		data, err := json.Marshal(own)
		must(p.t, err)
		for i := 0; i < len(oldAndNew); i += 2 {
			if !strings.Contains(string(data), oldAndNew[i]) {
				p.t.Fatalf("no %s in %s", oldAndNew[i], data)
			}
		}
		*own = templatev1.Template{}
		must(p.t, json.Unmarshal([]byte(strings.NewReplacer(oldAndNew...).Replace(string(data))), own))
	})
}

func (p platform) annotateTemplate(key, value string) {
	p.changeTemplate(func(own *templatev1.Template) { metav1.SetMetaDataAnnotation(&own.ObjectMeta, key, value) })
}

// succeedsWithPods polls an operation to its end, and does for the namespace's workloads what controllers would.
func (p platform) succeedsWithPods(started answer) {
	p.t.Helper()
	started.is(http.StatusAccepted)
	testenv.Eventually(p.t, func(ctx context.Context) error {
		p.runWorkloads(ctx)
		return p.poll(started).inProgress()
	})
	p.succeeds(started)
}

// runWorkloads ignores errors: the broker may be replacing an object, and the next call tries again.
func (p platform) runWorkloads(ctx context.Context) {
	key := client.ObjectKey{Namespace: p.namespace, Name: "db"}
	if d := (&appsv1.Deployment{}); env.Client.Get(ctx, key, d) == nil {
		d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1}
		_ = env.Client.Status().Update(ctx, d)
	}
	if s := (&appsv1.StatefulSet{}); env.Client.Get(ctx, key, s) == nil {
		s.Status = appsv1.StatefulSetStatus{ObservedGeneration: s.Generation, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1}
		_ = env.Client.Status().Update(ctx, s)
	}
	if j := (&batchv1.Job{}); env.Client.Get(ctx, key, j) == nil && len(j.Status.Conditions) == 0 {
		endJob(j, batchv1.JobSuccessCriteriaMet, batchv1.JobComplete)
		j.Status.CompletionTime = j.Status.StartTime
		_ = env.Client.Status().Update(ctx, j)
	}
}

func endJob(job *batchv1.Job, conditions ...batchv1.JobConditionType) {
	job.Status.StartTime = new(metav1.Now())
	for _, condition := range conditions {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{Type: condition, Status: corev1.ConditionTrue})
	}
}

func TestAnUpdateFollowsTheTemplateAndKeepsGeneratedValues(t *testing.T) {
	p := withOwnTemplate(t, "database")
	p.succeedsWithPods(p.provision(params{"MODE": "fast"}))
	password, claim := p.bind().Credentials["password"], get[corev1.PersistentVolumeClaim](p, "db").UID

	p.editTemplate("MODE", "LEVEL", `"mode"`, `"level"`, "database:1", "database:2", "5432", "6543")
	p.succeedsWithPods(p.update(params{"MODE": "fast", "LEVEL": "high"}))
	data := get[corev1.Secret](p, "db").Data
	equal(t, string(data["level"])+string(data["mode"])+string(data["password"]), "high"+password)
	equal(t, get[appsv1.Deployment](p, "db").Spec.Template.Spec.Containers[0].Image, "example.com/database:2")
	ports := get[corev1.Service](p, "db").Spec.Ports
	equal(t, len(ports) == 1 && ports[0].Port == 6543, true)
	equal(t, get[corev1.PersistentVolumeClaim](p, "db").UID, claim)
}

func TestAnObjectWhoseImmutableFieldChangesIsReplacedOnce(t *testing.T) {
	p := withOwnTemplate(t, "database")
	p.succeedsWithPods(p.provision(nil))
	claim := get[corev1.PersistentVolumeClaim](p, "db").UID

	p.editTemplate(`"app":`, `"role":`, `"ports":`, `"clusterIP":"None","ports":`)
	p.succeedsWithPods(p.update(nil))
	replacement := get[appsv1.Deployment](p, "db")
	equal(t, replacement.Spec.Selector.MatchLabels["role"], "db")
	equal(t, get[corev1.Service](p, "db").Spec.ClusterIP, corev1.ClusterIPNone)
	equal(t, get[corev1.PersistentVolumeClaim](p, "db").UID, claim)
	p.bind().is(http.StatusCreated)

	p.succeeds(p.update(nil))
	p.editTemplate(`"name":"server"`, `"name":"Not a name"`)
	p.update(nil).is(http.StatusBadRequest, "Deployment db", "Not a name")
	equal(t, get[appsv1.Deployment](p, "db").UID, replacement.UID)
}

func TestAnEditThatWouldLoseDataIsRefused(t *testing.T) {
	p := withOwnTemplate(t, "database")
	p.annotateTemplate(template.AnnotationFixedParameters, "MODE")
	p.succeedsWithPods(p.provision(nil))
	before := p.contents()

	p.editTemplate(`"safe"`, `"fast"`)
	p.update(nil).is(http.StatusBadRequest, "MODE cannot be changed")
	p.editTemplate(`"fast"`, `"safe"`)
	p.changeTemplate(func(own *templatev1.Template) { own.Objects = append(own.Objects[:2], own.Objects[3:]...) })
	p.update(nil).is(http.StatusBadRequest, "would delete PersistentVolumeClaim db", "kubectl delete")
	equal(t, p.contents(), before)

	must(t, env.Client.Delete(t.Context(), get[corev1.PersistentVolumeClaim](p, "db")))
	p.succeeds(p.update(nil))
}

func TestAStatefulSetGainsAVolumeAndKeepsItsOthers(t *testing.T) {
	p := withOwnTemplate(t, "stateful")
	p.succeedsWithPods(p.provision(nil))
	set := get[appsv1.StatefulSet](p, "db")
	owned := func(name string) metav1.ObjectMeta {
		object := p.named(name)
		object.Labels = map[string]string{appsv1.StatefulSetPodNameLabel: "db-0"}
		object.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))}
		return object
	}
	must(t, env.Client.Create(t.Context(), &corev1.PersistentVolumeClaim{ObjectMeta: owned("data-db-0"), Spec: set.Spec.VolumeClaimTemplates[0].Spec}))
	pod := &corev1.Pod{ObjectMeta: owned("db-0"), Spec: set.Spec.Template.Spec}
	testenv.Eventually(t, func(ctx context.Context) error { return env.Client.Create(ctx, pod) })
	// The garbage collector orphans only what it has seen. It has seen both once it has taken later ones that have no owner left.
	for _, stray := range []client.Object{
		&corev1.PersistentVolumeClaim{ObjectMeta: owned("stray"), Spec: set.Spec.VolumeClaimTemplates[0].Spec},
		&corev1.Pod{ObjectMeta: owned("stray"), Spec: set.Spec.Template.Spec},
	} {
		stray.GetOwnerReferences()[0].UID = "gone"
		must(t, env.Client.Create(t.Context(), stray))
		testenv.Eventually(t, func(ctx context.Context) error {
			if err := env.Client.Get(ctx, client.ObjectKeyFromObject(stray), stray); err != nil || stray.GetDeletionTimestamp() != nil {
				return client.IgnoreNotFound(err)
			}
			return errors.New("the garbage collector has not taken it")
		})
	}

	p.editTemplate(`"name":"data"`, `"name":"other"`)
	p.update(nil).is(http.StatusBadRequest, "volume data", "its data")
	p.editTemplate(`"name":"other"`, `"name":"data"`, "1Gi", "2Gi")
	p.update(nil).is(http.StatusBadRequest, "volume data", "cannot change")

	p.editTemplate("2Gi", "1Gi", `"volumeClaimTemplates":[`,
		`"volumeClaimTemplates":[{"metadata":{"name":"logs"},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}}}},`)
	p.succeedsWithPods(p.update(nil))
	equal(t, len(get[appsv1.StatefulSet](p, "db").Spec.VolumeClaimTemplates), 2)
	equal(t, get[corev1.PersistentVolumeClaim](p, "data-db-0").DeletionTimestamp, nil)
	equal(t, env.Client.Get(t.Context(), client.ObjectKeyFromObject(pod), pod) != nil, true)
}

func TestAStatefulSetsClaimOutlastsItAndGoesWithTheInstance(t *testing.T) {
	p := newPlatform(t, "stateful")
	started := p.provision(nil).is(http.StatusAccepted)
	set := get[appsv1.StatefulSet](p, "db")
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: p.named("data-db-0"), Spec: set.Spec.VolumeClaimTemplates[0].Spec}
	claim.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))}
	must(t, env.Client.Create(t.Context(), claim))
	p.succeedsWithPods(started)

	// In the foreground, the StatefulSet is gone only once the collector has dealt with the claim.
	must(t, env.Client.Delete(t.Context(), set, client.PropagationPolicy(metav1.DeletePropagationForeground)))
	p.succeedsWithPods(p.update(nil))
	equal(t, get[appsv1.StatefulSet](p, "db").UID != set.UID, true)
	equal(t, get[corev1.PersistentVolumeClaim](p, "data-db-0").DeletionTimestamp, nil)
	p.deprovisions()
}

func TestAJobRunsAgainIfItWasEditedOrHasFailed(t *testing.T) {
	p := withOwnTemplate(t, "one-shot")
	p.succeedsWithPods(p.provision(nil))
	first := get[batchv1.Job](p, "db").UID
	p.succeeds(p.update(params{"ROWS": "2"}))
	equal(t, get[batchv1.Job](p, "db").UID, first)

	p.editTemplate("seed:1", "seed:2")
	started := p.update(nil).is(http.StatusAccepted)
	testenv.Eventually(t, func(context.Context) error { return p.poll(started).says("it has not completed") })
	second := get[batchv1.Job](p, "db")
	equal(t, second.Spec.Template.Spec.Containers[0].Image, "example.com/seed:2")
	endJob(second, batchv1.JobFailureTarget, batchv1.JobFailed)
	must(t, env.Client.Status().Update(t.Context(), second))
	p.fails(started, "Job db failed")

	p.succeedsWithPods(p.update(nil))
	equal(t, get[batchv1.Job](p, "db").UID != second.UID, true)
}

func TestAClaimGrowsWhereItsStorageCan(t *testing.T) {
	p := withOwnTemplate(t, "database")
	class := &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{Name: p.namespace}, Provisioner: "example.com/none",
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
	must(t, env.Client.Create(t.Context(), class))
	p.editTemplate("on-first-use", class.Name, `"1Gi"`, `"${MODE}"`, `"safe"`, `"2Gi"`)
	p.succeedsWithPods(p.provision(nil))
	claim := get[corev1.PersistentVolumeClaim](p, "db")
	claim.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound, Capacity: claim.Spec.Resources.Requests}
	must(t, env.Client.Status().Update(t.Context(), claim))

	p.update(params{"MODE": "5Gi"}).is(http.StatusBadRequest, "cannot grow to 5Gi", class.Name, "go back to 2Gi")
	p.update(params{"MODE": "1Gi"}).is(http.StatusBadRequest, "cannot shrink to 1Gi", "go back to 2Gi")

	class.AllowVolumeExpansion = new(true)
	must(t, env.Client.Update(t.Context(), class))
	var started answer
	// The API server judges by its cache of storage classes.
	testenv.Eventually(t, func(context.Context) error {
		started = p.update(params{"MODE": "5Gi"})
		return started.refused()
	})
	p.succeedsWithPods(started)
	equal(t, get[corev1.PersistentVolumeClaim](p, "db").Spec.Resources.Requests.Storage().String(), "5Gi")
}

func TestANewVersionOfAStarterChangesNoDefaultOfItsInstances(t *testing.T) {
	p := withOwnTemplate(t, "settings")
	install := func(own *templatev1.Template) {
		own.Labels = map[string]string{template.LabelStarter: template.StarterDigest(own)}
	}
	p.changeTemplate(install)
	p.succeeds(p.provision(nil))
	p.editTemplate(`"red"`, `"green"`, `"size":`, `"width":`)
	p.changeTemplate(install)

	for range 2 {
		p.succeeds(p.update(params{"SIZE": "2"}))
		data := get[corev1.ConfigMap](p, "mine").Data
		equal(t, data["color"]+data["width"], "red2")
	}
}

func TestAnUpdateUndoesAScaleToZero(t *testing.T) {
	p := newPlatform(t, "database")
	p.succeedsWithPods(p.provision(nil))
	d := get[appsv1.Deployment](p, "db")
	d.Spec.Replicas = new(int32(0))
	must(t, env.Client.Update(t.Context(), d))
	p.succeedsWithPods(p.update(nil))
	equal(t, *get[appsv1.Deployment](p, "db").Spec.Replicas, 1)
}

func TestALostRecordIsRestoredFromTheObjects(t *testing.T) {
	p := newPlatform(t, "database")
	p.succeedsWithPods(p.provision(params{"MODE": "fast"}))
	password := p.bind().Credentials["password"]
	must(t, env.Client.Delete(t.Context(), get[corev1.Secret](p, get[templatev1.TemplateInstance](p, p.id).Spec.Secret.Name)))

	p.succeeds(p.update(params{"MODE": "fast"}))
	p.succeeds(p.update(nil))
	equal(t, p.bind().Credentials["password"], password)
	equal(t, get[appsv1.Deployment](p, "db").Generation, 1)
}

func TestABindingThatIsFetchedInTheMiddleOfARepairIsToldToAskAgain(t *testing.T) {
	p := newPlatform(t, "settings")
	p.succeeds(p.provision(nil))
	p.bind().is(http.StatusCreated)
	must(t, env.Client.Delete(t.Context(), get[corev1.Secret](p, "mine-secret")))

	var statuses []int
	repairing := p
	repairing.pod = newPod(t, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/secrets") && !r.URL.Query().Has("dryRun") {
			statuses = append(statuses, p.call(http.MethodGet, "/service_bindings/b", nil).status)
		}
		return response, err
	})
	p.succeeds(repairing.update(nil))
	equal(t, fmt.Sprint(statuses), "[422 422]") // After the record's Secret, and after the instance's.
	p.call(http.MethodGet, "/service_bindings/b", nil).is(http.StatusOK)
}

func TestALostPasswordIsRenewedOnlyIfTheTemplateSaysThatItCanBe(t *testing.T) {
	p := withOwnTemplate(t, "database")
	p.annotateTemplate(template.AnnotationFixedParameters, "PASSWORD")
	p.succeedsWithPods(p.provision(nil))
	password, claim := p.bind().Credentials["password"], get[corev1.PersistentVolumeClaim](p, "db").UID
	deleteSecrets := func() {
		must(t, env.Client.DeleteAllOf(t.Context(), &corev1.Secret{}, client.InNamespace(p.namespace)))
	}
	// The catalog sends an empty set of parameters as such.
	update := func(values string) answer {
		body, _ := json.Marshal(p.body(nil))
		return p.call(http.MethodPatch, "", json.RawMessage(`{"parameters":`+values+","+string(body[1:])))
	}

	deleteSecrets()
	p.bind().is(http.StatusUnprocessableEntity, "Secret db is missing", "tsbup update mine")
	update("{}").is(http.StatusBadRequest, "intact", "-p PASSWORD=VALUE")
	p.succeedsWithPods(update(`{"PASSWORD":"` + password + `"}`))
	equal(t, p.bind().Credentials["password"], password)

	deleteSecrets()
	p.annotateTemplate(template.AnnotationRenewableParameters, "PASSWORD")
	p.succeedsWithPods(update("{}"))
	renewed := p.bind().Credentials["password"]
	equal(t, len(renewed) == len(password) && renewed != password, true)
	equal(t, get[appsv1.Deployment](p, "db").Generation, 2)
	equal(t, get[corev1.PersistentVolumeClaim](p, "db").UID, claim)
}
