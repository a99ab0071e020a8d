package instance

import (
	"context"
	"maps"
	"slices"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/imagestream"
)

// Change asks for other parameters, and for the template as it is now.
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
	// Template is nil if the class's template is gone. The instance then keeps its own copy.
	Template *templatev1.Template
	Streams  imagestream.Set
}

// Update starts to change an instance, and returns its namespace.
func (m *Manager) Update(ctx context.Context, change Change) (namespace string, err error) {
	err = m.change(ctx, change.Ref, func(instance *templatev1.TemplateInstance) error {
		namespace = instance.Namespace
		if change.Template == nil {
			change.Template = &instance.DeepCopy().Spec.Template
		}
		repeated := running(instance) && instance.Status.Operation.Type == templatev1.OperationUpdate
		if err := usable(instance, change.Class); err != nil && (!repeated || !Is(err, Busy)) {
			return err
		}
		current, err := m.loadRecord(ctx, instance)
		lost := isRefusal(err) && change.Complete && !repeated
		if lost {
			current, err = m.recoverRecord(ctx, instance, change)
		}
		switch {
		case err != nil:
			return err
		case !repeated:
			return m.startUpdate(ctx, instance, change, current, lost)
		case maps.Equal(change.options(instance, current).Parameters, current.Parameters):
			return nil
		}
		return busy(instance)
	})
	return namespace, err
}

// startUpdate takes an idle instance from its current record, which may be a recovered one, to the next.
func (m *Manager) startUpdate(ctx context.Context, instance *templatev1.TemplateInstance, change Change, current *record, recovered bool) error {
	idle := instance.DeepCopy()
	from, to := &idle.Spec.Template, change.Template
	options := change.options(instance, current)
	if err := template.CheckUpdate(from, to, Change{Template: from}.options(instance, current), options); err != nil {
		return refuse(Invalid, "%v", err)
	}
	edited := template.Digest(from) != template.Digest(to)

	instance.Spec.Template = snapshot(to)
	r, err := m.render(instance, options)
	if err != nil {
		return err
	}
	r.Previous, r.Repair = current.Objects, recovered || instance.Status.Operation.Phase == templatev1.PhaseFailed
	begin(instance, templatev1.OperationUpdate, templatev1.PhaseApplying, change.User)
	restartReaders(r, instance.ResourceVersion, edited)
	if err := m.planReplacements(ctx, instance, r, current, edited); err != nil {
		return r.redactError(err)
	}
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
}

// options works out the values after the change. No value is generated twice,
// and none is generated in place of one that was given: the data still has it.
func (c Change) options(instance *templatev1.TemplateInstance, current *record) template.Options {
	from := &instance.Spec.Template
	parameters, kept := map[string]string{}, map[string]string{}
	if !c.Complete {
		maps.Copy(parameters, current.Parameters)
	}
	maps.Copy(parameters, c.Parameters)
	maps.DeleteFunc(parameters, func(name, _ string) bool { return declares(from, name) && !declares(c.Template, name) })

	if template.IsStarter(from) && template.IsStarter(c.Template) {
		// Nobody asked for the new default, and a newer image may not read the data.
		for _, p := range from.Parameters {
			unchanged := slices.ContainsFunc(c.Template.Parameters, func(q templatev1.Parameter) bool { return q.Name == p.Name && q.Value == p.Value })
			if p.Value != "" && !unchanged {
				kept[p.Name] = p.Value
			}
		}
	}
	maps.Copy(kept, current.Generated)
	for _, name := range generatedParameters(from) {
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

func declares(t *templatev1.Template, parameter string) bool {
	return slices.ContainsFunc(t.Parameters, func(p templatev1.Parameter) bool { return p.Name == parameter })
}
