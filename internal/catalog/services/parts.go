package services

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/template"
)

// Part is an object that the template broker made for an instance.
type Part struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Status Status `json:"status"`

	// repairable is a failure that an update undoes.
	repairable bool
	// optional is an object whose readiness says nothing of the instance's.
	optional bool
}

// Parts returns the objects of the named instance. Those of any broker but the
// template broker are out of sight, and then there are none.
func (c *Client) Parts(ctx context.Context, name string) ([]Part, error) {
	instance, err := c.getInstance(ctx, name)
	if err != nil {
		return nil, err
	}
	in := c.inspector()
	record, err := in.templateInstance(ctx, instance)
	if err != nil && !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("list the objects of instance %s: %w", name, err)
	}
	if record == nil {
		return nil, nil
	}
	parts := in.parts(ctx, record, false)
	if instance.DeletionTimestamp != nil {
		for i := range parts {
			parts[i].Status = Status{State: Deleting}
		}
	}
	return parts, nil
}

// parts judges the template's objects and, if withState is set, the Secret that has the instance's parameters.
func (in *inspector) parts(ctx context.Context, record *templatev1.TemplateInstance, withState bool) []Part {
	var refs []templatev1.ObjectReference
	for _, object := range record.Status.Objects {
		refs = append(refs, object.Ref)
	}
	if state := record.Spec.Secret; withState && state != nil {
		refs = append(refs, templatev1.ObjectReference{APIVersion: "v1", Kind: "Secret", Namespace: record.Namespace, Name: state.Name, UID: state.UID})
	}
	parts := make([]Part, len(refs))
	var group sync.WaitGroup
	for i, ref := range refs {
		group.Go(func() { parts[i] = in.part(ctx, ref) })
	}
	group.Wait()
	return parts
}

// part judges an object as the broker does when it waits for it.
func (in *inspector) part(ctx context.Context, ref templatev1.ObjectReference) Part {
	part := Part{Kind: ref.Kind, Name: ref.Name}
	is := func(state State, message string) Part {
		part.Status = Status{Ready: state == Ready, State: state, Message: message}
		return part
	}
	obj, err := in.object(ctx, ref)
	switch {
	case apierrors.IsNotFound(err) && ref.UID == "":
		return is(Pending, "not made yet")
	case apierrors.IsNotFound(err) && ref.Kind == "Job":
		return is(Ready, "") // A Job may delete itself when it is done.
	case apierrors.IsNotFound(err):
		part.repairable = true
		return is(Failed, "missing")
	case err != nil:
		part.optional = !hasReadiness(ref)
		return is(Unknown, "not readable")
	case obj.GetDeletionTimestamp() != nil && ref.Kind != "Job":
		return is(Failed, "being deleted")
	}
	live, ok := obj.(*unstructured.Unstructured)
	if !ok {
		return is(Ready, "")
	}
	if scaledToZero(live) {
		part.repairable = true
		return is(Failed, "scaled to 0")
	}

	part.optional = !template.Awaited(live)
	verdict, err := ready.Checker{User: in.kube, Cluster: in.kube}.Check(ctx, live)
	switch {
	case err != nil:
		part.optional = true // Only a claim needs more rights, and the pod that uses it tells as much.
		return is(Unknown, "not readable")
	case verdict.State >= ready.Blocked:
		part.repairable = verdict.State == ready.Failed && !part.optional && (ref.Kind == "Job" || ref.Kind == "Pod")
		return is(Failed, verdict.Detail)
	case verdict.State != ready.Ready:
		return is(Pending, verdict.Detail)
	}
	return is(Ready, "")
}

// scaledToZero reports whether a workload has no replicas, and it was not its template that said so.
func scaledToZero(live *unstructured.Unstructured) bool {
	if replicas, set, _ := unstructured.NestedInt64(live.Object, "spec", "replicas"); !set || replicas > 0 {
		return false
	}
	return !slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		var fields struct {
			Spec struct {
				Replicas *struct{} `json:"f:replicas"`
			} `json:"f:spec"`
		}
		return entry.Manager == template.FieldManager && entry.FieldsV1 != nil &&
			json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) == nil && fields.Spec.Replicas != nil
	})
}
