package controller

import (
	"net/http"
	"sync"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

// knownKinds stands in for discovery, which fails until the catalog's API is served.
func knownKinds(*rest.Config, *http.Client) (meta.RESTMapper, error) {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, kind := range []string{"ServiceBroker", "ServiceClass", "ServicePlan"} {
		mapper.Add(v1beta1.GroupVersion.WithKind(kind), meta.RESTScopeNamespace)
		mapper.Add(v1beta1.GroupVersion.WithKind("Cluster"+kind), meta.RESTScopeRoot)
	}
	mapper.Add(v1beta1.GroupVersion.WithKind("ServiceInstance"), meta.RESTScopeNamespace)
	mapper.Add(v1beta1.GroupVersion.WithKind("ServiceBinding"), meta.RESTScopeNamespace)
	mapper.Add(v1alpha1.GroupVersion.WithKind("ServiceName"), meta.RESTScopeRoot)
	mapper.Add(v1alpha1.GroupVersion.WithKind("PlanName"), meta.RESTScopeRoot)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Secret"), meta.RESTScopeNamespace)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Namespace"), meta.RESTScopeRoot)
	mapper.Add(authorizationv1.SchemeGroupVersion.WithKind("SubjectAccessReview"), meta.RESTScopeRoot)
	mapper.Add(apiregistrationv1.SchemeGroupVersion.WithKind("APIService"), meta.RESTScopeRoot)
	return mapper, nil
}

func cacheOptions(cluster *rest.Config) (cache.Options, error) {
	httpClient, err := rest.HTTPClientFor(cluster)
	if err != nil {
		return cache.Options{}, err
	}
	return cache.Options{
		HTTPClient:                  &http.Client{Transport: &retryingTransport{next: httpClient}},
		DefaultTransform:            trim,
		ReaderFailOnMissingInformer: true,
	}, nil
}

// trim drops what the controller never reads. Of a Secret only the metadata is
// watched, and even that may hold the data, in kubectl's annotation.
func trim(obj any) (any, error) {
	if secret, ok := obj.(*metav1.PartialObjectMetadata); ok {
		revision, stamped := secret.Annotations[lookup.AnnotationRevision]
		secret.Annotations, secret.Labels = nil, nil
		if stamped {
			secret.Annotations = map[string]string{lookup.AnnotationRevision: revision}
		}
	}
	return cache.TransformStripManagedFields()(obj)
}

// retryingTransport holds the informers' requests until their API is served.
// An informer that saw the errors would back off for up to a minute.
type retryingTransport struct {
	next *http.Client
	// probe lets one request retry for all that wait.
	probe sync.Mutex
}

func (t *retryingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if resp, why := t.try(req); why == "" {
		return resp, nil
	}
	t.probe.Lock()
	defer t.probe.Unlock()

	start := time.Now()
	var logged time.Time
	for {
		resp, why := t.try(req)
		if why == "" {
			return resp, nil
		}
		if time.Since(logged) > 10*time.Second && req.Context().Err() == nil {
			klog.FromContext(req.Context()).Info("Waiting for the API", "path", req.URL.Path, "got", why)
			logged = time.Now()
		}
		pause := 100 * time.Millisecond
		if time.Since(start) > 2*time.Minute {
			pause = time.Second
		}
		select {
		case <-req.Context().Done():
			return nil, req.Context().Err()
		case <-time.After(pause):
		}
	}
}

// try returns the response, or else why the API counts as not served.
func (t *retryingTransport) try(req *http.Request) (resp *http.Response, why string) {
	resp, err := t.next.Do(req)
	if err != nil {
		return nil, err.Error()
	}
	switch resp.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable:
		resp.Body.Close()
		return nil, resp.Status
	}
	return resp, ""
}
