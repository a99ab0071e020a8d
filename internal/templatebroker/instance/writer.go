package instance

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/kube/ready"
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
	replaced := slices.Contains(w.record.Replace, uid)
	if template.CreateOnly(wanted) && !replaced {
		return uid, nil
	}
	previous := lookUp(w.record.Previous, object)
	unchanged := !w.record.Repair && reflect.DeepEqual(previous, wanted)

	live, err := fetch(ctx, w.user, refTo(wanted))
	switch {
	case apierrors.IsNotFound(err):
		if replaced && holdsData(wanted) {
			if err := w.deleteOrphanedPods(ctx, wanted); err != nil {
				return "", err
			}
		}
		return w.create(ctx, wanted)
	case unchanged && apierrors.IsForbidden(err):
		return uid, nil
	case err != nil:
		return "", userError(err, "read", object)
	case !owns(w.instance, live):
		return "", nameConflict{object}
	case slices.Contains(w.record.Replace, live.GetUID()):
		return w.replace(ctx, wanted, live)
	case live.GetDeletionTimestamp() != nil && !object.is("PersistentVolumeClaim"):
		return "", stillTerminating{live}
	case template.CreateOnly(wanted), unchanged && !down(live):
		return live.GetUID(), nil
	}
	return live.GetUID(), w.patch(ctx, previous, wanted, live)
}

// down reports whether live is a workload with no ready pod. It may have been
// scaled to 0 or spoilt by hand, so it is patched even if its template is the same.
func down(live *unstructured.Unstructured) bool {
	wanted, scalable, _ := unstructured.NestedInt64(live.Object, "spec", "replicas")
	serving, _, _ := unstructured.NestedInt64(live.Object, "status", "readyReplicas")
	return scalable && editable(live) && (wanted == 0 || serving == 0)
}

func (w writer) patch(ctx context.Context, previous, wanted, live *unstructured.Unstructured) error {
	object := idOf(wanted)
	_, given, _ := unstructured.NestedFieldNoCopy(wanted.Object, "spec", "replicas")
	if replicas, scalable, _ := unstructured.NestedInt64(live.Object, "spec", "replicas"); scalable && editable(live) && replicas == 0 && !given {
		wanted = wanted.DeepCopy()
		_ = unstructured.SetNestedField(wanted.Object, int64(1), "spec", "replicas") // The API server reports a malformed spec.
	}
	patch, err := threeWayPatch(previous, wanted, live)
	if err != nil {
		return refuse(Invalid, "work out the change to %s: %v", object, err)
	}
	err = w.user.Patch(ctx, live.DeepCopy(), patch)
	return cmp.Or(claimRefusal(err, wanted, live), userError(err, "change", object))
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

// prune deletes the objects that an update has left out. It has not ended
// until their pods are gone, since a new workload may take over their volume.
func (w writer) prune(ctx context.Context) error {
	var pending error
	for _, e := range w.instance.Status.Objects {
		object := idOfRef(e.Ref)
		if lookUp(w.record.Objects, object) != nil {
			continue
		}
		if object.is("PersistentVolumeClaim", "StatefulSet") {
			live, err := fetch(ctx, w.user, e.Ref)
			if client.IgnoreNotFound(err) != nil {
				return userError(err, "read", object)
			}
			if err == nil && owns(w.instance, live) && holdsData(live) && live.GetDeletionTimestamp() == nil {
				return refuse(Invalid, "the update would delete %s and its data: keep its name, or give the data up with `kubectl delete %s %s -n %s --wait=false`",
					object, strings.ToLower(object.Kind), object.name, e.Ref.Namespace)
			}
		}
		terminating, err := deleteOwned(ctx, w.user, w.instance, e.Ref, "")
		if err != nil {
			return err
		}
		if terminating != nil && ready.Applies(terminating) && !holdsData(terminating) {
			pending = stillTerminating{terminating}
		}
	}
	return pending
}

// threeWayPatch is what `kubectl apply` would send: it sets what is wanted,
// unsets what no longer is, and leaves what others have added. It fails on any
// other object than live.
func threeWayPatch(previous, wanted, live *unstructured.Unstructured) (client.Patch, error) {
	if previous == nil {
		previous = wanted
	}
	// Only the wanted side has the UID, which puts it into the patch, where it is a precondition.
	previous, wanted, current := asStored(previous), asStored(wanted), live.DeepCopy()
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

// asStored returns a copy of obj with a Secret's stringData in its data. Only there can a patch remove a key.
func asStored(obj *unstructured.Unstructured) *unstructured.Unstructured {
	stored := obj.DeepCopy()
	if plain := entries(obj, "stringData"); idOf(obj).is("Secret") && plain != nil {
		delete(stored.Object, "stringData")
		for key, text := range plain {
			_ = unstructured.SetNestedField(stored.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) // The API server reports malformed data.
		}
	}
	return stored
}
