package console

import (
	"context"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	tsbupv1alpha1 "github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/version"
)

// A topic is what one view shows: a function that reads it, and the kinds whose changes may alter it.

func kinds(group schema.GroupVersion, names ...string) []client.ObjectList {
	lists := make([]client.ObjectList, len(names))
	for i, name := range names {
		lists[i] = &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: group.String(), Kind: name + "List"}}
	}
	return lists
}

var sessionKinds = kinds(corev1.SchemeGroupVersion, "Namespace")

type sessionTopic struct {
	Context    string   `json:"context"`
	Namespace  string   `json:"namespace"`
	Namespaces []string `json:"namespaces"`
}

func (s *Server) session(ctx context.Context, r request) (any, error) {
	var list corev1.NamespaceList
	if err := r.client.Kube.List(ctx, &list); err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	home := s.connection()
	topic := sessionTopic{home.Context, home.Client.Namespace, []string{home.Client.Namespace}}
	for _, namespace := range list.Items {
		topic.Namespaces = append(topic.Namespaces, namespace.Name)
	}
	return topic, nil
}

var catalogKinds = kinds(v1beta1.GroupVersion, "ClusterServiceClass", "ClusterServicePlan", "ServiceClass", "ServicePlan")

func catalog(ctx context.Context, r request) (any, error) {
	return r.client.Catalog(ctx, services.Filter{})
}

// instanceKinds include those that an instance's health usually depends on.
var instanceKinds = slices.Concat(
	kinds(v1beta1.GroupVersion, "ServiceInstance", "ServiceBinding"),
	kinds(templatev1.GroupVersion, "TemplateInstance"),
	kinds(appsv1.SchemeGroupVersion, "Deployment", "StatefulSet"),
	kinds(corev1.SchemeGroupVersion, "Pod", "PersistentVolumeClaim", "Service", "Secret", "ConfigMap"))

type instancesTopic struct {
	Instances []services.Instance `json:"instances"`
	Bindings  []services.Binding  `json:"bindings"`
}

func instances(ctx context.Context, r request) (_ any, err error) {
	var topic instancesTopic
	if topic.Instances, err = r.client.Instances(ctx); err == nil {
		topic.Bindings, err = r.client.Bindings(ctx)
	}
	for i, instance := range topic.Instances {
		topic.Instances[i].Status = instanceStatus(instance)
	}
	return topic, err
}

var pictureKinds = slices.Concat(instanceKinds, kinds(v1beta1.GroupVersion, "ClusterServiceBroker"), kinds(corev1.SchemeGroupVersion, "Event"))

// pictureTopic is an instance with all that it comes from and leads to.
type pictureTopic struct {
	Instance services.InstanceDetail `json:"instance"`
	Broker   *services.Broker        `json:"broker,omitempty"`
	Class    *services.Class         `json:"class,omitempty"`
	Plan     *services.Plan          `json:"plan,omitempty"`
	Parts    []services.Part         `json:"parts,omitempty"`
	Bindings []bindingTopic          `json:"bindings,omitempty"`
	Sites    []connect.Site          `json:"sites,omitempty"`
	Ports    []ports.Port            `json:"ports,omitempty"`
	// Data is set for one that is ready and has a volume.
	Data *dataTopic `json:"data,omitempty"`
	// CannotBind says why the instance can get no binding now.
	CannotBind string `json:"cannotBind,omitempty"`
	// Abandon is the command that lets go of an instance that is being deleted.
	Abandon string `json:"abandon,omitempty"`
}

type bindingTopic struct {
	services.BindingDetail
	// SecretVersion tells the page when to read again the credentials that it has revealed.
	SecretVersion string `json:"secretVersion,omitempty"`
}

// picture reads nothing if there is no such instance. Whatever else is missing or forbidden is left out.
func (s *Server) picture(ctx context.Context, r request) (any, error) {
	name := r.PathValue("name")
	instance, err := r.client.Instance(ctx, name)
	if failure.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}

	instance.Status = instanceStatus(instance.Instance)
	topic := pictureTopic{Instance: instance, Ports: ports.OfInstance(ctx, r.client.Kube, r.client.Namespace, name)}
	if instance.Status.State == services.Deleting {
		topic.Abandon = shellescape.QuoteCommand(append([]string{"tsbup", "deprovision", name, "--abandon"}, s.flagsFor(r.client.Namespace)...))
	}
	if err := r.client.CheckBindable(ctx, name); err != nil {
		topic.CannotBind = err.Error()
	}
	if plan, err := r.client.PlanOf(ctx, name); err == nil {
		topic.Plan = &plan
	}
	brokers, _ := r.client.Brokers(ctx)
	if i := slices.IndexFunc(brokers, func(broker services.Broker) bool { return broker.Name == instance.Broker }); i >= 0 {
		topic.Broker = &brokers[i]
	}
	if class, err := r.client.ClassOf(ctx, name); err == nil {
		topic.Class = &class
	}
	for _, binding := range instance.Bindings {
		if detail, err := r.client.Binding(ctx, binding.Name); err == nil {
			detail.Status = operationStatus(detail.Status, detail.Created)
			topic.Bindings = append(topic.Bindings, bindingTopic{detail, r.client.SecretVersion(ctx, binding)})
		}
	}
	if topic.Parts, _ = r.client.Parts(ctx, name); len(topic.Parts) > 0 {
		if instance.Status.Ready && slices.ContainsFunc(topic.Parts, func(part services.Part) bool { return part.Kind == "PersistentVolumeClaim" }) {
			topic.Data = s.dataOf(ctx, r, name)
		}
		sites, _ := connect.Sites(ctx, r.client.Kube, r.client.Namespace)
		topic.Sites = slices.DeleteFunc(sites, func(site connect.Site) bool {
			return !slices.ContainsFunc(topic.Parts, func(part services.Part) bool { return part.Kind == "Service" && part.Name == site.Service })
		})
	}
	return topic, nil
}

var clusterKinds = slices.Concat(
	kinds(v1beta1.GroupVersion, "ClusterServiceBroker", "ServiceBroker"),
	kinds(apiregistrationv1.SchemeGroupVersion, "APIService"),
	kinds(tsbupv1alpha1.GroupVersion, "TemplateBroker"),
	kinds(corev1.SchemeGroupVersion, "Node"))

type clusterTopic struct {
	Cluster *cluster.Cluster  `json:"cluster"`
	Brokers []services.Broker `json:"brokers,omitempty"`
	Version string            `json:"version"`
}

func (s *Server) cluster(ctx context.Context, r request) (any, error) {
	brokers, _ := r.client.Brokers(ctx) // If the catalog is down, its component says so.
	cluster, err := s.options.Status(ctx)
	return clusterTopic{cluster, brokers, version.String()}, err
}

// The page has one badge for an object, and so these states besides the catalog's.
const (
	// stuck is Pending on something that needs a person. A command would have given up waiting.
	stuck services.State = "Stuck"
	// starting and down are Ready by the catalog, but not by the instance's objects.
	starting services.State = "Starting"
	down     services.State = "Down"
)

func operationStatus(status services.Status, created metav1.Time) services.Status {
	if status.Stuck(time.Since(created.Time)) {
		status.State = stuck
	}
	return status
}

func instanceStatus(instance services.Instance) services.Status {
	switch health := instance.Health; {
	case instance.Status.Ready && health.State == services.Unhealthy:
		return services.Status{State: down, Message: health.Message}
	case instance.Status.Ready && health.State == services.Starting:
		return services.Status{State: starting, Message: health.Message}
	}
	return operationStatus(instance.Status, instance.Created)
}
