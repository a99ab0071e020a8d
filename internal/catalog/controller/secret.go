package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller/credentials"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/kube"
)

// annotationBindingID, on a Secret, is its binding's external ID. Unlike an owner reference, it outlasts a backup.
const annotationBindingID = "tsbup.dev/binding-id"

func (b *binding) secretKey() client.ObjectKey {
	return client.ObjectKey{Namespace: b.Namespace, Name: b.Spec.SecretName}
}

// ownSecret returns the binding's Secret, or nil if there is none of that name.
// One that belongs to somebody else is a [blockedError]. Writing back one that was restored adopts it.
func (b *binding) ownSecret(ctx context.Context) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	switch err := b.c.api.Get(ctx, b.secretKey(), secret); {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read Secret %s: %w", b.Spec.SecretName, err)
	case metav1.IsControlledBy(secret, b):
	case b.restoredWith(secret):
		secret.OwnerReferences = slices.DeleteFunc(secret.OwnerReferences, func(owner metav1.OwnerReference) bool { return ptr.Deref(owner.Controller, false) })
		secret.OwnerReferences = append(secret.OwnerReferences, b.ownerReference())
	default:
		return nil, blocked(v1beta1.ReasonErrorInjectingBindResult,
			"the Secret %s exists and does not belong to this binding; delete it, or bind with another secretName", b.Spec.SecretName)
	}
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, annotationBindingID, b.Spec.ExternalID)
	return secret, nil
}

// restoredWith reports whether the binding and a Secret have come back from one backup.
// Velero drops a Secret's owner; other tools keep it, with the UID that the binding had.
func (b *binding) restoredWith(secret *corev1.Secret) bool {
	if b.Spec.ExternalID == string(b.UID) || b.Status.ExternalProperties != nil {
		return false
	}
	own := b.ownerReference()
	if owner := metav1.GetControllerOf(secret); owner != nil && (owner.APIVersion != own.APIVersion || owner.Kind != own.Kind || owner.Name != own.Name) {
		return false
	}
	if id, found := secret.Annotations[annotationBindingID]; found {
		return id == b.Spec.ExternalID
	}
	return metav1.HasAnnotation(secret.ObjectMeta, lookup.AnnotationRevision) // All that an older controller wrote.
}

func (b *binding) ownerReference() metav1.OwnerReference {
	owner := metav1.NewControllerRef(b, v1beta1.GroupVersion.WithKind("ServiceBinding"))
	owner.BlockOwnerDeletion = new(false)
	return *owner
}

func (b *binding) secretLost(ctx context.Context) bool {
	if metav1.IsControlledBy(b.c.secretMetadata(ctx, b.secretKey()), b) {
		return false
	}
	secret, _ := b.ownSecret(ctx) // Preparing to restore it meets the same error, and reports it.
	return secret == nil
}

// checkSecrets finds out whether credentials can be stored, before the broker makes any.
func (b *binding) checkSecrets(ctx context.Context) error {
	// In a large batch the cache may say that the name is free. If it lags, storing fails and
	// the binding is taken back, which is done only for an ID that was made for this object.
	if b.c.secretChecks.Allow(b.Namespace) || b.Spec.ExternalID != string(b.UID) || b.c.secretMetadata(ctx, b.secretKey()).UID != "" {
		if _, err := b.ownSecret(ctx); err != nil {
			return err
		}
	}
	_, err := b.readTransformSecrets(ctx)
	return err
}

// writeSecret stores credentials. If it fails, final says whether it always would.
func (b *binding) writeSecret(ctx context.Context, given map[string]any, revision string) (final bool, err error) {
	sources, err := b.readTransformSecrets(ctx)
	if err != nil {
		return false, err
	}
	// A broker need not repeat credentials that it gave before a crash, and that were stored then.
	if len(given) == 0 && !b.secretLost(ctx) {
		return false, b.stampSecret(ctx, revision)
	}
	data, err := credentials.Data(given, transforms(b.ServiceBinding), sources)
	if err != nil {
		return true, err
	}

	err = b.c.api.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: b.Namespace, Name: b.Spec.SecretName,
			Annotations:     map[string]string{lookup.AnnotationRevision: revision, annotationBindingID: b.Spec.ExternalID},
			OwnerReferences: []metav1.OwnerReference{b.ownerReference()},
		},
		Data: data,
	})
	if apierrors.IsAlreadyExists(err) {
		secret, readErr := b.ownSecret(ctx)
		if secret == nil {
			return false, cmp.Or(readErr, err)
		}
		secret.Data = data
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, lookup.AnnotationRevision, revision)
		err = b.c.api.Update(ctx, secret)
	}
	if err != nil {
		return apierrors.IsInvalid(err), fmt.Errorf("write Secret %s: %w", b.Spec.SecretName, err)
	}
	return false, nil
}

// deleteSecret leaves alone a Secret that only has the name of the binding's.
func (b *binding) deleteSecret(ctx context.Context) error {
	var secret corev1.Secret
	err := b.c.api.Get(ctx, b.secretKey(), &secret)
	if err == nil && metav1.IsControlledBy(&secret, b) {
		err = b.c.api.Delete(ctx, &secret, client.Preconditions{UID: &secret.UID})
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("delete Secret %s: %w", b.Spec.SecretName, err)
	}
	return nil
}

func (b *binding) readTransformSecrets(ctx context.Context) (credentials.Secrets, error) {
	for _, ref := range transformSecrets(b.Spec.SecretTransforms) {
		if err := b.requesterMayRead(ctx, ref); err != nil {
			return nil, err
		}
	}
	secrets := credentials.Secrets{}
	for _, ref := range transformSecrets(transforms(b.ServiceBinding)) {
		data, err := b.c.secretData(ctx, client.ObjectKey(ref), v1beta1.ReasonErrorInjectingBindResult)
		if err != nil {
			return nil, err
		}
		secrets[ref] = data
	}
	return secrets, nil
}

// requesterMayRead repeats the API server's review for a Secret of another namespace.
// Any editor can have that Secret copied again, long after the binding was admitted.
func (b *binding) requesterMayRead(ctx context.Context, secret v1beta1.ObjectReference) error {
	if secret.Namespace == b.Namespace {
		return nil
	}
	user := ptr.Deref(b.Spec.UserInfo, v1beta1.UserInfo{})
	allowed, err := kube.Allowed(ctx, b.c.api, kube.User(user), authorizationv1.ResourceAttributes{
		Verb: "get", Resource: "secrets", Namespace: secret.Namespace, Name: secret.Name,
	})
	if err != nil || allowed {
		return err
	}
	return blocked(v1beta1.ReasonErrorInjectingBindResult,
		"%s, who made the binding, may no longer get the Secret %s; delete the binding and bind again as someone who may", user.Username, client.ObjectKey(secret))
}

// transforms returns those of the class, the plan and the binding, in that order.
func transforms(b *v1beta1.ServiceBinding) []v1beta1.SecretTransform {
	return slices.Concat(b.Status.DefaultSecretTransforms, b.Spec.SecretTransforms)
}

func transformSecrets(transforms []v1beta1.SecretTransform) []v1beta1.ObjectReference {
	var refs []v1beta1.ObjectReference
	for _, transform := range transforms {
		if transform.AddKeysFrom != nil {
			refs = append(refs, *transform.AddKeysFrom.SecretRef)
		}
	}
	return refs
}
