package instance

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/imagestream"
)

// Order asks for a new instance.
type Order struct {
	Ref
	// Name is the platform's name for the instance, if it has one.
	Name       string
	User       templatev1.Requester
	Parameters map[string]string
	// Unapproved parameters may be the work of any editor of the namespace.
	Unapproved bool
	// Class is the ID of the template's class.
	Class string
	// Template is nil if no template has that ID, which a repeated order survives.
	Template *templatev1.Template
	Streams  imagestream.Set
}

// annotationClass has the ID of the class that a TemplateInstance was provisioned from.
const annotationClass = "tsbup.dev/class-id"

// Result is how far an order has come when [Manager.Provision] returns.
type Result int

// The values of [Result].
const (
	// Pending means that a poll will tell.
	Pending Result = iota
	// Created means that the instance had nothing to wait for, and is ready.
	Created
	// Existed means that the same order had been fulfilled already.
	Existed
)

// Provision starts to make an instance.
func (m *Manager) Provision(ctx context.Context, order Order) (result Result, err error) {
	fresh := metav1.ObjectMeta{Namespace: order.Namespace, Name: order.objectName()}
	// Nearly every ID is new, and the API server makes no instance twice. So the index, which may lag, is doubted only after a failure.
	if _, err := m.findIndexed(ctx, order.Ref); Is(err, Absent) {
		if result, err = m.start(ctx, order, fresh); err == nil {
			return result, nil
		}
		if _, findErr := m.find(ctx, order.Ref); Is(findErr, Absent) && !lostRace(err) {
			return result, err
		}
	}
	err = retryRaces(func() error {
		existing, err := m.find(ctx, order.Ref)
		if Is(err, Absent) {
			existing, err = m.findIndexed(ctx, order.Ref)
		}
		switch {
		case Is(err, Absent):
			result, err = m.start(ctx, order, fresh)
		case err != nil:
		case existing.Namespace != order.Namespace:
			err = refuse(Taken, "an instance in another namespace has the ID %s", order.ID)
		case existing.DeletionTimestamp != nil:
			err = refuse(Busy, "the instance is being deleted")
		case reusable(existing):
			result, err = m.start(ctx, order, existing.ObjectMeta)
		default:
			result, err = m.repeat(ctx, order, existing)
		}
		return err
	})
	return result, err
}

// reusable reports whether an earlier provision has left nothing but the TemplateInstance.
func reusable(instance *templatev1.TemplateInstance) bool {
	op := instance.Status.Operation
	return op.Type == templatev1.OperationProvision && len(instance.Status.Objects) == 0 &&
		(op.Phase == templatev1.PhasePending || op.Phase == templatev1.PhaseFailed)
}

// start provisions into a new or a reusable TemplateInstance.
func (m *Manager) start(ctx context.Context, order Order, object metav1.ObjectMeta) (Result, error) {
	if order.Template == nil {
		return Pending, refuse(Invalid, "no template has the service ID %s", order.Class)
	}
	metav1.SetMetaDataAnnotation(&object, annotationClass, order.Class)
	instance := &templatev1.TemplateInstance{
		ObjectMeta: object,
		Spec:       templatev1.TemplateInstanceSpec{InstanceID: order.ID, InstanceName: order.Name, Template: snapshot(order.Template)},
	}
	begin(instance, templatev1.OperationProvision, templatev1.PhasePending, order.User)
	pending := instance.DeepCopy()

	options := template.Options{Parameters: order.Parameters, InstanceName: order.Name, Namespace: order.Namespace, Streams: order.Streams}
	r, err := m.render(instance, options)
	if err != nil {
		return Pending, err
	}
	packed, err := r.encode()
	if err != nil {
		return Pending, err
	}
	if err := m.dryRun(ctx, instance, r, options, order.Unapproved); err != nil {
		if rival, findErr := m.find(ctx, order.Ref); findErr == nil && rival.ResourceVersion != instance.ResourceVersion {
			// What is in the way may be the work of the same order, sent twice.
			return Pending, refuse(Busy, "another request is provisioning the instance")
		}
		return Pending, err
	}

	instance.Status.Operation.Phase = templatev1.PhaseApplying
	if err := m.commit(ctx, pending, instance, packed); err != nil {
		if isRefusal(err) && instance.UID != "" {
			// A platform does not clean up after a refusal.
			_ = m.own.Delete(ctx, instance, client.Preconditions{ResourceVersion: &instance.ResourceVersion})
		}
		return Pending, err
	}
	if m.startOperation(ctx, instance, r) {
		m.latest.Add(order.Ref, instance)
		return Created, nil
	}
	return Pending, nil
}

// repeat answers an order for an instance that exists.
func (m *Manager) repeat(ctx context.Context, order Order, instance *templatev1.TemplateInstance) (Result, error) {
	op := instance.Status.Operation
	switch {
	case op.Type != templatev1.OperationProvision && running(instance), op.Phase == templatev1.PhaseRemoving:
		return Pending, busy(instance)
	case op.Type == templatev1.OperationProvision && op.Phase == templatev1.PhaseFailed:
		return Pending, refuse(Taken, "a failed instance has the ID %s: deprovision it first", order.ID)
	}
	r, err := m.loadRecord(ctx, instance)
	if err != nil {
		return Pending, err
	}
	if instance.Annotations[annotationClass] != order.Class || !maps.Equal(r.Parameters, order.Parameters) {
		return Pending, refuse(Taken, "an instance of another class or with other parameters has the ID %s", order.ID)
	}
	if running(instance) {
		return Pending, nil
	}
	return Existed, nil
}

// snapshot returns t without the cluster's bookkeeping, which may double its size.
func snapshot(t *templatev1.Template) templatev1.Template {
	s := *t
	s.ObjectMeta = metav1.ObjectMeta{Namespace: t.Namespace, Name: t.Name, Labels: t.Labels, Annotations: maps.Clone(t.Annotations)}
	delete(s.Annotations, corev1.LastAppliedConfigAnnotation)
	return s
}

// Description is what a platform may fetch of an instance.
type Description struct {
	Class string
	// Parameters are those that were given, and none that was generated.
	Parameters map[string]string
}

// Describe returns a provisioned instance.
func (m *Manager) Describe(ctx context.Context, ref Ref) (Description, error) {
	instance, err := m.find(ctx, ref)
	if err != nil {
		return Description{}, err
	}
	if op := instance.Status.Operation; op.Type == templatev1.OperationProvision && op.Phase != templatev1.PhaseSucceeded {
		return Description{}, refuse(Absent, "instance %s is not provisioned", ref.ID)
	}
	if running(instance) {
		return Description{}, busy(instance)
	}
	description := Description{Class: instance.Annotations[annotationClass]}
	r, err := m.loadRecord(ctx, instance)
	if err == nil {
		description.Parameters = r.Parameters
	} else if !isRefusal(err) {
		return Description{}, err
	}
	return description, nil
}
