package instance

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
)

// operationTimeout ends a provision or an update, whatever it waits for.
const operationTimeout = time.Hour

// run takes one instance's operation as far as it can go at once.
type run struct {
	*Manager
	instance *templatev1.TemplateInstance
	user     client.WithWatch
	// record is loaded when a step needs it.
	record *record
	// blocker is the object that the operation waits for, if any.
	blocker *unstructured.Unstructured
}

// startOperation does the first steps of an operation that has been committed, and reports
// whether they were all. If they fail, the first poll does them again and tells.
func (m *Manager) startOperation(ctx context.Context, instance *templatev1.TemplateInstance, r *record) (succeeded bool) {
	if _, err := m.advance(ctx, instance, r); err != nil {
		klog.FromContext(ctx).V(1).Info("Leaving the operation to the next poll", "instance", klog.KObj(instance), "err", err)
		return false
	}
	return instance.Status.Operation.Phase == templatev1.PhaseSucceeded
}

// advance runs steps until one has to wait, and writes down how far it came.
// It refuses with [Absent] once a deprovision is over.
func (m *Manager) advance(ctx context.Context, instance *templatev1.TemplateInstance, r *record) (*run, error) {
	user, err := m.as(instance.Spec.Requester)
	if err != nil {
		return nil, err
	}
	run := &run{Manager: m, instance: instance, user: user, record: r}
	saved := instance.DeepCopy()
	save := func() error {
		if equality.Semantic.DeepEqual(saved.Status, instance.Status) {
			return nil
		}
		err := m.own.Update(ctx, instance)
		saved = instance.DeepCopy()
		return err
	}

	for running(instance) {
		phase := instance.Status.Operation.Phase
		err := run.step(ctx)
		switch {
		case Is(err, Absent):
			return nil, err
		case isRefusal(err):
			// Nothing is removed before this write has shown that the failure is the latest word.
			run.fail(err.Error())
			if err := save(); err != nil {
				return nil, err
			}
		case err != nil:
			setWaiting(instance, "will try again: "+err.Error())
		}
		if instance.Status.Operation.Phase == phase {
			break
		}
	}
	return run, save()
}

func (r *run) step(ctx context.Context) (err error) {
	op := r.instance.Status.Operation
	if op.Phase == templatev1.PhasePending {
		return r.checkTime()
	}
	r.deleteSpares(ctx)
	if op.Phase == templatev1.PhaseRemoving {
		return r.remove(ctx)
	}
	if r.record == nil {
		if r.record, err = r.loadRecord(ctx, r.instance); err != nil {
			return err
		}
	}
	if op.Phase == templatev1.PhaseApplying {
		err = r.apply(ctx)
	} else {
		err = r.wait(ctx)
	}
	if c, ok := errors.AsType[nameConflict](err); ok {
		err = refuse(Invalid, "%v", c)
	}
	if old, ok := errors.AsType[stillTerminating](err); ok {
		setWaiting(r.instance, old.Error())
		r.blocker, err = old.live, nil
	}
	// The time is checked last: the cluster may have been stopped, and all be well now.
	if r.instance.Status.Operation.Phase == op.Phase && !isRefusal(err) {
		err = cmp.Or(r.checkTime(), err)
	}
	return r.record.redactError(err)
}

func (r *run) checkTime() error {
	if time.Since(r.instance.Status.Operation.StartTime.Time) > operationTimeout {
		return refuse(Invalid, "gave up after an hour: %s", message(r.instance, templatev1.ConditionReady))
	}
	return nil
}

// fail ends an update as it stands, and has a provision remove what it made.
func (r *run) fail(why string) {
	if r.instance.Status.Operation.Type == templatev1.OperationUpdate {
		setFailed(r.instance, why)
		return
	}
	r.instance.Status.Operation.Phase = templatev1.PhaseRemoving
	setCondition(r.instance, templatev1.ConditionInstantiateFailure, metav1.ConditionTrue, reasonFailed, why)
}

func (r *run) apply(ctx context.Context) error {
	if err := r.writer().prune(ctx); err != nil {
		return err
	}
	for _, obj := range r.record.Objects {
		if !template.AfterReady(obj) {
			if err := r.put(ctx, obj); err != nil {
				return err
			}
		}
	}
	r.instance.Status.Objects = slices.DeleteFunc(r.instance.Status.Objects, func(e templatev1.InstanceObject) bool {
		return lookUp(r.record.Objects, idOfRef(e.Ref)) == nil
	})
	r.instance.Status.Operation.Phase = templatev1.PhaseWaiting
	return nil
}

func (r *run) writer() writer { return writer{r.user, r.instance, r.record} }

func (r *run) put(ctx context.Context, obj *unstructured.Unstructured) error {
	uid, err := r.writer().put(ctx, obj)
	if err == nil {
		entry(r.instance, idOf(obj)).Ref.UID = uid
	}
	return err
}
