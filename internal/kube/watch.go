package kube

import (
	"cmp"
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Informers would back off for up to half a minute while an API is away, and
// take a tenth of a second to report that they have synced. So these watches are plain ones.

// OnChange calls notify whenever the objects in list may have changed, until ctx ends.
// That includes the start and the end of a watch. One that is refused is tried again after retry.
func OnChange(ctx context.Context, c client.WithWatch, list client.ObjectList, retry time.Duration, notify func(), opts ...client.ListOption) {
	for ctx.Err() == nil {
		pause := retry
		if watcher, err := c.Watch(ctx, list, opts...); err == nil {
			notify()
			_, _ = watchtools.UntilWithoutRetry(ctx, watcher, func(watch.Event) (bool, error) { notify(); return false, nil })
			notify()
			pause = min(retry, time.Second)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// Changes is [OnChange] for several kinds in a namespace. The channel is ready after any number of changes.
func Changes(ctx context.Context, c client.WithWatch, namespace string, retry time.Duration, lists ...client.ObjectList) <-chan struct{} {
	changed := make(chan struct{}, 1)
	notify := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	for _, list := range lists {
		go OnChange(ctx, c, list, retry, notify, client.InNamespace(namespace))
	}
	return changed
}

// Until calls done with each version of the object of list's kind that has obj's name, or with nil
// when there is none, until it returns true. It outlasts a restart of the API server, but not a denial.
func Until(ctx context.Context, c client.WithWatch, obj client.Object, list client.ObjectList, done func(client.Object) bool) error {
	named := []client.ListOption{client.InNamespace(obj.GetNamespace()), client.MatchingFields{metav1.ObjectNameField: obj.GetName()}}
	listAndWatch := func() error {
		list := list.DeepCopyObject().(client.ObjectList)
		if err := c.List(ctx, list, named...); err != nil {
			return err
		}
		items, err := meta.ExtractList(list)
		if current, _ := cmp.Or(items...).(client.Object); err != nil || done(current) {
			return err
		}
		watcher, err := c.Watch(ctx, list, append(named, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}})...)
		if err != nil {
			return err
		}
		_, err = watchtools.UntilWithoutRetry(ctx, watcher, func(event watch.Event) (bool, error) {
			switch event.Type {
			case watch.Added, watch.Modified:
				return done(event.Object.(client.Object)), nil
			case watch.Deleted:
				return done(nil), nil
			}
			return false, nil
		})
		return err
	}
	return wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(context.Context) (bool, error) {
		err := listAndWatch()
		if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
			return false, err
		}
		return err == nil, nil
	})
}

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
