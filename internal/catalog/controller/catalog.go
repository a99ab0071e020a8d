package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/kube"
)

// catalog is what all the reconcilers share.
type catalog struct {
	// cache holds the catalog's kinds, and the names of Secrets. api holds nothing.
	cache client.Reader
	api   client.Client
	recorder

	requestTimeout, operationTimeout, relistInterval time.Duration

	connections connections
	relists     relists
	// clusterScope is held while cluster-scoped classes, plans or names are
	// written, since brokers compete for IDs and names. No broker is called under it.
	clusterScope sync.Mutex

	namespaceUIDs *cache.Expiring
	// secretChecks limits, by namespace, the reads that make sure that a Secret's name is free.
	secretChecks kube.Limiters
}

// blockedError is an error that is the object's and not the controller's: it
// becomes the Ready condition, and waits for somebody to change something.
type blockedError = lookup.Error

func blocked(reason, format string, args ...any) error {
	return &blockedError{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// updateStatus stores a decision, which holds only if obj has not changed.
func (c *catalog) updateStatus(ctx context.Context, obj client.Object) error {
	if err := c.api.Status().Update(ctx, obj); err != nil {
		return fmt.Errorf("write status: %w", err)
	}
	return nil
}

// overwriteStatus replaces the status of obj, whatever else has changed in it.
// That is how an answer from a broker is stored: it must not be lost to a conflict.
func (c *catalog) overwriteStatus(ctx context.Context, obj client.Object, status any) error {
	patch, err := json.Marshal([]jsonPatch{{"test", "/metadata/uid", obj.GetUID()}, {"add", "/status", status}})
	if err == nil {
		err = c.api.Status().Patch(ctx, obj, client.RawPatch(types.JSONPatchType, patch))
	}
	if err != nil {
		return fmt.Errorf("write status: %w", err)
	}
	return nil
}

type jsonPatch struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// setFinalizer adds or removes the catalog's finalizer.
func (c *catalog) setFinalizer(ctx context.Context, obj client.Object, held bool) error {
	if controllerutil.ContainsFinalizer(obj, v1beta1.Finalizer) == held {
		return nil
	}
	patch := client.MergeFromWithOptions(obj.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
	if held {
		controllerutil.AddFinalizer(obj, v1beta1.Finalizer)
	} else {
		controllerutil.RemoveFinalizer(obj, v1beta1.Finalizer)
	}
	if err := c.api.Patch(ctx, obj, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("write finalizers: %w", err)
	}
	return nil
}

// abandoned reports whether obj is being deleted and no longer waits for the catalog.
func abandoned(obj client.Object) bool {
	return obj.GetDeletionTimestamp() != nil && !controllerutil.ContainsFinalizer(obj, v1beta1.Finalizer)
}

func (c *catalog) namespace(ctx context.Context, name string) (*corev1.Namespace, error) {
	namespace := &corev1.Namespace{}
	if err := c.api.Get(ctx, client.ObjectKey{Name: name}, namespace); err != nil {
		return nil, fmt.Errorf("read namespace %s: %w", name, err)
	}
	return namespace, nil
}
