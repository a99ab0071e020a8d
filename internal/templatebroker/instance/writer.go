package instance

import (
	"context"
	"fmt"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
)

// writer brings an instance's objects to what its record says, as the user.
// It only reads the instance.
type writer struct {
	user     client.Client
	instance *templatev1.TemplateInstance
	record   *record
}

// put makes or changes one object and returns its UID.
func (w writer) put(ctx context.Context, wanted *unstructured.Unstructured) (types.UID, error) {
	object := idOf(wanted)
	if !made(w.instance, object) {
		return w.create(ctx, wanted)
	}
	uid := entry(w.instance, object).Ref.UID
	if template.CreateOnly(wanted) {
		return uid, nil
	}
	previous := lookUp(w.record.Previous, object)
	unchanged := !w.record.Repair && reflect.DeepEqual(previous, wanted)

	live, err := fetch(ctx, w.user, refTo(wanted))
	switch {
	case apierrors.IsNotFound(err):
		return w.create(ctx, wanted)
	case unchanged && apierrors.IsForbidden(err):
		return uid, nil
	case err != nil:
		return "", userError(err, "read", object)
	case !owns(w.instance, live):
		return "", nameConflict{object}
	case unchanged:
		return live.GetUID(), nil
	}
	patch, err := threeWayPatch(previous, wanted, live)
	if err != nil {
		return "", refuse(Invalid, "work out the change to %s: %v", object, err)
	}
	return live.GetUID(), userError(w.user.Patch(ctx, live, patch), "change", object)
}

func (w writer) create(ctx context.Context, wanted *unstructured.Unstructured) (types.UID, error) {
	obj := wanted.DeepCopy()
	// An instance that is only in its dry run has no UID yet.
	if w.instance.UID != "" {
		setOwner(obj, w.instance)
	}
	err := w.user.Create(ctx, obj)
	if err == nil {
		return obj.GetUID(), nil
	}
	// An earlier attempt may have made it. A full quota is reported ahead of that.
	live, readErr := fetch(ctx, w.user, refTo(wanted))
	switch {
	case readErr == nil && owns(w.instance, live):
		return live.GetUID(), nil
	case readErr != nil && !apierrors.IsNotFound(readErr) && !apierrors.IsForbidden(readErr):
		return "", userError(readErr, "read", idOf(wanted))
	case apierrors.IsAlreadyExists(err):
		return "", nameConflict{idOf(wanted)}
	}
	return "", userError(err, "create", idOf(wanted))
}

// prune deletes the objects that an update has left out.
func (w writer) prune(ctx context.Context) error {
	for _, e := range w.instance.Status.Objects {
		object := idOfRef(e.Ref)
		if lookUp(w.record.Objects, object) != nil {
			continue
		}
		if e.Ref.UID != "" && object.is("PersistentVolumeClaim", "StatefulSet") {
			return refuse(Invalid, "the update would delete %s and its data: keep its name, or provision another instance", object)
		}
		if _, err := deleteOwned(ctx, w.user, w.instance, e.Ref); err != nil {
			return err
		}
	}
	return nil
}

// threeWayPatch is what `kubectl apply` would send: it sets what is wanted,
// unsets what no longer is, and leaves what others have added. It fails on any
// other object than live.
func threeWayPatch(previous, wanted, live *unstructured.Unstructured) (client.Patch, error) {
	if previous == nil {
		previous = wanted
	}
	// Only the wanted side has the UID, which puts it into the patch, where it is a precondition.
	wanted, current := wanted.DeepCopy(), live.DeepCopy()
	wanted.SetUID(live.GetUID())
	current.SetUID("")
	var documents [3][]byte
	for i, obj := range []*unstructured.Unstructured{previous, wanted, current} {
		var err error
		if documents[i], err = obj.MarshalJSON(); err != nil {
			return nil, err
		}
	}

	typed, err := clientgoscheme.Scheme.New(wanted.GroupVersionKind())
	if err != nil {
		// Only Kubernetes' own kinds take a strategic patch.
		data, err := jsonmergepatch.CreateThreeWayJSONMergePatch(documents[0], documents[1], documents[2])
		return client.RawPatch(types.MergePatchType, data), err
	}
	fields, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, fmt.Errorf("describe %s: %w", wanted.GetKind(), err)
	}
	data, err := strategicpatch.CreateThreeWayMergePatch(documents[0], documents[1], documents[2], fields, true)
	return client.RawPatch(types.StrategicMergePatchType, data), err
}
