package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller/operation"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/catalog/parameters"
	"github.com/tsbup/tsbup/internal/osb"
)

func (c *catalog) watchBindings(mgr manager.Manager) error {
	bindings := enqueue(func(ctx context.Context, instance client.Object) []client.ObjectKey {
		return c.dependents(ctx, &v1beta1.ServiceBindingList{}, dependency(onInstance, client.ObjectKeyFromObject(instance)))
	})
	// Of an instance, a binding reads only whether it can be bound, and which update it last finished.
	view := func(obj client.Object) string {
		instance := obj.(*v1beta1.ServiceInstance)
		return fmt.Sprint(instance.UID, takesBindings(instance), lookup.Revision(instance))
	}
	viewChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return view(e.ObjectOld) != view(e.ObjectNew) }}
	b := builder.ControllerManagedBy(mgr).Watches(&v1beta1.ServiceInstance{}, bindings, builder.WithPredicates(viewChanged))
	return c.addReconciler(b, &v1beta1.ServiceBindingList{}, func(meta metav1.ObjectMeta) resource {
		return &binding{c: c, ServiceBinding: &v1beta1.ServiceBinding{ObjectMeta: meta}}
	})
}

// binding is a ServiceBinding as a [resource]. Its spec never changes, so its
// only update is to fetch the credentials again, when the Secret is lost or outdated.
type binding struct {
	c *catalog
	*v1beta1.ServiceBinding
	sources sources
}

func instanceOf(b *v1beta1.ServiceBinding) client.ObjectKey {
	return client.ObjectKey{Namespace: b.Namespace, Name: b.Spec.InstanceRef.Name}
}

func (b *binding) object() client.Object    { return b.ServiceBinding }
func (b *binding) status() any              { return &b.Status }
func (b *binding) record() operation.Record { return operation.OfBinding(b.ServiceBinding) }

func (b *binding) parameters(ctx context.Context) (parameters.Set, error) {
	return b.sources.assemble(ctx, b.c, b.Namespace, &b.Spec.RequestSpec, b.Status.DefaultBindParameters)
}

func (b *binding) drifted(ctx context.Context) bool {
	if b.Status.ExternalProperties == nil {
		return parametersChanged(ctx, b, &b.Spec.RequestSpec, b.Status.InProgressProperties)
	}
	return !b.record().Failed() && (b.secretLost(ctx) || b.secretOutdated(ctx))
}

func (b *binding) locate(ctx context.Context, action operation.Action) (brokerTarget, error) {
	var instance v1beta1.ServiceInstance
	switch err := b.c.cache.Get(ctx, instanceOf(b.ServiceBinding), &instance); {
	case apierrors.IsNotFound(err) && b.DeletionTimestamp != nil:
		return brokerTarget{}, errOrphaned // An instance goes before its bindings only if it is abandoned.
	case apierrors.IsNotFound(err):
		return brokerTarget{}, blocked(v1beta1.ReasonReferencesNonexistentInstance, "there is no instance %q", b.Spec.InstanceRef.Name)
	case err != nil:
		return brokerTarget{}, err
	case b.DeletionTimestamp != nil && instance.Status.ExternalProperties == nil:
		return brokerTarget{}, errOrphaned // This one has only the name of the instance that was bound.
	}
	if action == operation.Create {
		if err := takesBindings(&instance); err != nil {
			return brokerTarget{}, err
		}
	}
	target, err := b.c.targetOf(ctx, &instance)
	target.BindingID, target.User = b.Spec.ExternalID, (*osb.Identity)(b.Spec.UserInfo)
	return target, err
}

// takesBindings does not ask for Ready: an instance whose update was refused still works.
func takesBindings(instance *v1beta1.ServiceInstance) error {
	var state string
	switch status := &instance.Status; {
	case instance.DeletionTimestamp != nil:
		state = "is being deleted"
	case status.ExternalProperties == nil && operation.OfInstance(instance).Failed():
		state = "has failed"
	case status.ExternalProperties == nil:
		state = "is not provisioned yet"
	case status.CurrentOperation != "" || status.ObservedGeneration != instance.Generation:
		state = "is being updated"
	case status.Unusable:
		state = "is unusable, its broker says"
	default:
		return nil
	}
	return blocked(v1beta1.ReasonErrorInstanceNotReady, "the instance %q %s", instance.Name, state)
}

func (b *binding) prepare(ctx context.Context, action operation.Action, target brokerTarget) (request, error) {
	switch action {
	case operation.Create:
		return b.bind(ctx, target)
	case operation.Update:
		return b.fetch(ctx, target)
	}
	return target.deletion, b.deleteSecret(ctx)
}

func (b *binding) bind(ctx context.Context, target brokerTarget) (request, error) {
	class, plan := target.class.ClassSpec(), target.plan.PlanSpec()
	if !ptr.Deref(plan.Bindable, class.Bindable) {
		return nil, blocked(v1beta1.ReasonErrorNonbindableServiceClass, "the plan %q of class %q cannot be bound", plan.ExternalName, class.ExternalName)
	}
	// A request that the broker may have seen is repeated as it was.
	if !b.record().Held() {
		b.Status.DefaultBindParameters = parameters.Defaults(class.DefaultBindParameters, plan.DefaultBindParameters)
		b.Status.DefaultSecretTransforms = slices.Concat(class.DefaultSecretTransforms, plan.DefaultSecretTransforms)
	}
	set, err := b.parameters(ctx)
	if err != nil {
		return nil, err
	}
	if err := set.Check(plan.ServiceBindingCreateParameterSchema); err != nil {
		return nil, badParameters(err)
	}
	if err := b.checkSecrets(ctx); err != nil {
		return nil, err
	}
	where, namespaceID, err := b.c.brokerContext(ctx, b.Namespace, b.Spec.InstanceRef.Name)
	if err != nil {
		return nil, err
	}

	b.Status.InProgressProperties = new(properties(set, &b.Spec.RequestSpec))
	body := osb.BindRequest{
		ServiceID:    target.ServiceID,
		PlanID:       target.PlanID,
		Context:      where,
		AppGUID:      namespaceID,
		BindResource: osb.BindResource{AppGUID: namespaceID},
		Parameters:   set.Values,
	}
	return func(ctx context.Context, broker *osb.Client) (osb.Result, error) {
		return broker.Bind(ctx, target.Target, body)
	}, nil
}

func (b *binding) fetch(ctx context.Context, target brokerTarget) (request, error) {
	if !target.retrievable() {
		return nil, blocked(v1beta1.ReasonErrorInjectingBindResult,
			"the Secret %s is gone, and the broker hands out credentials only once; delete the binding and bind again", b.Spec.SecretName)
	}
	return func(ctx context.Context, broker *osb.Client) (osb.Result, error) {
		return broker.Fetch(ctx, target.Target)
	}, b.checkSecrets(ctx)
}

func (b *binding) conclude(ctx context.Context, broker *osb.Client, target brokerTarget, result *osb.Result, outcome operation.Outcome) operation.Outcome {
	action := b.record().Current()
	b.Status.AwaitingCredentials = false
	if action == operation.Update && (outcome.Final || outcome.State == osb.StateSucceeded && len(result.Credentials) == 0) && !b.secretLost(ctx) {
		return b.keepSecret(ctx, target, outcome)
	}
	if outcome.State != osb.StateSucceeded {
		return outcome
	}
	if action == operation.Delete {
		b.Status.ExternalProperties = nil
		return outcome
	}

	if result == nil { // A poll brings no credentials.
		fetched, err := broker.Fetch(ctx, target.Target)
		if failure, failed := errors.AsType[*osb.Error](err); failed && b.secretLost(ctx) {
			b.Status.AwaitingCredentials = true
			return operation.Outcome{State: osb.StateInProgress, Reason: v1beta1.ReasonFetchingBindingFailed, Message: err.Error(), RetryAfter: failure.RetryAfter}
		}
		result = &fetched
	}
	if action == operation.Update && len(result.Credentials) == 0 {
		return operation.Outcome{State: osb.StateFailed, Final: true, Message: "the Secret is gone, and the broker no longer hands out the credentials"}
	}
	if final, err := b.writeSecret(ctx, result.Credentials, target.revision); err != nil {
		// Credentials that nobody has must not stay valid.
		return operation.Outcome{State: osb.StateFailed, Reason: v1beta1.ReasonErrorInjectingBindResult, Message: err.Error(), Final: final, Orphan: true}
	}
	if action == operation.Create {
		b.Status.ExternalProperties, b.Status.InProgressProperties = b.Status.InProgressProperties, nil
	}
	return outcome
}
