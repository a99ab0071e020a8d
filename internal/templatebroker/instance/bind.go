package instance

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
)

// MaxBindings is the most bindings that one instance can have.
const MaxBindings = 500

// Bind returns the instance's credentials as user may read them, notes the
// binding, and reports whether it existed.
func (m *Manager) Bind(ctx context.Context, ref Ref, class, bindingID string, user templatev1.Requester) (credentials map[string]string, existed bool, err error) {
	bind := func(instance *templatev1.TemplateInstance) (err error) {
		if err := usable(instance, class); err != nil {
			return err
		}
		if credentials, err = m.credentials(ctx, instance, user); err != nil {
			return err
		}
		if existed = bindingIndex(instance, bindingID) >= 0; existed {
			return nil
		}
		if len(instance.Status.Bindings) >= MaxBindings {
			return refuse(Invalid, "the instance has %d bindings, which is the limit", MaxBindings)
		}
		instance.Status.Bindings = append(instance.Status.Bindings, templatev1.InstanceBinding{ID: bindingID, Requester: user})
		return m.own.Update(ctx, instance)
	}
	// A first binding often follows its provision. If the instance has changed since, the write fails.
	if instance, known := m.latest.Get(ref); known {
		m.latest.Remove(ref)
		if bind(instance.(*templatev1.TemplateInstance).DeepCopy()) == nil {
			return credentials, existed, nil
		}
	}
	err = m.change(ctx, ref, bind)
	return credentials, existed, err
}

// Binding returns a binding's credentials as user may read them. With no user,
// it reads them as the one who made the binding.
func (m *Manager) Binding(ctx context.Context, ref Ref, bindingID string, user *templatev1.Requester) (map[string]string, error) {
	instance, err := m.find(ctx, ref)
	if err != nil {
		return nil, err
	}
	i := bindingIndex(instance, bindingID)
	if i < 0 {
		return nil, refuse(Absent, "there is no binding %s", bindingID)
	}
	if user == nil {
		user = &instance.Status.Bindings[i].Requester
	}
	return m.credentials(ctx, instance, *user)
}

// Unbind forgets a binding. It revokes nothing: all bindings share their credentials.
func (m *Manager) Unbind(ctx context.Context, ref Ref, bindingID string) error {
	return m.change(ctx, ref, func(instance *templatev1.TemplateInstance) error {
		i := bindingIndex(instance, bindingID)
		if i < 0 {
			return refuse(Absent, "there is no binding %s", bindingID)
		}
		instance.Status.Bindings = slices.Delete(instance.Status.Bindings, i, i+1)
		return m.own.Update(ctx, instance)
	})
}

func bindingIndex(instance *templatev1.TemplateInstance, bindingID string) int {
	return slices.IndexFunc(instance.Status.Bindings, func(b templatev1.InstanceBinding) bool { return b.ID == bindingID })
}

func (m *Manager) credentials(ctx context.Context, instance *templatev1.TemplateInstance, user templatev1.Requester) (map[string]string, error) {
	reader, err := m.as(user)
	if err != nil {
		return nil, err
	}
	var exposed []*unstructured.Unstructured
	for _, e := range instance.Status.Objects {
		if !e.Exposed || e.Ref.UID == "" {
			continue
		}
		live, err := fetch(ctx, reader, e.Ref)
		if apierrors.IsNotFound(err) {
			// The platform has to ask again, or the binding would stay failed after the repair.
			return nil, refuse(Busy, "%s is missing, until an update makes it again: `tsbup update %s -n %s`", idOfRef(e.Ref), instance.Spec.InstanceName, instance.Namespace)
		}
		if err != nil {
			return nil, userError(err, "read", idOfRef(e.Ref))
		}
		if live.GetUID() != e.Ref.UID && running(instance) {
			return nil, busy(instance) // An update may have made it again, and not said so yet.
		}
		if live.GetUID() != e.Ref.UID {
			return nil, refuse(Invalid, "%s has been replaced by an object that the instance did not make", idOfRef(e.Ref))
		}
		exposed = append(exposed, live)
	}
	credentials, err := template.Credentials(exposed)
	if err != nil {
		return nil, refuse(Invalid, "%v", err)
	}
	if len(credentials) == 0 {
		return nil, refuse(Invalid, "template %s is not bindable: it exposes no credentials", instance.Spec.Template.Name)
	}
	return credentials, nil
}
