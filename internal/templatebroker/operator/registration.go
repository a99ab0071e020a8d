package operator

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/library"
)

const (
	// clientAccount is the service account as which the catalog calls the
	// broker, and the Secret with its token.
	clientAccount = name + "-client"

	// annotationOffer is a digest of what the broker had to offer when the
	// operator last asked for a relist.
	annotationOffer = "tsbup.dev/offer"

	// catalogRetry is the pause between attempts to reach an absent catalog.
	catalogRetry = 200 * time.Millisecond
)

func newRegistration() *v1beta1.ClusterServiceBroker {
	return &v1beta1.ClusterServiceBroker{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func (r *reconciler) ensureRegistration(ctx context.Context, broker *v1alpha1.TemplateBroker) (state, error) {
	// The cluster fills the token in. It does not expire, so a cluster that was stopped for a month still works.
	token := &corev1.Secret{ObjectMeta: r.named(clientAccount)}
	if err := r.put(ctx, broker, token, func() {
		token.Type = corev1.SecretTypeServiceAccountToken
		metav1.SetMetaDataAnnotation(&token.ObjectMeta, corev1.ServiceAccountNameKey, clientAccount)
	}); err != nil {
		return state{}, fmt.Errorf("write the token's Secret: %w", err)
	}
	certificate := &corev1.Secret{}
	if err := r.live.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: tlsSecret}, certificate); err != nil {
		return state{}, fmt.Errorf("read the broker's certificate: %w", err)
	}
	offer, err := r.offer(ctx, broker)
	if err != nil {
		return state{}, err
	}

	// What the user may tune, such as catalogRestrictions, is left alone.
	registration := newRegistration()
	err = r.put(ctx, broker, registration, func() {
		spec := &registration.Spec
		spec.URL = r.url()
		spec.CABundle = certificate.Data[corev1.ServiceAccountRootCAKey]
		spec.InsecureSkipTLSVerify = false
		spec.AuthInfo = &v1beta1.ClusterServiceBrokerAuthInfo{Bearer: &v1beta1.ClusterAuthConfig{
			SecretRef: &v1beta1.ObjectReference{Namespace: token.Namespace, Name: token.Name},
		}}
		if registration.Annotations[annotationOffer] != offer {
			metav1.SetMetaDataAnnotation(&registration.ObjectMeta, annotationOffer, offer)
			spec.RelistRequests++
		}
	})
	if apierrors.IsNotFound(err) {
		return state{false, "CatalogAbsent", "the cluster does not serve the Service Catalog's API"}, nil
	}
	if err != nil {
		return state{}, fmt.Errorf("write the ClusterServiceBroker: %w", err)
	}
	return registered(registration), nil
}

// offer returns a digest of all that the broker's catalog depends on. It has
// the broker's own state, because an answer from before a rollout is void.
func (r *reconciler) offer(ctx context.Context, broker *v1alpha1.TemplateBroker) (string, error) {
	var versions []string
	for _, namespace := range broker.Spec.TemplateNamespaces {
		templates := &metav1.PartialObjectMetadataList{}
		templates.SetGroupVersionKind(templatev1.GroupVersion.WithKind("Template"))
		if err := r.cached.List(ctx, templates, client.InNamespace(namespace)); err != nil {
			return "", fmt.Errorf("list the templates in %s: %w", namespace, err)
		}
		for _, t := range templates.Items {
			versions = append(versions, t.ResourceVersion)
		}
		streams := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}}
		if err := r.cached.Get(ctx, client.ObjectKey{Namespace: namespace, Name: library.StreamsConfigMap}, streams); client.IgnoreNotFound(err) != nil {
			return "", fmt.Errorf("read the image streams in %s: %w", namespace, err)
		}
		versions = append(versions, streams.ResourceVersion)
	}
	slices.Sort(versions)
	return template.Fingerprint(versions, broker.Generation, meta.IsStatusConditionTrue(broker.Status.Conditions, v1alpha1.ConditionServing)), nil
}

// ReasonListing is that of a broker whose classes the catalog has yet to list, as after each change of a template.
const ReasonListing = "Listing"

func registered(registration *v1beta1.ClusterServiceBroker) state {
	ready := meta.FindStatusCondition(registration.Status.Conditions, v1beta1.ConditionReady)
	switch {
	case registration.DeletionTimestamp != nil:
		return state{false, "Deregistering", "the ClusterServiceBroker is being deleted, and is made again once it is gone"}
	case ready != nil && ready.Status != metav1.ConditionTrue:
		return state{false, "ListFailed", "the catalog cannot list the broker's classes: " + ready.Message}
	case ready == nil || registration.Status.ReconciledGeneration != registration.Generation:
		return state{false, ReasonListing, "the catalog has not listed the broker's classes yet"}
	}
	return state{true, "Registered", "every template is listed as a class"}
}

func (r *reconciler) removeRegistration(ctx context.Context, _ *v1alpha1.TemplateBroker) error {
	if err := r.drop(ctx, newRegistration()); err != nil {
		return err
	}
	// The catalog keeps a broker that has instances, and needs the token to deprovision them.
	if err := r.live.Get(ctx, client.ObjectKey{Name: name}, newRegistration()); !apierrors.IsNotFound(err) {
		return err
	}
	return r.drop(ctx, &corev1.Secret{ObjectMeta: r.named(clientAccount)})
}

// watchRegistration reports the arrival of the catalog's API, and every change
// of the ClusterServiceBroker. An informer would not let the operator start
// without that API, and would back off for up to half a minute.
func watchRegistration(c client.WithWatch) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		go kube.OnChange(ctx, c, &v1beta1.ClusterServiceBrokerList{}, catalogRetry, func() { queue.Add(singletonRequest()) }, client.MatchingFields{metav1.ObjectNameField: name})
		return nil
	})
}
