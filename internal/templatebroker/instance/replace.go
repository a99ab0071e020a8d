package instance

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/template"
)

// stillTerminating is an object that has to go before its replacement can be made.
type stillTerminating struct{ live *unstructured.Unstructured }

func (s stillTerminating) Error() string {
	return fmt.Sprintf("waiting for %s to be replaced", idOf(s.live))
}

// planReplacements notes in r the objects that the update has to delete and make
// again. It notes them by UID, so that no repeated step replaces one twice.
func (m *Manager) planReplacements(ctx context.Context, instance *templatev1.TemplateInstance, r, current *record, edited bool) error {
	user, err := m.as(instance.Spec.Requester)
	if err != nil {
		return err
	}
	w := writer{client.NewDryRunClient(user), instance, r}
	var certificates []types.UID
	certificateLost := false
	for _, wanted := range r.Objects {
		object := idOf(wanted)
		if !made(instance, object) {
			continue
		}
		uid, previous := entry(instance, object).Ref.UID, lookUp(r.Previous, object)
		live, err := fetch(ctx, user, refTo(wanted))
		missing := apierrors.IsNotFound(err)
		switch {
		case err == nil && owns(instance, live):
			uid = live.GetUID()
		case !missing:
			continue // The dry run tells if that is in the way.
		}

		replace := false
		switch {
		case object.is("Job"):
			// A new parameter is no reason to load a database's first rows again.
			replace = edited && !reflect.DeepEqual(previous, wanted) || slices.Contains(current.Replace, uid) || !missing && w.failed(ctx, live)
		case template.CreateOnly(wanted):
			certificates, certificateLost = append(certificates, uid), certificateLost || missing
		case !missing:
			if replace, err = w.cannotPatch(ctx, previous, wanted, live); err != nil {
				return err
			}
		}
		if replace {
			r.Replace = append(r.Replace, uid)
		}
	}
	if certificateLost {
		// They have one authority, and its key was not kept.
		r.Replace = append(r.Replace, certificates...)
	}
	return nil
}

func (w writer) failed(ctx context.Context, live *unstructured.Unstructured) bool {
	verdict, err := ready.Checker{User: w.user}.Check(ctx, live)
	return err == nil && verdict.State == ready.Failed && template.Awaited(live)
}

// cannotPatch reports whether only a new object can be as wanted. It refuses where that would cost data.
func (w writer) cannotPatch(ctx context.Context, previous, wanted, live *unstructured.Unstructured) (bool, error) {
	object := idOf(wanted)
	switch {
	case object.is("Pod") && w.failed(ctx, live):
		return true, nil
	case !w.record.Repair && reflect.DeepEqual(previous, wanted), !editable(wanted) && !object.is("RoleBinding"):
		return false, nil
	case object.is("Service") && headless(wanted) != headless(live):
		return true, nil // The API server would take the patch, and keep the address.
	}
	if err := checkClaimTemplates(previous, wanted, live); err != nil {
		return false, err
	}
	patch, err := threeWayPatch(previous, wanted, live)
	// Whether it is an immutable field or a bad value shows in the dry run of the new object.
	return err == nil && apierrors.IsInvalid(w.user.Patch(ctx, live, patch)), nil
}

func headless(service *unstructured.Unstructured) bool {
	ip, _, _ := unstructured.NestedString(service.Object, "spec", "clusterIP")
	return ip == corev1.ClusterIPNone
}

// replace deletes live, and makes wanted once it is gone with its pods: two servers must never share a volume.
func (w writer) replace(ctx context.Context, wanted, live *unstructured.Unstructured) (types.UID, error) {
	if len(claimTemplates(live)) > 0 {
		// It owns its claims, which have to stay. So its pods stay too, and the step that finds it gone deletes them.
		if live.GetDeletionTimestamp() == nil {
			err := w.user.Delete(ctx, live, client.Preconditions{UID: new(live.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationOrphan))
			if err != nil && !lostRace(err) {
				return "", userError(err, "delete", idOf(live))
			}
		}
		return "", stillTerminating{live}
	}
	terminating, err := deleteOwned(ctx, w.user, w.instance, refTo(live), live.GetUID())
	switch {
	case err != nil:
		return "", err
	case terminating != nil:
		return "", stillTerminating{terminating}
	}
	return w.create(ctx, wanted)
}

// deleteOrphanedPods deletes the pods that a replaced StatefulSet left, and whose names the new one needs.
func (w writer) deleteOrphanedPods(ctx context.Context, set *unstructured.Unstructured) error {
	var pods corev1.PodList
	if err := w.user.List(ctx, &pods, client.InNamespace(set.GetNamespace()), client.HasLabels{appsv1.StatefulSetPodNameLabel}); err != nil {
		return userError(err, "list the pods of", idOf(set))
	}
	for _, pod := range pods.Items {
		ordinal, named := strings.CutPrefix(pod.Name, set.GetName()+"-")
		if _, err := strconv.ParseUint(ordinal, 10, 32); !named || err != nil || metav1.GetControllerOf(&pod) != nil {
			continue
		}
		if err := w.user.Delete(ctx, &pod, client.Preconditions{UID: &pod.UID}); err != nil && !lostRace(err) {
			return userError(err, "delete the pods of", idOf(set))
		}
	}
	return nil
}
