package registry

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/tsbup/tsbup/internal/catalog/apiserver/validation"
)

// statusResource is a kind's status subresource. It shows only the store's methods that read and update.
type statusResource struct {
	rest.Patcher
	rest.ResetFieldsStrategy
	rest.TableConvertor
	strategy strategy
}

func newStatusResource(main *genericregistry.Store, base strategy) *statusResource {
	store := *main
	store.UpdateStrategy, store.ResetFieldsStrategy = statusStrategy{base}, statusStrategy{base}
	return &statusResource{&store, &store, &store, base}
}

// Update never creates, even for a server-side apply.
func (r *statusResource) Update(ctx context.Context, name string, info rest.UpdatedObjectInfo,
	validateCreate rest.ValidateObjectFunc, validateUpdate rest.ValidateObjectUpdateFunc, _ bool, options *metav1.UpdateOptions,
) (runtime.Object, bool, error) {
	if r.strategy.caller(ctx).controller {
		info = untracked{info}
	}
	return r.Patcher.Update(ctx, name, info, validateCreate, validateUpdate, false, options)
}

// untracked is an update that leaves managedFields as they are. The controller shares
// a status with nobody, and a list of its fields would make each object larger and each write slower.
type untracked struct{ rest.UpdatedObjectInfo }

func (u untracked) UpdatedObject(ctx context.Context, stored runtime.Object) (runtime.Object, error) {
	old := stored.(client.Object)
	managers := old.GetManagedFields()
	old.SetManagedFields(nil) // The library tracks an object's fields only if it has managers already.
	defer old.SetManagedFields(managers)
	updated, err := u.UpdatedObjectInfo.UpdatedObject(ctx, old)
	if err != nil {
		return nil, err
	}
	updated.(client.Object).SetManagedFields(managers)
	return updated, nil
}

// Destroy leaves the storage to the main resource, which shares it.
func (*statusResource) Destroy() {}

type statusStrategy struct{ strategy }

func (s statusStrategy) PrepareForUpdate(_ context.Context, updated, stored runtime.Object) {
	obj, old := updated.(client.Object), stored.DeepCopyObject().(client.Object)
	specOf(obj).Set(specOf(old))
	metav1.ResetObjectMetaForStatus(obj, old)
	s.kind.rules.summarize(obj)
}

func (statusStrategy) ValidateUpdate(_ context.Context, obj, _ runtime.Object) field.ErrorList {
	return validation.Status(obj.(client.Object))
}

func (s statusStrategy) GetResetFields() map[fieldpath.APIVersion]*fieldpath.Set {
	return s.ignoring("spec")
}
