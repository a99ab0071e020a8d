package services

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

// Part is an object that the template broker made for an instance.
type Part struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Status Status `json:"status"`
}

// Parts returns the objects of the named instance. Those of any broker but the
// template broker are out of sight, and then there are none.
func (c *Client) Parts(ctx context.Context, name string) ([]Part, error) {
	instance, err := c.getInstance(ctx, name)
	if err != nil {
		return nil, err
	}
	var records templatev1.TemplateInstanceList
	if err := c.Kube.List(ctx, &records, client.InNamespace(c.Namespace)); err != nil && !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("list the objects of instance %s: %w", name, err)
	}
	i := slices.IndexFunc(records.Items, func(record templatev1.TemplateInstance) bool {
		return record.Spec.InstanceID == instance.Spec.ExternalID
	})
	if i < 0 {
		return nil, nil
	}
	var parts []Part
	for _, object := range records.Items[i].Status.Objects {
		part := Part{object.Ref.Kind, object.Ref.Name, Status{State: Deleting}}
		if instance.DeletionTimestamp == nil {
			part.Status = c.partStatus(ctx, object.Ref)
		}
		parts = append(parts, part)
	}
	return parts, nil
}

// partStatus judges an object as the broker does when it waits for it.
func (c *Client) partStatus(ctx context.Context, ref templatev1.ObjectReference) Status {
	live := &unstructured.Unstructured{}
	live.SetAPIVersion(ref.APIVersion)
	live.SetKind(ref.Kind)
	key := client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}

	var verdict ready.Verdict
	var err error
	if !ready.Applies(live) {
		// Of most kinds, Secrets among them, it is enough to know that the object is there.
		err = c.Kube.Get(ctx, key, &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind}})
	} else if err = c.Kube.Get(ctx, key, live); err == nil {
		verdict, err = ready.Checker{User: c.Kube, Cluster: c.Kube}.Check(ctx, live)
	}
	switch {
	case apierrors.IsNotFound(err) && ref.UID == "":
		return Status{State: Pending, Message: "not made yet"}
	case apierrors.IsNotFound(err):
		return Status{State: Failed, Message: "missing"}
	case err != nil:
		return Status{State: Unknown, Message: "not readable"}
	case verdict.State >= ready.Blocked:
		return Status{State: Failed, Message: verdict.Detail}
	case verdict.State != ready.Ready:
		return Status{State: Pending, Message: verdict.Detail}
	}
	return Status{Ready: true, State: Ready}
}
