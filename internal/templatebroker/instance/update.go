package instance

import (
	"context"
	"maps"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/imagestream"
)

// Change asks for other parameters.
type Change struct {
	Ref
	Class string
	User  templatev1.Requester
	// Parameters are laid over those that the instance has.
	Parameters map[string]string
	// Unapproved is as in an [Order].
	Unapproved bool
	// Complete returns a parameter that is not in Parameters to its default.
	Complete bool
	Streams  imagestream.Set
}

// Update starts to change an instance, and returns its namespace.
func (m *Manager) Update(ctx context.Context, change Change) (namespace string, err error) {
	err = m.change(ctx, change.Ref, func(instance *templatev1.TemplateInstance) error {
		namespace = instance.Namespace
		repeated := running(instance) && instance.Status.Operation.Type == templatev1.OperationUpdate
		if err := usable(instance, change.Class); err != nil && (!repeated || !Is(err, Busy)) {
			return err
		}
		current, err := m.loadRecord(ctx, instance)
		if err != nil {
			return err
		}
		options := change.options(instance, current)
		if repeated {
			if maps.Equal(options.Parameters, current.Parameters) {
				return nil
			}
			return busy(instance)
		}

		if err := template.CheckUpdate(&instance.Spec.Template, Change{}.options(instance, current), options); err != nil {
			return refuse(Invalid, "%v", err)
		}
		idle := instance.DeepCopy()
		r, err := m.render(instance, options)
		if err != nil {
			return err
		}
		r.Previous, r.Repair = current.Objects, instance.Status.Operation.Phase == templatev1.PhaseFailed
		begin(instance, templatev1.OperationUpdate, templatev1.PhaseApplying, change.User)
		restartReaders(r, instance.ResourceVersion)
		packed, err := r.encode()
		if err != nil {
			return err
		}
		if err := m.dryRun(ctx, instance, r, options, change.Unapproved); err != nil {
			return err
		}
		if err := m.commit(ctx, idle, instance, packed); err != nil {
			return err
		}
		m.startOperation(ctx, instance, r)
		return nil
	})
	return namespace, err
}

// options works out the values after the change. No value is generated twice,
// and none is generated in place of one that was given: the data still has it.
func (c Change) options(instance *templatev1.TemplateInstance, current *record) template.Options {
	parameters, kept := map[string]string{}, map[string]string{}
	if !c.Complete {
		maps.Copy(parameters, current.Parameters)
	}
	maps.Copy(parameters, c.Parameters)

	maps.Copy(kept, current.Generated)
	for _, name := range generatedParameters(&instance.Spec.Template) {
		if given := current.Parameters[name]; given != "" {
			kept[name] = given
		}
	}
	return template.Options{
		Parameters:   parameters,
		Generated:    kept,
		InstanceName: instance.Spec.InstanceName,
		Namespace:    instance.Namespace,
		Streams:      c.Streams,
	}
}
