package project

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/compose"
	"github.com/tsbup/tsbup/internal/template/library"
)

// maxRequests is how many objects are read at once.
const maxRequests = 16

// observed is what a cluster has of a project. The zero value is a cluster that has nothing.
type observed struct {
	// namespaces has those that exist, and whether each is being deleted.
	namespaces map[string]bool
	templates  map[string]library.Comparison
	images     map[string]Image
	charts     map[ref]liveChart
	brokers    map[string]liveBroker
	// services are all the instances of the namespace.
	services map[string]liveService
	// secrets maps the Secret of each binding to its instance.
	secrets map[string]string
	ports   livePorts

	// objects are those of the manifests.
	objects map[ref]liveObject
	// configs are the Secrets and ConfigMaps that their workloads read, and those of the services.
	configs map[ref]*unstructured.Unstructured
	// pods are those of each workload among objects.
	pods map[ref]podSummary
	// workloads are all those in the project's namespaces, if it has images or charts.
	workloads []*unstructured.Unstructured

	inventories []inventory
	// recorded has what the inventories list and the manifests do not, if it still exists.
	recorded map[ref]*unstructured.Unstructured
	// claimOwners are the objects whose deletion would take a claim with it. They are read only if recorded has any.
	claimOwners map[types.UID]bool
	// files tells where the project files that own any of this are now.
	files map[string]location
}

// observer reads a cluster for a project.
type observer struct {
	*Project
	Options
	catalog *services.Client
	kube    client.WithWatch

	// images are kept from one observation to the next, since asking a node is slow.
	images map[string]Image
	// templates are the project's, with those of the translated containers.
	templates    *template.Bundle
	translated   map[string]*container
	composeNotes []compose.Note
}

func (p *Project) newObserver(opts Options) (o *observer, err error) {
	o = &observer{Project: p, Options: opts, templates: p.templates}
	if opts.Config != nil {
		if o.catalog, err = services.New(opts.Config, opts.Namespace); err != nil {
			return nil, err
		}
		o.kube = o.catalog.Kube
	}
	return o, nil
}

// observe changes nothing. It makes its requests side by side.
func (o *observer) observe(ctx context.Context) (*wanted, *observed, error) {
	if err := o.translateContainers(ctx); err != nil {
		return nil, nil, err
	}
	want, have := o.wanted(), &observed{}
	if o.kube == nil {
		return want, have, nil
	}
	parts := []func(context.Context, *wanted, *observed) error{
		o.observeNamespaces, o.observeTemplates, o.observeImages, o.observeBrokers, o.observeServices,
		o.observeCharts, o.observeObjects, o.observeConfigs, o.observeWorkloads, o.observeInventories, o.observePorts,
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for _, part := range parts {
		group.Go(func() error { return part(groupCtx, want, have) })
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	have.files = locateFiles(want.file, have)
	return want, have, nil
}

func (o *observer) wanted() *wanted {
	want := &wanted{
		file: o.env.Path, namespace: o.Namespace, brokers: o.env.Brokers, services: map[string]wantedService{},
		prune: o.Prune || o.PruneAll, pruneAll: o.PruneAll, skipManifests: o.skipManifests, charts: o.wantedCharts(),
		composeNotes: o.composeNotes,
	}
	if o.Ports != nil && want.file != "" {
		want.portOwner = portOwner(want.file, want.namespace)
	}
	if o.LoadImages != nil {
		want.images = slices.Compact(slices.Sorted(slices.Values(o.OwnImages())))
	}
	for _, t := range o.templates.Templates {
		want.templates = append(want.templates, wantedTemplate{t.Name, !slices.Contains(o.extraTemplates, t.Name) && !o.isContainerClass(t.Name)})
	}
	for name, service := range o.env.AllServices() {
		_, inFile := o.env.Services[name]
		want.services[name] = wantedService{service, inFile && (want.file != "" || !o.containers[name]), o.translated[name]}
	}

	scopes, index := scopeCache{kube: o.kube}, map[ref]int{}
	for _, m := range o.manifests {
		m.Unstructured = m.DeepCopy()
		m.SetNamespace(scopes.namespaceOf(m.GroupVersionKind().GroupKind(), cmp.Or(m.GetNamespace(), o.Namespace)))
		preferLoadedImages(m.Unstructured, want.images)
		// Of an object that two entries of the manifests have, the later one counts.
		if i, repeated := index[refOf(m.Unstructured)]; repeated {
			want.objects[i] = m
			continue
		}
		index[refOf(m.Unstructured)] = len(want.objects)
		want.objects = append(want.objects, m)
	}
	return want
}

// namespaces returns the project's namespace, and those of its objects and charts.
func (w *wanted) namespaces() []string {
	all := map[string]bool{w.namespace: true}
	for _, m := range w.objects {
		if refOf(m.Unstructured).is("Namespace") {
			all[m.GetName()] = true
		}
		all[m.GetNamespace()] = true
	}
	for _, c := range w.charts {
		all[c.Namespace] = true
	}
	delete(all, "")
	return slices.Sorted(maps.Keys(all))
}

// scopeCache asks once for each kind, since one that is not served costs a new discovery.
type scopeCache struct {
	kube        client.Client
	clusterWide map[schema.GroupKind]bool
}

// namespaceOf returns namespace, or nothing for a kind that is known to have none.
func (s *scopeCache) namespaceOf(kind schema.GroupKind, namespace string) string {
	if s.clusterWide == nil {
		s.clusterWide = map[schema.GroupKind]bool{{Kind: "Namespace"}: true}
	}
	if _, known := s.clusterWide[kind]; !known && s.kube != nil {
		mapping, err := s.kube.RESTMapper().RESTMapping(kind)
		s.clusterWide[kind] = err == nil && mapping.Scope.Name() == meta.RESTScopeNameRoot
	}
	if s.clusterWide[kind] {
		return ""
	}
	return namespace
}

// gather calls read for each key, side by side. It leaves out the keys for which nothing is found.
func gather[K comparable, V any](ctx context.Context, keys []K, read func(context.Context, K) (_ V, found bool, _ error)) (map[K]V, error) {
	var mu sync.Mutex
	values := map[K]V{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxRequests)
	for _, key := range keys {
		group.Go(func() error {
			value, found, err := read(ctx, key)
			if found && err == nil {
				mu.Lock()
				defer mu.Unlock()
				values[key] = value
			}
			return err
		})
	}
	return values, group.Wait()
}

// getObject reads an object in the given version, or else the preferred one. An object of a kind that is not served is not found.
func getObject(ctx context.Context, c client.Client, r ref, version string) (*unstructured.Unstructured, bool, error) {
	var err error
	if version == "" {
		var mapping *meta.RESTMapping
		if mapping, err = c.RESTMapper().RESTMapping(r.groupKind()); err == nil {
			version = mapping.GroupVersionKind.Version
		}
	}
	object := &unstructured.Unstructured{}
	if err == nil {
		object.SetGroupVersionKind(r.groupKind().WithVersion(version))
		err = c.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: r.Name}, object)
	}
	switch {
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		return nil, false, nil
	case err != nil:
		return nil, false, fmt.Errorf("read %s: %w", r, err)
	}
	return object, true, nil
}

func (o *observer) getAll(ctx context.Context, refs []ref) (map[ref]*unstructured.Unstructured, error) {
	return gather(ctx, sortRefs(refs), func(ctx context.Context, r ref) (*unstructured.Unstructured, bool, error) {
		return getObject(ctx, o.kube, r, "")
	})
}
