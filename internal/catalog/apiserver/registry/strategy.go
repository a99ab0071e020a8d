package registry

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/validation"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

// strategy is what writes to all kinds have in common. The kind's rules add the rest.
type strategy struct {
	runtime.ObjectTyper
	names.NameGenerator
	kind           kind
	controllerUser string
}

var _ rest.RESTGracefulDeleteStrategy = strategy{}

// caller is who makes a request, and how.
type caller struct {
	user       *v1beta1.UserInfo
	controller bool
	// mayDropFields is true of a user's PUT: the client may not know every field that it was sent.
	mayDropFields bool
}

type manifestPatchKey struct{}

// WithManifestPatch marks a request as a patch that applies a manifest.
func WithManifestPatch(ctx context.Context) context.Context {
	return context.WithValue(ctx, manifestPatchKey{}, true)
}

func (s strategy) caller(ctx context.Context) caller {
	var c caller
	if user, ok := request.UserFrom(ctx); ok {
		c.user = &v1beta1.UserInfo{Username: user.GetName(), UID: user.GetUID(), Groups: user.GetGroups(), Extra: user.GetExtra()}
		c.controller = user.GetName() == s.controllerUser
	}
	if info, ok := request.RequestInfoFrom(ctx); ok {
		c.mayDropFields = info.Verb == "update" && !c.controller
	}
	return c
}

func (s strategy) PrepareForCreate(ctx context.Context, created runtime.Object) {
	obj, c := created.(client.Object), s.caller(ctx)
	obj.SetGeneration(1)
	if !c.controller { // The controller is spared a second write, between which clients would see no status.
		statusOf(obj).SetZero()
	}
	s.kind.rules.create(c, obj)
	s.kind.rules.summarize(obj)
	setLabels(obj, nil)
}

func (s strategy) PrepareForUpdate(ctx context.Context, updated, stored runtime.Object) {
	obj, old := updated.(client.Object), stored.DeepCopyObject().(client.Object)
	c := s.caller(ctx)
	// A manifest knows nothing of our finalizer, so does not remove it on purpose, as
	// one does to abandon the object. A PUT comes from a manifest if it has no UID.
	fromManifest := c.mayDropFields && obj.GetUID() == "" || ctx.Value(manifestPatchKey{}) != nil
	if fromManifest && controllerutil.ContainsFinalizer(old, v1beta1.Finalizer) {
		controllerutil.AddFinalizer(obj, v1beta1.Finalizer)
	}
	statusOf(obj).Set(statusOf(old))
	s.kind.rules.update(c, obj, old)
	if validation.SpecChanged(obj, old) {
		obj.SetGeneration(old.GetGeneration() + 1)
	}
	s.kind.rules.summarize(obj)
	setLabels(obj, lookup.Labels(old))
}

// summarize completes an object, or each of a list, on its way to a client.
func (s strategy) summarize(read runtime.Object) {
	if obj, ok := read.(client.Object); ok {
		s.kind.rules.summarize(obj)
		return
	}
	_ = meta.EachListItem(read, func(item runtime.Object) error { // What is neither has no status to complete.
		s.summarize(item)
		return nil
	})
}

// CheckGracefulDelete records who deletes an instance or binding, so that the
// broker is called on their behalf. No deletion is graceful, but this is the
// one hook that sees the object in the same write that marks it as deleted.
func (s strategy) CheckGracefulDelete(ctx context.Context, obj runtime.Object, _ *metav1.DeleteOptions) bool {
	if c, spec := s.caller(ctx), requestOf(obj); spec != nil && !c.controller {
		spec.UserInfo = c.user
	}
	return false
}

func (s strategy) Validate(_ context.Context, obj runtime.Object) field.ErrorList {
	return validation.Create(obj.(client.Object))
}

func (s strategy) ValidateUpdate(_ context.Context, obj, old runtime.Object) field.ErrorList {
	return validation.Update(obj.(client.Object), old.(client.Object))
}

func (s strategy) GetResetFields() map[fieldpath.APIVersion]*fieldpath.Set {
	return s.ignoring("status")
}

// ignoring tells server-side apply that an endpoint never writes a field, so that nobody comes to own it there.
func (s strategy) ignoring(field string) map[fieldpath.APIVersion]*fieldpath.Set {
	return map[fieldpath.APIVersion]*fieldpath.Set{
		fieldpath.APIVersion(s.kind.GroupVersion().String()): fieldpath.NewSet(fieldpath.MakePathOrDie(field)),
	}
}

func (s strategy) NamespaceScoped() bool                                          { return s.kind.namespaced }
func (strategy) AllowCreateOnUpdate(context.Context) bool                         { return false }
func (strategy) AllowUnconditionalUpdate(context.Context) bool                    { return false }
func (strategy) Canonicalize(runtime.Object)                                      {}
func (strategy) WarningsOnCreate(context.Context, runtime.Object) []string        { return nil }
func (strategy) WarningsOnUpdate(_ context.Context, _, _ runtime.Object) []string { return nil }

func specOf(obj runtime.Object) reflect.Value { return reflect.ValueOf(obj).Elem().FieldByName("Spec") }
func statusOf(obj runtime.Object) reflect.Value {
	return reflect.ValueOf(obj).Elem().FieldByName("Status")
}
