package component

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	tsbupv1alpha1 "github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/kube/pki"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
	brokeroperator "github.com/tsbup/tsbup/internal/templatebroker/operator"
)

// The names of the template broker, and of the templates that its operator installs.
const (
	Broker   = "template-service-broker"
	Starters = "starter-templates"
)

const (
	operator = "operator"
	// deregisterTimeout is how long the catalog gets to let go of the broker.
	deregisterTimeout = 30 * time.Second
)

func broker() Component {
	return Component{
		Name: Broker, Needs: Catalog, Default: true, Servers: []string{operator, "broker"},
		values: brokerValues, service: Broker, crds: []string{"templates.template.openshift.io/v1"},
		postInstall: deployBrokerEarly,
		running:     func(c *Cluster) []ready.Check { return []ready.Check{c.Workloads.Deployment(Broker, operator)} },
		usable:      brokerUsable, preDelete: unregisterBroker, dependents: (*Cluster).templateInstances,
	}
}

func starters() Component {
	return Component{Name: Starters, Needs: Broker, Default: true, usable: func(c *Cluster) []ready.Check {
		return []ready.Check{c.brokerCondition(tsbupv1alpha1.ConditionStartersInstalled)}
	}}
}

type specValues struct {
	Components []tsbupv1alpha1.Component `json:"components"`
}

func brokerValues(s Settings) any {
	v := struct {
		podValues
		Broker *specValues `json:"broker,omitempty"`
	}{podValues: commonValues(s)}
	if !s.Enabled(Starters) {
		v.Broker = &specValues{[]tsbupv1alpha1.Component{tsbupv1alpha1.ComponentServer, tsbupv1alpha1.ComponentRegistration}}
	}
	return v
}

// deployBrokerEarly saves a new broker the wait for its operator. It does wait until the operator
// has a node, since the broker tolerates every taint, and a pod that comes before the network backs off.
func deployBrokerEarly(ctx context.Context, c *Cluster, s Settings, r steps.Reporter) error {
	ownImage := slices.ContainsFunc(s.Set, func(set string) bool { return strings.HasPrefix(set, Broker+".image") })
	err := c.Client.Get(ctx, client.ObjectKey{Namespace: Broker, Name: Broker}, &appsv1.DaemonSet{})
	if ownImage || !apierrors.IsNotFound(err) {
		return nil
	}
	if err := c.Await(ctx, r, c.Workloads.Scheduled(Broker, operator)); err != nil {
		return err
	}
	broker, err := c.templateBroker(ctx)
	if err == nil && slices.Contains(broker.Spec.Components, tsbupv1alpha1.ComponentServer) {
		options := brokeroperator.Options{Namespace: Broker, Image: s.Image, ImagePullPolicy: string(commonValues(s).ImagePullPolicy)}
		_ = options.DeployServer(ctx, c.Client, broker) // The operator does the same, and reports what is in the way.
	}
	return nil
}

// brokerUsable does not rest on the TemplateBroker's Ready alone, which stays
// as it was through a restart, an upgrade or a new certificate until the operator catches up.
func brokerUsable(c *Cluster) []ready.Check {
	return []ready.Check{
		c.ifWanted(tsbupv1alpha1.ComponentServer, ready.Check{Run: c.brokerImageCurrent, Watch: []client.ObjectList{&appsv1.DaemonSetList{}}, Namespace: Broker}),
		c.ifWanted(tsbupv1alpha1.ComponentServer, c.Workloads.DaemonSet(Broker, Broker)),
		c.brokerCondition(tsbupv1alpha1.ConditionReady),
		c.ifWanted(tsbupv1alpha1.ComponentRegistration, ready.Check{Run: c.brokerTrusted}),
	}
}

func (c *Cluster) templateBroker(ctx context.Context) (*tsbupv1alpha1.TemplateBroker, error) {
	broker := &tsbupv1alpha1.TemplateBroker{}
	return broker, c.Client.Get(ctx, client.ObjectKey{Name: tsbupv1alpha1.TemplateBrokerName}, broker)
}

func registration() *v1beta1.ClusterServiceBroker {
	return &v1beta1.ClusterServiceBroker{ObjectMeta: metav1.ObjectMeta{Name: tsbupv1alpha1.TemplateBrokerName}}
}

// ifWanted lets check pass if the user has taken part out of the TemplateBroker.
func (c *Cluster) ifWanted(part tsbupv1alpha1.Component, check ready.Check) ready.Check {
	run := check.Run
	check.Run = func(ctx context.Context) error {
		if broker, err := c.templateBroker(ctx); err != nil || !slices.Contains(broker.Spec.Components, part) {
			return err
		}
		return run(ctx)
	}
	return check
}

func (c *Cluster) brokerImageCurrent(ctx context.Context) error {
	broker, err := c.templateBroker(ctx)
	if err != nil {
		return err
	}
	var deployment appsv1.Deployment
	if err := c.Client.Get(ctx, client.ObjectKey{Namespace: Broker, Name: operator}, &deployment); err != nil {
		return err
	}
	var daemons appsv1.DaemonSet
	if err := c.Client.Get(ctx, client.ObjectKey{Namespace: Broker, Name: Broker}, &daemons); client.IgnoreNotFound(err) != nil {
		return err
	}
	wanted := cmp.Or(broker.Spec.Image, deployment.Spec.Template.Spec.Containers[0].Image)
	if containers := daemons.Spec.Template.Spec.Containers; len(containers) == 0 || containers[0].Image != wanted {
		return errors.New("the operator has not deployed the broker yet")
	}
	return nil
}

func (c *Cluster) brokerTrusted(ctx context.Context) error {
	data, err := c.certificate(ctx, broker())
	if err != nil {
		return err
	}
	registered := registration()
	if err := c.Client.Get(ctx, client.ObjectKeyFromObject(registered), registered); err != nil {
		return err
	}
	if !bytes.Contains(registered.Spec.CABundle, data[pki.CAKey]) {
		return errors.New("the catalog does not have the broker's new certificate yet")
	}
	return nil
}

func (c *Cluster) brokerCondition(name string) ready.Check {
	return ready.Check{Watch: []client.ObjectList{&tsbupv1alpha1.TemplateBrokerList{}}, Run: func(ctx context.Context) error {
		broker, err := c.templateBroker(ctx)
		if err != nil {
			return err
		}
		switch condition := meta.FindStatusCondition(broker.Status.Conditions, name); {
		case condition == nil || broker.Status.ObservedGeneration != broker.Generation:
			return fmt.Errorf("TemplateBroker %s has no current condition %s", broker.Name, name)
		case condition.Reason == brokeroperator.ReasonListing:
			return transientError{fmt.Errorf("TemplateBroker %s: %s", broker.Name, condition.Message)}
		case condition.Status != metav1.ConditionTrue:
			return fmt.Errorf("TemplateBroker %s: %s", broker.Name, condition.Message)
		}
		return nil
	}}
}

// unregisterBroker deletes the TemplateBroker first, or the operator would register the broker again.
func unregisterBroker(ctx context.Context, c *Cluster, _ Settings, r steps.Reporter) error {
	if err := c.delete(ctx, &tsbupv1alpha1.TemplateBroker{ObjectMeta: metav1.ObjectMeta{Name: tsbupv1alpha1.TemplateBrokerName}}); err != nil {
		return err
	}
	if err := ignoreAbsent(brokeroperator.RemoveStarters(ctx, c.Client)); err != nil {
		return err
	}
	if c.catalogDown(ctx) != nil {
		return nil // Which was reported when the instances were looked for.
	}
	gone := c.gone("ClusterServiceBroker", registration())
	ctx, cancel := context.WithTimeout(ctx, deregisterTimeout)
	defer cancel()
	return c.Await(ctx, r, ready.Check{Run: func(ctx context.Context) error {
		return cmp.Or(c.delete(ctx, registration()), gone.Run(ctx))
	}})
}

// templateInstances returns the instances of the broker's classes, with their bindings.
func (c *Cluster) templateInstances(ctx context.Context) (dependents, error) {
	var classes v1beta1.ClusterServiceClassList
	all, err := c.allInstances(ctx)
	if err := cmp.Or(err, c.Client.List(ctx, &classes)); err != nil {
		return dependents{}, err
	}
	ofBroker := map[string]bool{}
	for _, class := range classes.Items {
		ofBroker[class.Name] = class.Spec.ClusterServiceBrokerName == registration().Name
	}
	all.instances = slices.DeleteFunc(all.instances, func(instance v1beta1.ServiceInstance) bool {
		ref := instance.Spec.ClusterServiceClassRef
		return ref == nil || !ofBroker[ref.Name]
	})
	all.bindings = slices.DeleteFunc(all.bindings, func(binding v1beta1.ServiceBinding) bool {
		return !slices.ContainsFunc(all.instances, func(instance v1beta1.ServiceInstance) bool {
			return instance.Namespace == binding.Namespace && instance.Name == binding.Spec.InstanceRef.Name
		})
	})
	return all, nil
}
