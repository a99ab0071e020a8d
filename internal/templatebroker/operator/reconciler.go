package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
)

// name is that of the TemplateBroker and of most of what is made for it.
const name = v1alpha1.TemplateBrokerName

func singletonRequest() reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Name: name}}
}

type reconciler struct {
	Options
	// live reads past any cache, so that Ready is never concluded from a stale object.
	live client.Client
	// cached has the metadata of all Templates, and of the ConfigMaps with image streams.
	cached   client.Reader
	starters []*templatev1.Template
}

// component is one of a TemplateBroker's parts.
type component struct {
	name      v1alpha1.Component
	condition string
	ensure    func(context.Context, *v1alpha1.TemplateBroker) (state, error)
	remove    func(context.Context, *v1alpha1.TemplateBroker) error
}

// components are in the order of their deployment: a relist must come after
// whatever changes the broker's answer to it.
func (r *reconciler) components() []component {
	return []component{
		{v1alpha1.ComponentServer, v1alpha1.ConditionServing, r.ensureServer, r.removeServer},
		{v1alpha1.ComponentStarterTemplates, v1alpha1.ConditionStartersInstalled, r.ensureStarters, r.removeStarters},
		{v1alpha1.ComponentRegistration, v1alpha1.ConditionRegistered, r.ensureRegistration, r.removeRegistration},
	}
}

// Reconcile brings every component to its wanted state. One that fails does not hold up the others.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	broker := &v1alpha1.TemplateBroker{}
	err := r.live.Get(ctx, request.NamespacedName, broker)
	if client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	gone := apierrors.IsNotFound(err) || broker.DeletionTimestamp != nil
	before := broker.Status.DeepCopy()

	var errs []error
	ready := state{true, "Ready", "every wanted component is ready"}
	for _, c := range r.components() {
		var s state
		wanted := !gone && slices.Contains(broker.Spec.Components, c.name)
		if wanted {
			s, err = c.ensure(ctx, broker)
		} else {
			s, err = state{ok: true}, c.remove(ctx, broker)
		}
		if apierrors.IsConflict(err) {
			// That is no news for the status, and the other writer's event is on its way.
			return reconcile.Result{}, nil
		}
		if err != nil {
			s = state{false, "Error", fmt.Sprintf("%s: %v", c.name, err)}
			errs = append(errs, fmt.Errorf("%s: %w", c.name, err))
		}
		if wanted {
			s.record(broker, c.condition)
		} else {
			meta.RemoveStatusCondition(&broker.Status.Conditions, c.condition)
		}
		if ready.ok && !s.ok {
			ready = s
		}
	}
	ready.record(broker, v1alpha1.ConditionReady)
	broker.Status.ObservedGeneration = broker.Generation

	if !gone && !equality.Semantic.DeepEqual(before, &broker.Status) {
		errs = append(errs, r.live.Status().Update(ctx, broker))
	}
	return reconcile.Result{}, errors.Join(errs...)
}

// state is what a condition will say.
type state struct {
	ok              bool
	reason, message string
}

func (s state) record(broker *v1alpha1.TemplateBroker, conditionType string) {
	status := metav1.ConditionFalse
	if s.ok {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&broker.Status.Conditions, metav1.Condition{
		Type:               conditionType,
		Status:             status,
		Reason:             s.reason,
		Message:            s.message,
		ObservedGeneration: broker.Generation,
	})
}

// DeployServer does the operator's first piece of work. It is for whoever installs
// the operator, so that the broker's pod can start beside the operator's and not after it.
func (o *Options) DeployServer(ctx context.Context, c client.Client, broker *v1alpha1.TemplateBroker) error {
	_, err := (&reconciler{Options: *o, live: c}).ensureServer(ctx, broker)
	return err
}

// RemoveStarters deletes the starter templates that no user has changed. It is for whoever
// uninstalls the operator, which may be gone before it has seen its TemplateBroker go.
func RemoveStarters(ctx context.Context, c client.Client) error {
	return (&reconciler{live: c}).removeStarters(ctx, &v1alpha1.TemplateBroker{})
}
