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

// revisionAnnotation, on a binding's Secret, is the instance's revision when the broker was last asked for the credentials.
const revisionAnnotation = v1beta1.GroupName + "/instance-revision"

// revisionOf returns a text that changes when an update ends, whether the spec or a Secret caused it.
func revisionOf(instance *v1beta1.ServiceInstance) string {
	accepted := instance.Status.ExternalProperties
	if accepted == nil {
		return ""
	}
	return fmt.Sprintf("%d/%.16s", instance.Status.ReconciledGeneration, accepted.ParameterChecksum)
}

// secretOutdated reports whether an update may have changed the credentials, and they can be fetched now.
func (b *binding) secretOutdated(ctx context.Context) bool {
	var instance v1beta1.ServiceInstance
	if b.c.cache.Get(ctx, instanceOf(b.ServiceBinding), &instance) != nil || takesBindings(&instance) != nil {
		return false
	}
	revision := revisionOf(&instance)
	if b.c.secretMetadata(ctx, b.secretKey()).Annotations[revisionAnnotation] == revision {
		return false
	}
	if class, err := lookup.Class(ctx, b.c.cache, &instance); err != nil || !class.ClassSpec().BindingRetrievable {
		return false
	}
	secret, _ := b.ownSecret(ctx) // Preparing to fetch meets the same error, and reports it.
	return secret == nil || secret.Annotations[revisionAnnotation] != revision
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
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, revisionAnnotation, revision)
	if err := b.c.api.Update(ctx, secret); err != nil {
		return fmt.Errorf("write Secret %s: %w", b.Spec.SecretName, err)
	}
	return nil
}
