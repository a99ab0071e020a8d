// Package admission has the catalog's rules that look beyond the object itself:
// at its class and plan, its namespace, or the rights of whoever sends it.
package admission

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/kube"
)

// Namespaces reads the cluster's namespaces.
type Namespaces interface {
	Get(ctx context.Context, name string, options metav1.GetOptions) (*corev1.Namespace, error)
}

// Plugin admits creates and updates of the catalog's kinds.
type Plugin struct {
	*admission.Handler
	catalog    client.Reader
	namespaces Namespaces
	throttle   kube.Throttle[*corev1.Namespace]
	authorizer authorizer.UnconditionalAuthorizer
}

// New returns the catalog's admission.
func New(catalog client.Reader, namespaces Namespaces, authorizer authorizer.UnconditionalAuthorizer) *Plugin {
	return &Plugin{admission.NewHandler(admission.Create, admission.Update), catalog, namespaces, kube.NewThrottle[*corev1.Namespace](), authorizer}
}

// rule returns a [refusal], another error if it could not decide, or nil.
type rule func(context.Context, admission.Attributes) error

// refusal is the reason why a request is forbidden.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// Admit runs the rules that need the object as it was sent.
func (p *Plugin) Admit(ctx context.Context, a admission.Attributes, _ admission.ObjectInterfaces) error {
	return apply(ctx, a, p.namespaceIsActive, p.resolveClassAndPlan)
}

// Validate runs the rules that need the object as it will be stored.
func (p *Plugin) Validate(ctx context.Context, a admission.Attributes, _ admission.ObjectInterfaces) error {
	return apply(ctx, a, p.secretsAreWithinReach, p.planIsOnOffer, p.planMayChange, p.instanceIsStaying)
}

func apply(ctx context.Context, a admission.Attributes, rules ...rule) error {
	if a.GetSubresource() != "" { // A status update changes nothing that these rules look at.
		return nil
	}
	for _, rule := range rules {
		if err := rule(ctx, a); errors.As(err, &refusal{}) {
			return admission.NewForbidden(a, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// namespaceIsActive is Kubernetes' NamespaceLifecycle, but asks the cluster and not a cache.
// Only a large batch can miss a deletion that just began. The namespace controller waits five seconds for such late objects.
func (p *Plugin) namespaceIsActive(ctx context.Context, a admission.Attributes) error {
	if a.GetOperation() != admission.Create || a.GetNamespace() == "" {
		return nil
	}
	namespace, err := p.throttle.Get(a.GetNamespace(), func() (*corev1.Namespace, error) {
		return p.namespaces.Get(ctx, a.GetNamespace(), metav1.GetOptions{})
	})
	switch {
	case apierrors.IsNotFound(err):
		return err
	case err != nil:
		return apierrors.NewInternalError(fmt.Errorf("read namespace %s: %w", a.GetNamespace(), err))
	case namespace.Status.Phase != corev1.NamespaceTerminating:
		return nil
	}
	why := fmt.Errorf("unable to create new content in namespace %s because it is being terminated", namespace.Name)
	forbidden := apierrors.NewForbidden(a.GetResource().GroupResource(), a.GetName(), why)
	forbidden.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: corev1.NamespaceTerminatingCause, Message: why.Error(), Field: "metadata.namespace"}}
	return forbidden
}

// instanceIsStaying refuses a binding that would hold up an instance's deletion.
// An instance that does not exist may be the next thing in the same manifest.
func (p *Plugin) instanceIsStaying(ctx context.Context, a admission.Attributes) error {
	binding, ok := a.GetObject().(*v1beta1.ServiceBinding)
	if !ok || a.GetOperation() != admission.Create {
		return nil
	}
	var instance v1beta1.ServiceInstance
	if err := p.catalog.Get(ctx, client.ObjectKey{Namespace: a.GetNamespace(), Name: binding.Spec.InstanceRef.Name}, &instance); err != nil {
		return client.IgnoreNotFound(err)
	}
	if instance.DeletionTimestamp != nil {
		return refuse("spec.instanceRef: the instance %q is being deleted", instance.Name)
	}
	return nil
}
