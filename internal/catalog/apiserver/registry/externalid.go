package registry

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// claimExternalID refuses an ID that another instance, or binding, has in any
// namespace. A broker knows only the ID, so the second object could read or
// delete what belongs to the first. The ID stays locked until the object is stored.
func claimExternalID(store *genericregistry.Store, kind string) genericregistry.BeginCreateFunc {
	locks := keymutex.NewHashed(64)
	return func(ctx context.Context, created runtime.Object, _ *metav1.CreateOptions) (genericregistry.FinishFunc, error) {
		spec := requestOf(created)
		if spec == nil || spec.ExternalID == "" { // One that the server generates is new.
			return func(context.Context, bool) {}, nil
		}
		obj, id := created.(client.Object), spec.ExternalID
		locks.LockKey(id)
		unlock := func(context.Context, bool) { _ = locks.UnlockKey(id) } // It never fails.

		holders, err := store.List(request.WithNamespace(ctx, metav1.NamespaceAll),
			&internalversion.ListOptions{FieldSelector: fields.OneTermEqualSelector(v1beta1.FieldExternalID, id)})
		if err == nil {
			err = meta.EachListItem(holders, func(holder runtime.Object) error {
				if client.ObjectKeyFromObject(holder.(client.Object)) == client.ObjectKeyFromObject(obj) {
					return nil // The storage will say that it already exists.
				}
				return apierrors.NewForbidden(store.DefaultQualifiedResource, obj.GetName(), fmt.Errorf("spec.externalID: another %s has the ID %q", kind, id))
			})
		}
		if err != nil {
			unlock(ctx, false)
			return nil, err
		}
		return unlock, nil
	}
}
