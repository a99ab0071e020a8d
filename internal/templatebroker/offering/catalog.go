// Package offering presents the Templates of some namespaces as the services
// of an Open Service Broker.
package offering

import (
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/imagestream"
	"github.com/tsbup/tsbup/internal/template/library"
)

const (
	// maxNameLength is the longest name that the Service Catalog takes for a class.
	maxNameLength = 63
	readsAtOnce   = 8
)

// Catalog reads templates live. It remembers what it made of each version of
// each, so a listing costs one request and one more for each change.
type Catalog struct {
	reader     client.Reader
	namespaces []string

	// keys maps a service's ID to its template's key. The one is made from the other, so no entry goes stale.
	keys     sync.Map
	throttle kube.Throttle[*templatev1.Template]

	mu        sync.Mutex
	streams   imagestream.Set
	described map[client.ObjectKey]*described
}

type described struct {
	version string
	service osb.Service
}

// New returns the catalog of the templates in namespaces.
func New(reader client.Reader, namespaces []string) *Catalog {
	return &Catalog{reader: reader, namespaces: namespaces, throttle: kube.NewThrottle[*templatev1.Template]()}
}

// Streams returns the image streams that were added to the template namespaces.
func (c *Catalog) Streams(ctx context.Context) (imagestream.Set, error) {
	return library.Streams(ctx, c.reader, c.namespaces...)
}

// Template returns the template of a service, or nil if there is none.
func (c *Catalog) Template(ctx context.Context, serviceID string) (*templatev1.Template, error) {
	if _, known := c.keys.Load(serviceID); !known {
		if _, err := c.list(ctx); err != nil {
			return nil, err
		}
	}
	key, known := c.keys.Load(serviceID)
	if !known {
		return nil, nil
	}
	return c.read(ctx, key.(client.ObjectKey))
}

// RecentTemplate is [Catalog.Template], but in a large batch of orders may miss a change that has just been made.
func (c *Catalog) RecentTemplate(ctx context.Context, serviceID string) (*templatev1.Template, error) {
	t, err := c.throttle.Get(serviceID, func() (*templatev1.Template, error) { return c.Template(ctx, serviceID) })
	if t == nil && err == nil {
		return c.Template(ctx, serviceID) // It may be there by now, and the platform would not ask again.
	}
	return t.DeepCopy(), err
}

// Services describes every template.
func (c *Catalog) Services(ctx context.Context) ([]osb.Service, error) {
	c.mu.Lock()
	defer c.mu.Unlock()

	templates, err := c.list(ctx)
	if err != nil {
		return nil, err
	}
	streams, err := c.Streams(ctx)
	if err != nil {
		return nil, err
	}
	if !reflect.DeepEqual(streams, c.streams) {
		c.streams, c.described = streams, nil
	}

	current := make(map[client.ObjectKey]*described, len(templates))
	var group errgroup.Group
	group.SetLimit(readsAtOnce)
	for _, listed := range templates {
		key := client.ObjectKeyFromObject(&listed)
		if d := c.described[key]; d != nil && d.version == listed.ResourceVersion {
			current[key] = d
			continue
		}
		d := &described{}
		current[key] = d
		group.Go(func() error {
			t, err := c.read(ctx, key)
			if t != nil {
				*d = described{t.ResourceVersion, describe(t, streams)}
			}
			return err
		})
	}
	// What was done is kept even so, or a platform's time-out would never be met.
	err = group.Wait()
	c.described = current
	if err != nil {
		return nil, err
	}

	services := []osb.Service{}
	for i, name := range names(templates) {
		if d := current[client.ObjectKeyFromObject(&templates[i])]; d.version != "" {
			d.service.Name = name
			services = append(services, d.service)
		}
	}
	return services, nil
}

// list returns the templates' metadata, in the order of their namespaces.
func (c *Catalog) list(ctx context.Context) ([]metav1.PartialObjectMetadata, error) {
	var all []metav1.PartialObjectMetadata
	for _, namespace := range c.namespaces {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(templatev1.GroupVersion.WithKind("TemplateList"))
		if err := c.reader.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return nil, fmt.Errorf("list the templates in %s: %w", namespace, err)
		}
		all = append(all, list.Items...)
	}
	all = slices.DeleteFunc(all, func(t metav1.PartialObjectMetadata) bool { return t.DeletionTimestamp != nil })
	for _, t := range all {
		key := client.ObjectKeyFromObject(&t)
		c.keys.Store(ServiceID(key), key)
	}
	return all, nil
}

func (c *Catalog) read(ctx context.Context, key client.ObjectKey) (*templatev1.Template, error) {
	t := &templatev1.Template{}
	switch err := c.reader.Get(ctx, key, t); {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read template %s: %w", key, err)
	}
	return t, nil
}

// names gives each template a class name of its own. The first template with a
// name keeps it, and a later one is called NAME-NAMESPACE. Fallbacks count as the last.
func names(templates []metav1.PartialObjectMetadata) []string {
	names := make([]string, len(templates))
	taken := map[string]bool{}
	take := func(i int, name string) {
		if names[i] == "" && len(name) <= maxNameLength && !taken[name] {
			names[i], taken[name] = name, true
		}
	}
	for _, fallbacks := range []bool{false, true} {
		for i, t := range templates {
			if template.IsFallback(&t) == fallbacks {
				take(i, t.Name)
			}
		}
	}
	for i, t := range templates {
		take(i, t.Name+"-"+t.Namespace)
		if names[i] == "" {
			sum := sha256.Sum256([]byte(t.Namespace + "/" + t.Name))
			names[i] = fmt.Sprintf("%.*s-%x", maxNameLength-9, t.Name, sum[:4])
		}
	}
	return names
}
