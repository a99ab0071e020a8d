package kube

import "k8s.io/apimachinery/pkg/api/meta"

// KeepIdentity is a transform for caches that only tell which objects exist
// and when they change. It drops the metadata that can be as large as the
// object itself, and can hold a copy of it.
func KeepIdentity(obj any) (any, error) {
	if accessor, err := meta.Accessor(obj); err == nil {
		accessor.SetAnnotations(nil)
		accessor.SetManagedFields(nil)
	}
	return obj, nil
}
