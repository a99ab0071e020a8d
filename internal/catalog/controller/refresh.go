package controller

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller/operation"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/osb"
)

// secretOutdated reports whether an update may have changed the credentials, and they can be fetched now.
func (b *binding) secretOutdated(ctx context.Context) bool {
	var instance v1beta1.ServiceInstance
	if b.c.cache.Get(ctx, instanceOf(b.ServiceBinding), &instance) != nil || takesBindings(&instance) != nil {
		return false
	}
	revision := lookup.Revision(&instance)
	if b.c.secretMetadata(ctx, b.secretKey()).Annotations[lookup.AnnotationRevision] == revision {
		return false
	}
	if class, err := lookup.Class(ctx, b.c.cache, &instance); err != nil || !class.ClassSpec().BindingRetrievable {
		return false
	}
	secret, _ := b.ownSecret(ctx) // Preparing to fetch meets the same error, and reports it.
	return secret == nil || secret.Annotations[lookup.AnnotationRevision] != revision
}

// keepSecret concludes a fetch that will never bring credentials. Those in the Secret may well still work.
func (b *binding) keepSecret(ctx context.Context, target brokerTarget, fetch operation.Outcome) operation.Outcome {
	if err := b.stampSecret(ctx, target.revision); err != nil {
		return operation.Outcome{State: osb.StateFailed, Reason: v1beta1.ReasonErrorInjectingBindResult, Message: err.Error()}
	}
	return operation.Outcome{
		State: osb.StateSucceeded, Reason: v1beta1.ReasonFetchingBindingFailed,
		Message: "the Secret has the credentials from before the instance's update: " + cmp.Or(fetch.Message, "the broker does not hand them out again"),
	}
}

// stampSecret records that the broker has nothing newer for a revision.
func (b *binding) stampSecret(ctx context.Context, revision string) error {
	secret, err := b.ownSecret(ctx)
	if secret == nil {
		return err
	}
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, lookup.AnnotationRevision, revision)
	if err := b.c.api.Update(ctx, secret); err != nil {
		return fmt.Errorf("write Secret %s: %w", b.Spec.SecretName, err)
	}
	return nil
}
