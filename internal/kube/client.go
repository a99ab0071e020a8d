package kube

import (
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	tsbupv1alpha1 "github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
)

// Scheme knows Kubernetes' kinds and ours. It is built on first use, so that
// commands that need no cluster do not pay for it.
var Scheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		clientgoscheme.AddToScheme,
		apiextensionsv1.AddToScheme,
		apiregistrationv1.AddToScheme,
		v1beta1.AddToScheme,
		v1alpha1.AddToScheme,
		templatev1.AddToScheme,
		tsbupv1alpha1.AddToScheme,
	)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
})

// NewClient returns an uncached client for every kind in [Scheme].
func NewClient(config *rest.Config) (client.WithWatch, error) {
	// The default logger prints a stack trace in a program that never set it, such as a user's test.
	return client.NewWithWatch(config, client.Options{Scheme: Scheme(), Log: klog.Background()})
}
