package instance

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

// annotationSpares names the Secrets with records that may exist and that the
// instance does not point to. The broker may not list Secrets, so each is
// named here from before it is made until after it is deleted.
const annotationSpares = "tsbup.dev/spare-secrets"

func spares(instance *templatev1.TemplateInstance) []string {
	return strings.Fields(instance.Annotations[annotationSpares])
}

func setSpares(instance *templatev1.TemplateInstance, names []string) {
	if len(names) == 0 {
		delete(instance.Annotations, annotationSpares)
		return
	}
	metav1.SetMetaDataAnnotation(&instance.ObjectMeta, annotationSpares, strings.Join(names, " "))
}

// commit stores an encoded record, and writes the instance so that it points
// to it. From that write on, the operation that the instance describes is under
// way. Until then the cluster has idle, which is created if it is new: it comes
// first, so that nothing ever exists without its owner.
func (m *Manager) commit(ctx context.Context, idle, instance *templatev1.TemplateInstance, packed []byte) error {
	name, spare := instance.Name+"-"+rand.String(8), spares(idle)
	setSpares(idle, append(slices.Clone(spare), name))
	if idle.UID == "" {
		if err := m.own.Create(ctx, idle); err != nil {
			return stateError(err)
		}
	} else if err := m.own.Update(ctx, idle); err != nil {
		return err
	}
	instance.ObjectMeta = idle.ObjectMeta
	// Only the broker writes the instance. This has the API server stop tracking who owns which field, which is much of a write's cost.
	instance.ManagedFields = []metav1.ManagedFieldsEntry{{}}

	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: instance.Namespace, Name: name},
		Type:       recordType,
		Immutable:  new(true),
		Data:       map[string][]byte{recordKey: packed},
	}
	setOwner(secret, instance)
	if err := m.own.Create(ctx, secret); err != nil {
		return stateError(err)
	}

	if obsolete := instance.Spec.Secret; obsolete != nil {
		spare = append(spare, obsolete.Name)
	}
	setSpares(instance, spare)
	instance.Spec.Secret = &templatev1.SecretReference{Name: name, UID: secret.UID}
	err := m.own.Update(ctx, instance)
	if lostRace(err) {
		// The winner may have swept before this Secret was there. If this fails too, it goes with its owner.
		_ = m.deleteRecord(ctx, instance.Namespace, instance.Spec.Secret)
	}
	return err
}

// deleteSpares deletes the spare Secrets. That is safe once an operation is under way:
// whoever was about to commit one of them has lost the race.
func (r *run) deleteSpares(ctx context.Context) {
	setSpares(r.instance, slices.DeleteFunc(spares(r.instance), func(name string) bool {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: r.instance.Namespace, Name: name}}
		return client.IgnoreNotFound(r.own.Delete(ctx, secret)) == nil
	}))
}

func (m *Manager) deleteRecord(ctx context.Context, namespace string, ref *templatev1.SecretReference) error {
	if ref == nil {
		return nil
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: ref.Name}}
	if err := m.own.Delete(ctx, secret, client.Preconditions{UID: &ref.UID}); err != nil && !lostRace(err) {
		return fmt.Errorf("delete Secret %s: %w", ref.Name, err)
	}
	return nil
}

// stateError is a refusal if the namespace will not take the instance's state:
// it is absent or being deleted, or a quota or policy forbids it.
func stateError(err error) error {
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || apierrors.IsRequestEntityTooLargeError(err) {
		return refuse(Invalid, "store the instance's state: %v", err)
	}
	return err
}
