//go:build integration

package controller_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

func TestTransformsShapeTheSecret(t *testing.T) {
	f := setup(t)
	f.provision(f.instance("db"))
	app := f.binding("app")
	app.Spec.SecretName = "shaped"
	app.Spec.SecretTransforms = []v1beta1.SecretTransform{
		{AddKey: &v1beta1.AddKeyTransform{Key: "address", JSONPathExpression: new("{.host}:{.port}")}},
		{RenameKey: &v1beta1.RenameKeyTransform{From: "username", To: "user"}},
		{AddKeysFrom: &v1beta1.AddKeysFromTransform{SecretRef: &v1beta1.ObjectReference{Name: "more"}}},
		{RemoveKey: &v1beta1.RemoveKeyTransform{Key: "password"}},
	}
	f.mentions(f.await(create(f, app), v1beta1.ReasonErrorInjectingBindResult).Message, "more")
	f.equal("binds", f.count(osbtest.Bind), 0)

	f.secret("more", map[string]string{"host": "proxy.example"})
	f.await(app, v1beta1.ReasonInjectedBindResult)
	f.equal("the Secret", f.secretData("shaped"), map[string]string{"address": "db.example:5432", "host": "proxy.example", "port": "5432", "user": "app"})
}

func TestSecretThatTheUserCannotReadIsNotCopied(t *testing.T) {
	f := setup(t)
	env.Grant(t, f.name, "bob", "edit")
	app := f.binding("app")
	app.Spec.SecretTransforms = []v1beta1.SecretTransform{
		{AddKeysFrom: &v1beta1.AddKeysFromTransform{SecretRef: &v1beta1.ObjectReference{Namespace: env.Namespace(t), Name: "theirs"}}},
	}
	if err := testenv.ClientFor(t, env.User("bob")).Create(t.Context(), app); !apierrors.IsForbidden(err) {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestSecretOfAnotherNamespaceIsCopiedOnlyWhileTheRequesterMayReadIt(t *testing.T) {
	f, other := setup(t), newFixture(t)
	db := f.provision(f.instance("db"))
	theirs := other.secret("theirs", map[string]string{"key": "first"})
	env.Grant(t, f.name, "bob", "edit")
	env.Grant(t, other.name, "bob", "edit")
	bob, app := testenv.ClientFor(t, env.User("bob")), f.binding("app")
	app.Spec.SecretTransforms = []v1beta1.SecretTransform{
		{AddKeysFrom: &v1beta1.AddKeysFromTransform{SecretRef: &v1beta1.ObjectReference{Namespace: other.name, Name: "theirs"}}},
	}
	f.must(bob.Create(t.Context(), app))
	f.Cleanup(func() { abandon(lifetime, app) })
	f.await(app, v1beta1.ReasonInjectedBindResult)

	f.must(env.Client.DeleteAllOf(t.Context(), &rbacv1.RoleBinding{}, client.InNamespace(other.name)))
	testenv.Eventually(t, func(ctx context.Context) error {
		if err := bob.Get(ctx, client.ObjectKeyFromObject(theirs), theirs); !apierrors.IsForbidden(err) {
			return errors.New("bob may still read the Secret")
		}
		return nil
	})
	other.change(theirs, func() { theirs.Data["key"] = []byte("second") })

	f.change(db, func() { db.Spec.UpdateRequests++ })
	f.mentions(f.await(app, v1beta1.ReasonErrorInjectingBindResult).Message, "bob", "may no longer get")
	f.equal("the copy", f.secretData("app")["key"], "first")

	env.Grant(t, other.name, "bob", "edit")
	f.delete(f.secretNamed("app"))
	restored := f.secretNamed("app")
	f.until(restored, "current", func() bool { return string(restored.Data["key"]) == "second" })
}

func TestCredentialsThatCannotBeStoredAreRevoked(t *testing.T) {
	f := setup(t)
	db := f.provision(f.instance("db"))
	f.fake.SetCredentials(object{"read only": "value"})
	f.mentions(f.awaitFailure(create(f, f.binding("app"))).Message, `"read only"`)
	f.equal("what the broker holds", f.fake.Held(), []string{db.Spec.ExternalID})
}

func TestSomebodyElsesSecretIsNeitherOverwrittenNorDeleted(t *testing.T) {
	f := setup(t, func(s *osb.Service) { s.BindingsRetrievable = false })
	f.provision(f.instance("db"))
	theirs := map[string]string{"password": "theirs"}

	f.secret("before", theirs)
	before := create(f, f.binding("before"))
	f.mentions(f.await(before, v1beta1.ReasonErrorInjectingBindResult).Message, "does not belong")
	f.equal("binds", f.count(osbtest.Bind), 0)

	after := f.bind(f.binding("after"))
	f.remove(f.secretNamed("after"))
	f.secret("after", theirs)

	f.remove(before, after)
	f.equal("the Secrets", []any{f.secretData("before"), f.secretData("after")}, []any{theirs, theirs})
}

func TestSomebodyElsesSecretIsKeptInALargeBatchToo(t *testing.T) {
	f := setup(t)
	f.provision(f.instance("db"))
	theirs := map[string]string{"password": "theirs"}
	f.secret("taken", theirs)

	var batch []client.Object
	for i := range 70 {
		batch = append(batch, create(f, f.binding(fmt.Sprint("app", i))))
	}
	taken := create(f, f.binding("taken"))
	f.mentions(f.await(taken, v1beta1.ReasonErrorInjectingBindResult).Message, "does not belong")
	for _, binding := range batch {
		f.await(binding, v1beta1.ReasonInjectedBindResult)
	}
	f.equal("binds", f.count(osbtest.Bind), len(batch))
	f.equal("the Secret", f.secretData("taken"), theirs)
}

func TestBindingFromABackupAdoptsOnlyItsOwnSecret(t *testing.T) {
	const id = "tsbup.dev/binding-id"
	for name, test := range map[string]struct {
		restore func(s *corev1.Secret, other metav1.OwnerReference)
		adopted bool
	}{
		"no owner":               {func(s *corev1.Secret, _ metav1.OwnerReference) { s.OwnerReferences = nil }, true},
		"a stale owner":          {func(*corev1.Secret, metav1.OwnerReference) {}, true},
		"of an older controller": {func(s *corev1.Secret, _ metav1.OwnerReference) { s.OwnerReferences = nil; delete(s.Annotations, id) }, true},
		"another owner": {func(s *corev1.Secret, other metav1.OwnerReference) {
			s.OwnerReferences = []metav1.OwnerReference{other}
		}, false},
		"another ID": {func(s *corev1.Secret, _ metav1.OwnerReference) { s.OwnerReferences, s.Annotations[id] = nil, "other" }, false},
		"a user's":   {func(s *corev1.Secret, _ metav1.OwnerReference) { s.OwnerReferences, s.Annotations = nil, nil }, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t, func(s *osb.Service) { s.BindingsRetrievable = false })
			f.provision(f.instance("db"))
			lost := f.bind(f.binding("app"))
			want, secret := f.secretData("app"), get(f, f.secretNamed("app"))
			other := *metav1.NewControllerRef(f.bind(f.binding("other")), v1beta1.GroupVersion.WithKind("ServiceBinding"))
			// An owner that stays keeps the garbage collector from taking the Secret.
			owners := append(slices.Clone(secret.OwnerReferences), other)
			owners[1].Controller = nil
			f.change(secret, func() { secret.OwnerReferences = slices.Clone(owners) })
			abandon(t.Context(), lost)
			f.awaitGone(lost)
			f.change(secret, func() {
				secret.OwnerReferences = slices.Clone(owners)
				test.restore(secret, other)
			})

			f.fake.Always(osbtest.Bind, osbtest.Reply{Status: 200, Body: object{}}) // It gives credentials only once.
			app := f.binding("app")
			app.Spec.ExternalID = lost.Spec.ExternalID
			if test.adopted {
				f.bind(app)
			} else {
				f.mentions(f.await(create(f, app), v1beta1.ReasonErrorInjectingBindResult).Message, "does not belong")
			}
			f.equal("adopted", metav1.IsControlledBy(get(f, f.secretNamed("app")), app), test.adopted)
			f.equal("the Secret", f.secretData("app"), want)
		})
	}
}

func TestDeletedSecretIsRestored(t *testing.T) {
	f := setup(t)
	f.provision(f.instance("db"))
	app := f.binding("app")
	app.Spec.SecretTransforms = []v1beta1.SecretTransform{{RenameKey: &v1beta1.RenameKeyTransform{From: "host", To: "server"}}}
	f.bind(app)
	want, secret := f.secretData("app"), get(f, f.secretNamed("app"))
	uid := secret.UID

	f.fake.Next(osbtest.FetchBinding, osbtest.Reply{Status: 503})
	f.delete(secret)
	f.until(secret, "restored", func() bool { return secret.UID != uid })
	f.equal("the Secret", f.secretData("app"), want)
	f.await(app, v1beta1.ReasonInjectedBindResult)
	f.equal("binds", f.count(osbtest.Bind), 1)
}

func TestDeletedSecretThatCannotBeFetchedEndsReadiness(t *testing.T) {
	f := setup(t, func(s *osb.Service) { s.BindingsRetrievable = false })
	f.provision(f.instance("db"))
	app := f.bind(f.binding("app"))
	f.delete(f.secretNamed("app"))
	ready := f.await(app, v1beta1.ReasonErrorInjectingBindResult)
	f.mentions(ready, "False", "bind again")
}
