// Package operator deploys the template broker as the cluster's TemplateBroker
// describes it, installs the starter templates, registers the broker with the
// catalog, and has the catalog relist whenever a template or an image stream changes.
package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/kube/pki"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/library"
	"github.com/tsbup/tsbup/internal/templatebroker/config"
)

// Options configures the operator.
type Options struct {
	// Namespace is where the broker runs.
	Namespace string
	// Image is the broker's image, unless the TemplateBroker names one.
	Image           string
	ImagePullPolicy string
	// URL is where the catalog finds the broker. The default is its Service.
	URL string
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Namespace, "broker-namespace", name, "namespace to run the broker in")
	flags.StringVar(&o.Image, "broker-image", "", "the broker's image, unless the TemplateBroker names one")
	flags.StringVar(&o.ImagePullPolicy, "broker-image-pull-policy", string(corev1.PullIfNotPresent), "when to pull the broker's image")
	flags.StringVar(&o.URL, "broker-url", "", "URL to register with the catalog (default: that of the broker's Service)")
}

// Run reconciles the TemplateBroker until ctx ends.
func (o *Options) Run(ctx context.Context, cluster *rest.Config) error {
	if o.Image == "" {
		return errors.New("--broker-image is required")
	}
	starters, err := template.Starters()
	if err != nil {
		return fmt.Errorf("read the starter templates: %w", err)
	}
	mapper := fixedMapper()
	live, err := client.NewWithWatch(cluster, client.Options{Scheme: kube.Scheme(), Mapper: mapper})
	if err != nil {
		return fmt.Errorf("create client: %w", err)
	}
	templates := &metav1.PartialObjectMetadata{}
	templates.SetGroupVersionKind(templatev1.GroupVersion.WithKind("Template"))
	mgr, err := manager.New(cluster, manager.Options{
		Scheme:  kube.Scheme(),
		Metrics: metricsserver.Options{BindAddress: "0"},
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) {
			return mapper, nil
		},
		Cache: cache.Options{
			DefaultNamespaces: map[string]cache.Config{o.Namespace: {}},
			DefaultTransform:  kube.KeepIdentity,
			ByObject: map[client.Object]cache.ByObject{
				templates: {Namespaces: map[string]cache.Config{cache.AllNamespaces: {}}},
				&corev1.ConfigMap{}: {Namespaces: map[string]cache.Config{
					o.Namespace:         {},
					cache.AllNamespaces: {FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, library.StreamsConfigMap)},
				}},
			},
		},
	})
	if err != nil {
		return fmt.Errorf("create manager: %w", err)
	}

	// There is one TemplateBroker, so every event leads to the same request.
	enqueue := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
		return []reconcile.Request{singletonRequest()}
	})
	err = builder.ControllerManagedBy(mgr).
		Named("operator").
		Watches(&v1alpha1.TemplateBroker{}, enqueue, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesMetadata(templates, enqueue).
		WatchesMetadata(&appsv1.DaemonSet{}, enqueue).
		WatchesMetadata(&corev1.ConfigMap{}, enqueue).
		WatchesMetadata(&corev1.Secret{}, enqueue).
		WatchesMetadata(&corev1.Service{}, enqueue).
		WatchesRawSource(watchRegistration(live)).
		WithOptions(controller.Options{
			SkipNameValidation: new(true),
			RateLimiter:        workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](20*time.Millisecond, 2*time.Second),
		}).
		Complete(&reconciler{Options: *o, live: live, cached: mgr.GetCache(), starters: starters})
	if err != nil {
		return fmt.Errorf("create controller: %w", err)
	}
	// The Secret's event takes a new authority to the ClusterServiceBroker.
	if err := mgr.Add(pki.Keeper(func(ctx context.Context) error {
		_, err := pki.Renew(ctx, live, client.ObjectKey{Namespace: o.Namespace, Name: tlsSecret})
		return err
	})); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func (o *Options) url() string {
	return cmp.Or(o.URL, fmt.Sprintf("https://%s.%s.svc%s", name, o.Namespace, config.BasePath))
}

// fixedMapper spares the operator discovery, which learns of the catalog's API
// later than the API answers.
func fixedMapper() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for kind, scope := range map[schema.GroupVersionKind]meta.RESTScope{
		v1alpha1.GroupVersion.WithKind("TemplateBroker"):      meta.RESTScopeRoot,
		v1beta1.GroupVersion.WithKind("ClusterServiceBroker"): meta.RESTScopeRoot,
		templatev1.GroupVersion.WithKind("Template"):          meta.RESTScopeNamespace,
		appsv1.SchemeGroupVersion.WithKind("DaemonSet"):       meta.RESTScopeNamespace,
		corev1.SchemeGroupVersion.WithKind("ConfigMap"):       meta.RESTScopeNamespace,
		corev1.SchemeGroupVersion.WithKind("Secret"):          meta.RESTScopeNamespace,
		corev1.SchemeGroupVersion.WithKind("Service"):         meta.RESTScopeNamespace,
	} {
		mapper.Add(kind, scope)
	}
	return mapper
}
