// Package instance provisions, updates, binds and deprovisions instances of
// templates, as the user who asks.
//
// It keeps nothing in memory that matters and runs nothing in the background.
// A request writes what it intends into a TemplateInstance and then takes the
// operation as far as it can go; each poll, to any pod, takes it further. Every
// step can be repeated, and every write of a TemplateInstance is conditional on
// its resource version, so pods may race or die at any point.
package instance

import (
	"context"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/transport"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/template"
)

const (
	byName    = "name"
	maxLatest = 64
)

// Manager acts on the instances of one cluster.
type Manager struct {
	cluster *rest.Config
	http    *http.Client
	// own is the broker's own account. It touches no object of a template.
	own client.WithWatch
	// index tells in which namespace to look for an instance.
	index cache.Indexer
	// holds has an element for each poll that is being held.
	holds chan struct{}
	// latest has, by [Ref], the instances that were provisioned last, as they were then.
	latest *lru.Cache
}

// NewManager returns a manager that works until ctx ends.
func NewManager(ctx context.Context, cluster *rest.Config) (*Manager, error) {
	// Warnings can quote a template's values, and would be logged.
	cluster = rest.CopyConfig(cluster)
	cluster.WarningHandlerWithContext = rest.NoWarnings{}

	httpClient, err := rest.HTTPClientFor(cluster)
	if err != nil {
		return nil, err
	}
	own, err := client.NewWithWatch(cluster, client.Options{HTTPClient: httpClient, Scheme: kube.Scheme()})
	if err != nil {
		return nil, err
	}
	metadataClient, err := metadata.NewForConfigAndClient(cluster, httpClient)
	if err != nil {
		return nil, err
	}
	informer := metadatainformer.NewFilteredMetadataInformer(metadataClient,
		templatev1.GroupVersion.WithResource("templateinstances"), metav1.NamespaceAll, 0,
		cache.Indexers{byName: func(obj any) ([]string, error) { return []string{obj.(metav1.Object).GetName()}, nil }}, nil,
	).Informer()
	if err := informer.SetTransform(kube.KeepIdentity); err != nil {
		return nil, err
	}
	go informer.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		return nil, ctx.Err()
	}
	return &Manager{
		cluster: cluster,
		http:    httpClient,
		own:     own,
		index:   informer.GetIndexer(),
		holds:   make(chan struct{}, maxHolds),
		latest:  lru.New(maxLatest),
	}, nil
}

// as returns a client that the API server treats as it would treat user.
func (m *Manager) as(user templatev1.Requester) (client.WithWatch, error) {
	impersonating := &http.Client{Transport: transport.NewImpersonatingRoundTripper(transport.ImpersonationConfig{
		UserName: user.Username,
		UID:      user.UID,
		Groups:   user.Groups,
		Extra:    user.Extra,
	}, m.http.Transport)}
	return client.NewWithWatch(m.cluster, client.Options{
		HTTPClient: impersonating,
		Scheme:     m.own.Scheme(),
		Mapper:     m.own.RESTMapper(),
		FieldOwner: template.FieldManager,
	})
}

// Ref names an instance.
type Ref struct {
	ID string
	// Namespace is empty where the request does not tell it.
	Namespace string
}

func (r Ref) objectName() string { return template.InstanceObjectName(r.ID) }

// find reads an instance, or refuses with [Absent].
func (m *Manager) find(ctx context.Context, ref Ref) (*templatev1.TemplateInstance, error) {
	if ref.Namespace != "" {
		instance := &templatev1.TemplateInstance{}
		err := m.own.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.objectName()}, instance)
		if apierrors.IsNotFound(err) {
			return nil, refuse(Absent, "there is no instance %s", ref.ID)
		}
		return instance, err
	}
	if instance, err := m.findIndexed(ctx, ref); !Is(err, Absent) {
		return instance, err
	}
	// The index may lag, and to call an instance absent in error would orphan it.
	var list templatev1.TemplateInstanceList
	if err := m.own.List(ctx, &list, client.MatchingFields{metav1.ObjectNameField: ref.objectName()}); err != nil {
		return nil, err
	}
	if len(list.Items) == 0 {
		return nil, refuse(Absent, "there is no instance %s", ref.ID)
	}
	return &list.Items[0], nil
}

// findIndexed reads an instance from whichever namespace the index has it in.
func (m *Manager) findIndexed(ctx context.Context, ref Ref) (*templatev1.TemplateInstance, error) {
	known, err := m.index.ByIndex(byName, ref.objectName())
	if err != nil {
		return nil, err
	}
	if len(known) == 0 {
		return nil, refuse(Absent, "there is no instance %s", ref.ID)
	}
	return m.find(ctx, Ref{ID: ref.ID, Namespace: known[0].(metav1.Object).GetNamespace()})
}

// change calls act with the instance, and again with a fresh copy for as long
// as another request's write gets in between.
func (m *Manager) change(ctx context.Context, ref Ref, act func(*templatev1.TemplateInstance) error) error {
	return retryRaces(func() error {
		instance, err := m.find(ctx, ref)
		if err != nil {
			return err
		}
		return act(instance)
	})
}

func retryRaces(attempt func() error) error {
	backoff := retry.DefaultRetry
	backoff.Steps, backoff.Jitter = 10, 2
	err := retry.OnError(backoff, lostRace, attempt)
	if lostRace(err) {
		return refuse(Busy, "other requests are changing the instance")
	}
	return err
}

// lostRace reports whether a write failed because its object had been made, changed or deleted meanwhile.
func lostRace(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}
