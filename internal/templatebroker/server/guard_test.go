//go:build integration

package server

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

func TestOnlyACallerWithTheClientRoleGetsIn(t *testing.T) {
	p := newPlatform(t, "settings")
	must(t, env.Client.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: p.named("ordinary")}))
	ordinary, err := env.ServiceAccount(t.Context(), p.namespace, "ordinary")
	must(t, err)

	for authorization, status := range map[string]int{
		"":                               http.StatusUnauthorized,
		"Bearer":                         http.StatusUnauthorized,
		"Bearer rubbish":                 http.StatusUnauthorized,
		"Bearer " + ordinary.BearerToken: http.StatusForbidden,
	} {
		for _, r := range []*http.Request{
			p.request(http.MethodGet, "/catalog", nil),
			p.request(http.MethodGet, "/no-such-call", nil),
			p.request(http.MethodPut, p.path(""), p.body(nil)),
			p.request(http.MethodDelete, p.path(""), nil),
		} {
			r.Header.Set("Authorization", authorization)
			p.send(r).is(status)
		}
	}
	equal(t, p.contents(), "ServiceAccount/ordinary")

	basic := p.request(http.MethodGet, "/catalog", nil)
	basic.SetBasicAuth("anyone", platformToken)
	p.send(basic).is(http.StatusOK)
}

func TestATemplateGivesNoObjectThatTheUserMayNotCreate(t *testing.T) {
	p := newPlatform(t, "settings").asUserWho("create get delete", "configmaps")
	p.provision(nil).is(http.StatusForbidden, "create Secret mine-secret", p.user)
	equal(t, p.contents(), "")

	// The broker's own state needs no right of the user's.
	p = p.another("silent")
	p.succeeds(p.provision(nil))
	p.deprovisions()
}

func TestARoleBindingNeedsARequesterWhoMayGrantTheRole(t *testing.T) {
	p := newPlatform(t, "grant")
	p.provision(params{"ROLE": "edit"}).is(http.StatusForbidden, "RoleBinding robot", "forbidden")

	env.Grant(t, p.namespace, "owner", "admin")
	p = p.as("owner")
	p.provision(params{"ROLE": "cluster-admin"}).is(http.StatusForbidden, "not currently held")
	p.succeeds(p.provision(params{"ROLE": "edit"}))
	equal(t, get[rbacv1.RoleBinding](p, "robot").RoleRef.Name, "edit")
}

func TestARoleBindingMayNameARoleOfTheSameTemplate(t *testing.T) {
	p := newPlatform(t, "own-role")
	env.Grant(t, p.namespace, "owner", "admin")
	p.as("owner").succeeds(p.as("owner").provision(nil))
}

func TestUnapprovedParametersGetOnlyWhatAnEditorCould(t *testing.T) {
	owner := newPlatform(t, "privileged").as("owner")
	env.Grant(t, owner.namespace, owner.user, "admin")
	steered := owner
	steered.unapproved = true

	steered.provision(nil).is(http.StatusForbidden, "owner has not approved", "tsbup update mine", "create Role reader")
	equal(t, owner.contents(), "")
	owner.succeeds(owner.provision(nil))

	steered.succeeds(steered.update(params{"COLOR": "blue"}))
	equal(t, get[corev1.ConfigMap](owner, "paint").Data["color"], "blue")
	steered.update(params{"VERB": "delete"}).is(http.StatusForbidden, "Role reader")
	steered.update(params{"NAME": "other"}).is(http.StatusForbidden, "Role other")
	equal(t, get[rbacv1.Role](owner, "reader").Rules[0].Verbs[0], "get")

	// Nor does a weaker user get an editor's rights.
	env.Grant(t, owner.namespace, "viewer", "view")
	steered.as("viewer").update(params{"COLOR": "green"}).is(http.StatusForbidden, `"viewer" cannot patch`)

	owner.succeeds(owner.update(params{"VERB": "delete"}))
	equal(t, get[rbacv1.Role](owner, "reader").Rules[0].Verbs[0], "delete")
}

func TestAStatefulSetDoesNotTakeOverAClaimAndTakesItsOwnWithIt(t *testing.T) {
	p := newPlatform(t, "stateful")
	p.provision(nil).is(http.StatusAccepted)
	set := get[appsv1.StatefulSet](p, "db")
	equal(t, set.Spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted, appsv1.DeletePersistentVolumeClaimRetentionPolicyType)
	p.deprovisions()

	must(t, env.Client.Create(t.Context(), &corev1.PersistentVolumeClaim{ObjectMeta: p.named("data-db-0"), Spec: set.Spec.VolumeClaimTemplates[0].Spec}))
	p.provision(nil).is(http.StatusBadRequest, "take over PersistentVolumeClaim data-db-0")
}

func TestABindingGivesNoSecretThatTheUserMayNotRead(t *testing.T) {
	p := newPlatform(t, "settings")
	p.succeeds(p.provision(nil))
	p.bind().is(http.StatusCreated)

	env.Grant(t, p.namespace, "viewer", "view")
	viewer := p.as("viewer")
	viewer.bind().is(http.StatusForbidden, "Secret mine-secret")
	viewer.call(http.MethodGet, "/service_bindings/b", nil).is(http.StatusForbidden)
	viewer.update(params{"COLOR": "blue"}).is(http.StatusForbidden)
}

func TestKnowingAnInstancesIDGivesAStrangerNothing(t *testing.T) {
	p := newPlatform(t, "settings")
	p.succeeds(p.provision(nil))

	stranger := p.as("stranger")
	stranger.namespace = env.Namespace(t)
	env.Grant(t, stranger.namespace, stranger.user, "admin")
	stranger.deprovision().is(http.StatusForbidden)
	stranger.update(nil).is(http.StatusBadRequest, "no instance")
	stranger.bind().is(http.StatusBadRequest, "no instance")
	equal(t, p.contents(), settingsContents)
}

func TestAnEditorCannotForgeAnInstancesState(t *testing.T) {
	p := newPlatform(t, "settings")
	p.succeeds(p.provision(nil))
	editor := testenv.ClientFor(t, env.User(p.user))

	instance := get[templatev1.TemplateInstance](p, p.id)
	must(t, editor.List(t.Context(), &templatev1.TemplateInstanceList{}, client.InNamespace(p.namespace)))
	instance.Spec.Requester.Username = "admin"
	equal(t, apierrors.IsForbidden(editor.Update(t.Context(), instance)), true)
	equal(t, apierrors.IsForbidden(editor.Delete(t.Context(), instance)), true)
	equal(t, apierrors.IsForbidden(editor.Create(t.Context(), &templatev1.TemplateInstance{ObjectMeta: p.named("forged")})), true)

	secret := get[corev1.Secret](p, instance.Spec.Secret.Name)
	secret.Data["more"] = []byte("data")
	equal(t, apierrors.IsInvalid(editor.Update(t.Context(), secret)), true)
	must(t, editor.Delete(t.Context(), secret))
	secret.ResourceVersion = ""
	must(t, editor.Create(t.Context(), secret))
	p.update(nil).is(http.StatusBadRequest, "deleted or replaced")

	p.bind().is(http.StatusCreated)
	p.await(p.deprovision()).is(http.StatusGone)
}

func TestNoSecretValueReachesAnErrorAStatusOrTheLog(t *testing.T) {
	const token = "not a label: 7f3a"
	p := newPlatform(t, "anything")
	seen := p.provision(params{"TOKEN": token}).is(http.StatusBadRequest, "<redacted>").Description

	p = p.another("database")
	started := p.provision(nil)
	password := string(get[corev1.Secret](p, "db").Data["password"])
	p.startPod(waiting("CreateContainerConfigError", "cannot use "+password))
	seen += p.poll(started).is(http.StatusOK, "cannot use <redacted>").Description

	instance, err := json.Marshal(get[templatev1.TemplateInstance](p, p.id))
	must(t, err)
	klog.Flush()
	log, err := os.ReadFile(env.LogFile())
	must(t, err)
	for _, secret := range []string{token, password, platformToken} {
		equal(t, strings.Contains(seen+string(instance)+string(log), secret), false)
	}
}
