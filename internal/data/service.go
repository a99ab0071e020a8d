package data

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/data/driver"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template"
)

// service is an instance, as one command sees it.
type service struct {
	name     string
	instance *v1beta1.ServiceInstance
	record   record
	bindings []binding

	// made is nil for an instance of any broker but the template broker.
	made   *templatev1.TemplateInstance
	driver driver.Driver
	// pod is where its server runs, once [Client.locate] has looked.
	pod *corev1.Pod

	// nature is known once [Client.examine] has looked.
	nature
	// node is where its server last ran, and helper the pod that has its volumes while it is stopped.
	node   string
	helper *corev1.Pod
}

type binding struct {
	services.Binding
	credentials map[string]string
}

var errOutsideBroker = errors.New("it comes from a broker whose data tsbup cannot reach")

// objects returns those of its objects that are of one of the kinds.
func (s *service) objects(kinds ...string) (refs []templatev1.ObjectReference) {
	if s.made == nil {
		return nil
	}
	for _, object := range s.made.Status.Objects {
		if slices.Contains(kinds, object.Ref.Kind) {
			refs = append(refs, object.Ref)
		}
	}
	return refs
}

func (s *service) workloads() []templatev1.ObjectReference {
	return s.objects("StatefulSet", "Deployment")
}

// identity changes when the service starts again with no data.
func (s *service) identity() string {
	uids := []string{string(s.instance.UID)}
	for _, claim := range s.objects("PersistentVolumeClaim") {
		uids = append(uids, string(claim.UID))
	}
	slices.Sort(uids)
	return digest(uids)
}

// clones reports whether its server can hold copies.
func (s *service) clones() bool { return s.driver.Can(driver.Copying...) }

// needs says why the service cannot do something that takes these scripts, if it cannot.
func (s *service) needs(what string, verbs ...driver.Verb) error {
	if s.made == nil {
		return failure.Usage(errOutsideBroker)
	}
	if !s.driver.Can(verbs...) {
		return failure.Hint(failure.Usagef("its template %s does not say how to %s", s.made.Spec.Template.Name, what),
			"a template says so with the annotation %s or %s", driver.AnnotationName, driver.AnnotationSpec)
	}
	return nil
}

// credentials are those of the binding that has the instance's name, or else of any.
func (s *service) credentials() map[string]string {
	if len(s.bindings) == 0 {
		return nil
	}
	return s.bindings[max(0, slices.IndexFunc(s.bindings, func(b binding) bool { return b.Name == s.name }))].credentials
}

func names(all []*service) (names []string) {
	for _, s := range all {
		names = append(names, s.name)
	}
	return names
}

func named(all []*service, names []string) []*service {
	return filter(all, func(s *service) bool { return slices.Contains(names, s.name) })
}

// readServices returns all instances of the namespace, by name.
func (c *Client) readServices(ctx context.Context) ([]*service, error) {
	var (
		instances v1beta1.ServiceInstanceList
		made      templatev1.TemplateInstanceList
		bindings  []services.Binding
		group     errgroup.Group
	)
	group.Go(func() error { return c.kube.List(ctx, &instances, client.InNamespace(c.Namespace)) })
	group.Go(func() (err error) { bindings, err = c.catalog.Bindings(ctx); return err })
	group.Go(func() error {
		if err := c.kube.List(ctx, &made, client.InNamespace(c.Namespace)); !meta.IsNoMatchError(err) {
			return err
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return nil, services.Explain(err)
	}
	var all []*service
	for i := range instances.Items {
		if instance := &instances.Items[i]; instance.DeletionTimestamp == nil {
			all = append(all, &service{name: instance.Name, instance: instance})
		}
	}
	return all, each(all, func(s *service) error {
		if i := slices.IndexFunc(made.Items, func(m templatev1.TemplateInstance) bool { return m.Spec.InstanceID == s.instance.Spec.ExternalID }); i >= 0 {
			s.made = &made.Items[i]
			var reading sync.WaitGroup
			defer reading.Wait()
			reading.Go(func() {
				if d, err := c.driverOf(ctx, &s.made.Spec.Template); err != nil {
					c.warnf("service %s: template %s: %v", s.name, s.made.Spec.Template.Name, err)
				} else {
					s.driver = d
				}
			})
		}
		for _, b := range bindings {
			if b.Instance == s.name && b.Status.Ready {
				credentials, err := c.catalog.Credentials(ctx, b.Name)
				if err != nil {
					return err
				}
				s.bindings = append(s.bindings, binding{b, credentials})
			}
		}
		return s.readRecord()
	})
}

// driverOf prefers the template as it is now: an edit of annotations updates no instance, and so restarts none.
func (c *Client) driverOf(ctx context.Context, rendered *templatev1.Template) (driver.Driver, error) {
	current := &metav1.PartialObjectMetadata{}
	current.SetGroupVersionKind(templatev1.GroupVersion.WithKind("Template"))
	if c.kube.Get(ctx, client.ObjectKeyFromObject(rendered), current) != nil {
		return driver.For(rendered.Annotations) // It is gone, or not the user's to read.
	}
	return driver.For(current.Annotations)
}

func (s *service) templateDigest() string {
	if s.made == nil {
		return ""
	}
	return template.Digest(&s.made.Spec.Template)
}

// pick returns the named services. Without names, those are the project's, or else all.
func (c *Client) pick(all []*service, wanted []string) ([]*service, error) {
	own := c.Project.AllServices()
	if len(wanted) == 0 {
		wanted = slices.Sorted(maps.Keys(own))
	}
	if len(wanted) == 0 && len(all) == 0 {
		return nil, failure.Usagef("namespace %s has no services", c.Namespace)
	} else if len(wanted) == 0 {
		return all, nil
	}
	for _, name := range wanted {
		if slices.Contains(names(all), name) {
			continue
		}
		err := fmt.Errorf("there is no service %q in namespace %s", name, c.Namespace)
		if _, isOwn := own[name]; isOwn {
			return nil, failure.Hint(err, "provision it with: tsbup start")
		}
		return nil, failure.Suggest(failure.Usage(err), name, names(all))
	}
	return named(all, wanted), nil
}
