//go:build integration

package server

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/templatebroker/offering"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

const settingsContents = "ConfigMap/mine ConfigMap/mine-extra Secret Secret/mine-secret TemplateInstance"

func TestAnInstanceIsProvisionedFetchedAndDeprovisioned(t *testing.T) {
	p := newPlatform(t, "settings")
	p.call(http.MethodGet, "", nil).is(http.StatusNotFound)
	p.poll(answer{}).is(http.StatusNotFound)

	p.succeeds(p.provision(params{"SIZE": 12345678901234567, "PASSWORD": ""}))
	equal(t, p.contents(), settingsContents)
	equal(t, get[corev1.ConfigMap](p, "mine").Data["size"], "12345678901234567")
	equal(t, len(p.bind().Credentials["password"]), 24)
	equal(t, p.poll(answer{}).State, osb.StateSucceeded)
	fetched := p.call(http.MethodGet, "", nil).is(http.StatusOK).Parameters
	equal(t, fetched["SIZE"]+fetched["PASSWORD"], "12345678901234567")

	p.deprovisions()
	p.deprovision().is(http.StatusGone)
}

func TestAPlatformThatPrefersToWaitIsToldAtOnceOfAnInstanceThatIsReady(t *testing.T) {
	p := newPlatform(t, "settings")
	provision := func(p platform) answer {
		r := p.request(http.MethodPut, p.path(""), p.body(nil))
		r.Header.Set(osb.HeaderPrefer, osb.PreferWait)
		return p.send(r)
	}
	provision(p).is(http.StatusCreated)
	equal(t, p.contents(), settingsContents)
	equal(t, len(p.bind().is(http.StatusCreated).Credentials["password"]), 24)
	provision(p).is(http.StatusOK)
	p.deprovisions()

	slow := p.another("database")
	started := provision(slow).is(http.StatusAccepted)
	slow.rollOut("db")
	slow.succeeds(started)
}

func TestAnyTextCanBeAnInstanceID(t *testing.T) {
	p := newPlatform(t, "settings")
	p.id = "Not a/name: ü"
	p.succeeds(p.provision(nil))
	p.deprovisions()
}

func TestARepeatedProvisionGetsTheStatusOfTheFirst(t *testing.T) {
	p := newPlatform(t, "database")
	started := p.provision(params{"MODE": "fast"})
	equal(t, p.provision(params{"MODE": "fast"}).is(http.StatusAccepted).Operation, started.Operation)
	p.call(http.MethodGet, "", nil).is(http.StatusNotFound)
	equal(t, p.update(nil).is(http.StatusUnprocessableEntity).Error, osb.CodeConcurrencyError)
	equal(t, p.bind().is(http.StatusUnprocessableEntity).Error, osb.CodeConcurrencyError)

	p.rollOut("db")
	p.succeeds(started)
	p.provision(params{"MODE": "fast"}).is(http.StatusOK)
	p.provision(params{"MODE": "slow"}).is(http.StatusConflict)

	otherClass := p.another("settings")
	otherClass.id = p.id
	otherClass.provision(nil).is(http.StatusConflict)
	elsewhere := p
	elsewhere.namespace = env.Namespace(t)
	elsewhere.provision(params{"MODE": "fast"}).is(http.StatusConflict, "another namespace")
}

func TestOneOrderSentManyTimesAtOnceMakesOneInstance(t *testing.T) {
	p := newPlatform(t, "settings")
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			if a := p.provision(nil); a.status >= 300 && a.Error != osb.CodeConcurrencyError {
				t.Errorf("got %d %q", a.status, a.Description)
			}
		})
	}
	group.Wait()
	p.succeeds(answer{t: t, status: http.StatusAccepted})
	equal(t, p.contents(), settingsContents)
}

func TestARefusedProvisionMakesNothing(t *testing.T) {
	p := newPlatform(t, "settings")
	for name, c := range map[string]struct {
		template string
		values   params
		words    []string
	}{
		"unknown class":      {"absent", nil, []string{"no template"}},
		"unknown parameter":  {"settings", params{"COLOUR": "x"}, []string{"COLOUR", "COLOR"}},
		"missing parameter":  {"grant", nil, []string{"ROLE", "required"}},
		"invalid object":     {"anything", params{"TOKEN": "no label"}, []string{"ConfigMap anything", "Invalid value"}},
		"broken template":    {"broken", nil, []string{"PASSWORD"}},
		"another namespace":  {"anything", params{"NAMESPACE": "default"}, []string{"namespace default"}},
		"cluster-scoped":     {"anything", params{"KIND": "Namespace"}, []string{"cluster"}},
		"unknown kind":       {"anything", params{"KIND": "Gadget"}, []string{"Gadget"}},
		"parameter too long": {"settings", params{"COLOR": strings.Repeat("x", 1<<20)}, []string{"limit"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := p.another(c.template)
			p.t = t
			p.provision(c.values).is(http.StatusBadRequest, c.words...)
			equal(t, p.contents(), "")
		})
	}
}

func TestAnInstanceWaitsForItsWorkloadAndSaysWhy(t *testing.T) {
	p := newPlatform(t, "database")
	started := p.provision(nil)
	p.poll(started).is(http.StatusOK, "waiting for Deployment db")

	p.startPod(waiting("ImagePullBackOff", "no such image"))
	last := p.poll(started).is(http.StatusOK, "pod db-1", "ImagePullBackOff", "no such image")
	equal(t, last.State, osb.StateInProgress)
	equal(t, last.header.Get("Retry-After"), "0")

	p.rollOut("db")
	equal(t, p.poll(started).State, osb.StateSucceeded)
}

func TestAHeldPollEndsWhenTheWorkloadIsReady(t *testing.T) {
	p := newPlatform(t, "database")
	started := p.provision(nil)
	p.pod = newPod(t, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if r.URL.Query().Has("watch") && strings.HasSuffix(r.URL.Path, "/deployments") {
			p.rollOut("db")
		}
		return response, err
	})
	equal(t, p.poll(started).State, osb.StateSucceeded)
}

func TestAPostHookRunsOnceItsWorkloadIsReady(t *testing.T) {
	p := newPlatform(t, "hooked")
	started := p.provision(nil).is(http.StatusAccepted)
	equal(t, p.contents(), "Deployment/db Secret TemplateInstance")

	p.rollOut("db")
	p.poll(started).is(http.StatusOK, "waiting for Job")
	var jobs batchv1.JobList
	must(t, env.Client.List(t.Context(), &jobs, client.InNamespace(p.namespace)))
	equal(t, len(jobs.Items), 1)
	p.deprovisions()
}

func TestAFailedProvisionRemovesWhatItMadeAndCanBeTriedAgain(t *testing.T) {
	p := newPlatform(t, "database")
	started := p.provision(nil)
	p.startPod(waiting("InvalidImageName", "bad reference"))
	p.fails(started, "Deployment db failed", "InvalidImageName")
	equal(t, p.contents(), "TemplateInstance")
	p.bind().is(http.StatusBadRequest, "failed")

	started = p.provision(params{"SERVICE_NAME": "second"})
	p.rollOut("second")
	p.succeeds(started)
	p.deprovisions()
}

func TestAQuotaThatFillsUpHalfwayLeavesNothing(t *testing.T) {
	p := newPlatform(t, "settings")
	quota := &corev1.ResourceQuota{ObjectMeta: p.named("one"), Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"configmaps": resource.MustParse("1")}}}
	must(t, env.Client.Create(t.Context(), quota))
	testenv.Eventually(t, func(context.Context) error {
		if len(get[corev1.ResourceQuota](p, "one").Status.Used) == 0 {
			return errors.New("the quota is not in force")
		}
		return nil
	})
	p.fails(p.provision(nil), "exceeded quota")
	equal(t, p.contents(), "TemplateInstance")
	p.deprovisions()
}

func TestANameClashNamesTheParameterAndLeavesTheFirstInstanceAlone(t *testing.T) {
	first := newPlatform(t, "database")
	first.provision(nil).is(http.StatusAccepted)
	before, version := first.contents(), get[corev1.Service](first, "db").ResourceVersion

	second := first.another("database")
	second.provision(nil).is(http.StatusBadRequest, " db already exists", "SERVICE_NAME")
	second.deprovision().is(http.StatusGone)
	equal(t, first.contents(), before)
	equal(t, get[corev1.Service](first, "db").ResourceVersion, version)
}

func TestAnUpdateChangesObjectsAndKeepsGeneratedValues(t *testing.T) {
	p := newPlatform(t, "settings")
	p.succeeds(p.provision(params{"SIZE": "2"}))
	password := p.bind().Credentials["password"]
	configMap := get[corev1.ConfigMap](p, "mine")
	configMap.Data["added"] = "by hand"
	must(t, env.Client.Update(t.Context(), configMap))

	p.succeeds(p.update(params{"COLOR": "blue", "SUFFIX": "other"}))
	data := get[corev1.ConfigMap](p, "mine").Data
	equal(t, data["color"]+" "+data["size"]+" "+data["added"], "blue 1 by hand")
	equal(t, p.bind().Credentials["password"], password)
	equal(t, p.contents(), strings.Replace(settingsContents, "extra", "other", 1))
}

func TestAPasswordThatWasGivenOutlastsAnUpdateWithoutIt(t *testing.T) {
	p := newPlatform(t, "settings")
	p.succeeds(p.provision(params{"PASSWORD": "chosen"}))
	p.succeeds(p.update(params{"COLOR": "blue"}))
	p.succeeds(p.update(params{"COLOR": "green"}))
	equal(t, p.bind().Credentials["password"], "chosen")
}

func TestAnUpdateFromAnotherPlatformKeepsTheParametersThatItLeavesOut(t *testing.T) {
	p := newPlatform(t, "settings")
	p.succeeds(p.provision(params{"SIZE": "2"}))
	p.succeeds(p.call(http.MethodPatch, "", osb.UpdateRequest{ServiceID: p.service, Parameters: params{"COLOR": "blue"}}))
	data := get[corev1.ConfigMap](p, "mine").Data
	equal(t, data["color"]+" "+data["size"], "blue 2")
}

func TestAnUpdateCannotChangeAFixedParameter(t *testing.T) {
	p := newPlatform(t, "privileged").as("owner")
	env.Grant(t, p.namespace, p.user, "admin")
	p.succeeds(p.provision(params{"FLAVOR": "mint"}))
	p.update(params{"FLAVOR": "lime"}).is(http.StatusBadRequest, "FLAVOR cannot be changed")
	p.update(params{"COLOR": "blue"}).is(http.StatusBadRequest, "FLAVOR cannot be changed")
	p.succeeds(p.update(params{"COLOR": "blue", "FLAVOR": "mint"}))
}

func TestAnUpdateRestoresADeletedObject(t *testing.T) {
	p := newPlatform(t, "settings")
	p.succeeds(p.provision(nil))
	password := p.bind().Credentials["password"]
	must(t, env.Client.Delete(t.Context(), get[corev1.Secret](p, "mine-secret")))
	p.succeeds(p.update(nil))
	equal(t, p.bind().Credentials["password"], password)
}

func TestAnUpdateRestartsPodsThatReadWhatChangedAndNeverDeletesData(t *testing.T) {
	p := newPlatform(t, "database")
	started := p.provision(nil)
	p.rollOut("db")
	p.succeeds(started)

	p.update(params{"SERVICE_NAME": "renamed"}).is(http.StatusBadRequest, "PersistentVolumeClaim db", "data")

	started = p.update(params{"MODE": "fast"}).is(http.StatusAccepted)
	equal(t, get[appsv1.Deployment](p, "db").Generation, 2)
	p.update(params{"MODE": "fast"}).is(http.StatusAccepted)
	p.update(params{"MODE": "slow"}).is(http.StatusUnprocessableEntity)
	p.call(http.MethodGet, "", nil).is(http.StatusUnprocessableEntity)
	p.rollOut("db")
	p.succeeds(started)

	p.succeeds(p.update(params{"MODE": "fast"}))
	equal(t, get[appsv1.Deployment](p, "db").Generation, 2)
}

func TestAFailedUpdateLeavesTheInstanceToBeCorrected(t *testing.T) {
	p := newPlatform(t, "database")
	started := p.provision(nil)
	p.rollOut("db")
	p.succeeds(started)
	password := p.bind().Credentials["password"]

	started = p.update(params{"MODE": "wrong"})
	d := get[appsv1.Deployment](p, "db")
	d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Conditions: []appsv1.DeploymentCondition{
		{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionFalse, Reason: "ProgressDeadlineExceeded"},
	}}
	must(t, env.Client.Status().Update(t.Context(), d))
	p.fails(started, "progress deadline")
	equal(t, p.bind().Credentials["password"], password)

	started = p.update(params{"MODE": "right"})
	p.rollOut("db")
	p.succeeds(started)
	equal(t, string(get[corev1.Secret](p, "db").Data["mode"]), "right")
}

func TestAnInstanceOutlivesItsTemplate(t *testing.T) {
	p := newPlatform(t, "settings")
	template := get[templatev1.Template](platform{t: t, namespace: "templates"}, "settings")
	template.Name, template.ResourceVersion = p.namespace, ""
	must(t, env.Client.Create(t.Context(), template))
	p.service = offering.ServiceID(client.ObjectKeyFromObject(template))
	p.succeeds(p.provision(nil))

	must(t, env.Client.Delete(t.Context(), template))
	p.provision(nil).is(http.StatusOK)
	p.succeeds(p.update(params{"COLOR": "blue"}))
	equal(t, p.bind().Credentials["color"], "blue")
	p.deprovisions()
}

func TestAnInstanceThatNeverStartedIsDeprovisioned(t *testing.T) {
	p := newPlatform(t, "database")
	started := p.provision(nil)
	crashing := waiting("CrashLoopBackOff", "")
	crashing.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error"}
	p.startPod(crashing)
	p.poll(started).is(http.StatusOK, "CrashLoopBackOff", "status 1")

	p.as("").deprovisions()
	p.fails(started, "deleted")
}

func TestDeprovisionLastsUntilTheObjectsAreGone(t *testing.T) {
	p := newPlatform(t, "settings")
	p.succeeds(p.provision(nil))
	setFinalizers := func(finalizers ...string) {
		configMap := get[corev1.ConfigMap](p, "mine")
		configMap.Finalizers = finalizers
		must(t, env.Client.Update(t.Context(), configMap))
	}
	setFinalizers("example.com/slow")

	started := p.deprovision()
	p.poll(started).is(http.StatusOK, "waiting for ConfigMap mine to be deleted")
	equal(t, p.deprovision().is(http.StatusAccepted).Operation, started.Operation)
	p.provision(nil).is(http.StatusUnprocessableEntity)
	setFinalizers()
	p.await(started).is(http.StatusGone)
}

func TestDeprovisionSparesAnObjectThatReplacedTheInstances(t *testing.T) {
	p := newPlatform(t, "settings")
	p.succeeds(p.provision(nil))
	must(t, env.Client.Delete(t.Context(), get[corev1.ConfigMap](p, "mine")))
	must(t, env.Client.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: p.named("mine")}))

	p.bind().is(http.StatusBadRequest, "replaced")
	p.update(params{"COLOR": "blue"}).is(http.StatusBadRequest, "already exists")
	p.await(p.deprovision()).is(http.StatusGone)
	equal(t, p.contents(), "ConfigMap/mine")
}

func TestDeprovisionWorksForARequesterWhoMayNotDelete(t *testing.T) {
	p := newPlatform(t, "settings").asUserWho("create", "configmaps", "secrets")
	p.succeeds(p.provision(nil))
	p.await(p.deprovision()).is(http.StatusGone)
	p.eventuallyHolds("")
}

func TestDeprovisionWorksForAnyoneOnceTheNamespaceIsTerminating(t *testing.T) {
	p := newPlatform(t, "settings")
	p.succeeds(p.provision(nil))
	must(t, env.Client.Delete(t.Context(), get[corev1.Namespace](platform{t: t}, p.namespace)))
	p.another("silent").provision(nil).is(http.StatusForbidden)

	if started := p.as("stranger").deprovision(); started.status != http.StatusGone {
		p.await(started).is(http.StatusGone)
	}
	p.eventuallyHolds("")
}

func TestAnOperationIsGivenUpAfterAnHourUnlessAllIsWellByThen(t *testing.T) {
	late := newPlatform(t, "database")
	never := late.another("database")
	lateStart, neverStart := late.provision(nil), never.provision(params{"SERVICE_NAME": "never"})
	for _, p := range []platform{late, never} {
		instance := get[templatev1.TemplateInstance](p, p.id)
		instance.Status.Operation.StartTime.Time = time.Now().Add(-2 * time.Hour)
		must(t, env.Client.Update(t.Context(), instance))
	}
	late.rollOut("db")
	late.succeeds(lateStart)
	never.fails(neverStart, "after an hour", "Deployment never")
}
