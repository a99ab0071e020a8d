package services

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/failure"
)

// Registration says how to reach a broker. It is for the whole cluster, unless
// the client has [NamespaceScope].
type Registration struct {
	Name, URL string
	// BasicSecret or BearerSecret names a Secret in the client's namespace.
	BasicSecret, BearerSecret string
	CABundle                  []byte
	SkipTLS                   bool
	// ClassRestrictions and PlanRestrictions are in the syntax of label selectors.
	ClassRestrictions, PlanRestrictions []string
	// ManualRelist turns off the timed fetches of the catalog, whose interval is otherwise RelistInterval, if set.
	ManualRelist   bool
	RelistInterval time.Duration
	// ChangedParametersOnly has an update send only the parameters that changed.
	ChangedParametersOnly bool
	Labels, Annotations   map[string]string
}

// Register creates a broker, or changes the one of that name, and waits until its classes are listed.
func (c *Client) Register(ctx context.Context, r Registration) (BrokerDetail, error) {
	broker, _, err := c.placeBroker(ctx, r)
	if err != nil {
		return BrokerDetail{}, err
	}
	if broker, err = await(ctx, c, broker, untilReady); err != nil {
		return BrokerDetail{}, failure.Hint(err, "it stays registered, and is tried again; register it again to correct it, or: tsbup broker deregister %s", r.Name)
	}
	return c.brokerDetail(ctx, broker)
}

// EnsureBroker is [Client.Register] for a broker that may itself be starting: it
// waits out a catalog that cannot be fetched. It writes only if something differs.
func (c *Client) EnsureBroker(ctx context.Context, r Registration) (changed bool, err error) {
	broker, changed, err := c.placeBroker(ctx, r)
	if err != nil {
		return changed, err
	}
	const startUp = time.Minute
	for deadline := time.Now().Add(startUp); ; {
		broker, err = await(ctx, c, broker, untilReady)
		status := brokerStatus(broker)
		if status.State != Pending || status.Reason != v1beta1.ReasonErrorFetchingCatalog || ctx.Err() != nil || c.NoWait || time.Now().After(deadline) {
			return changed, err
		}
	}
}

func (c *Client) placeBroker(ctx context.Context, r Registration) (_ v1beta1.Broker, changed bool, _ error) {
	if err := checkName("broker", r.Name); err != nil {
		return nil, false, err
	}
	scope := ""
	if c.Scope == NamespaceScope {
		scope = c.Namespace
	}
	broker := v1beta1.NewBroker(scope, r.Name)
	err := c.Kube.Get(ctx, client.ObjectKeyFromObject(broker), broker)
	if client.IgnoreNotFound(err) != nil {
		return nil, false, fmt.Errorf("read broker %s: %w", r.Name, err)
	}
	before := broker.DeepCopyObject().(v1beta1.Broker)
	r.applyTo(broker, c.Namespace)
	switch {
	case apierrors.IsNotFound(err):
		return broker, true, c.create(ctx, broker)
	case equality.Semantic.DeepEqual(before, broker) && brokerStatus(broker).Ready:
		return broker, false, nil
	}
	return broker, true, c.relist(ctx, before, broker)
}

func (r Registration) applyTo(broker v1beta1.Broker, secretNamespace string) {
	broker.SetLabels(labels.Merge(broker.GetLabels(), r.Labels))
	broker.SetAnnotations(labels.Merge(broker.GetAnnotations(), r.Annotations))
	spec := broker.BrokerSpec()
	*spec = v1beta1.CommonServiceBrokerSpec{
		URL: r.URL, InsecureSkipTLSVerify: r.SkipTLS, CABundle: r.CABundle,
		RelistBehavior: v1beta1.RelistBehaviorDuration, RelistRequests: spec.RelistRequests,
	}
	if r.ChangedParametersOnly {
		spec.UpdateParameters = v1beta1.UpdateParametersChanged
	}
	if r.ManualRelist {
		spec.RelistBehavior = v1beta1.RelistBehaviorManual
	} else if r.RelistInterval != 0 {
		spec.RelistDuration = &metav1.Duration{Duration: r.RelistInterval}
	}
	if len(r.ClassRestrictions)+len(r.PlanRestrictions) > 0 {
		spec.CatalogRestrictions = &v1beta1.CatalogRestrictions{ServiceClass: r.ClassRestrictions, ServicePlan: r.PlanRestrictions}
	}

	switch broker := broker.(type) {
	case *v1beta1.ClusterServiceBroker:
		config := func(name string) *v1beta1.ClusterAuthConfig {
			return onlyIf(name, v1beta1.ClusterAuthConfig{SecretRef: &v1beta1.ObjectReference{Namespace: secretNamespace, Name: name}})
		}
		broker.Spec.AuthInfo = onlyIf(r.BasicSecret+r.BearerSecret, v1beta1.ClusterServiceBrokerAuthInfo{Basic: config(r.BasicSecret), Bearer: config(r.BearerSecret)})
	case *v1beta1.ServiceBroker:
		config := func(name string) *v1beta1.AuthConfig {
			return onlyIf(name, v1beta1.AuthConfig{SecretRef: &v1beta1.LocalObjectReference{Name: name}})
		}
		broker.Spec.AuthInfo = onlyIf(r.BasicSecret+r.BearerSecret, v1beta1.ServiceBrokerAuthInfo{Basic: config(r.BasicSecret), Bearer: config(r.BearerSecret)})
	}
}

// onlyIf returns value for an optional field, or nil if the setting that it comes from is empty.
func onlyIf[T any](setting string, value T) *T {
	if setting == "" {
		return nil
	}
	return &value
}

// Sync has a broker's catalog fetched now, and waits until its classes are listed.
func (c *Client) Sync(ctx context.Context, name string) (BrokerDetail, error) {
	broker, err := c.findBroker(ctx, name)
	if err != nil {
		return BrokerDetail{}, err
	}
	if err = c.relist(ctx, broker.DeepCopyObject().(v1beta1.Broker), broker); err == nil {
		broker, err = await(ctx, c, broker, untilReady)
	}
	if err != nil {
		return BrokerDetail{}, err
	}
	return c.brokerDetail(ctx, broker)
}

// relist stores what broker has that before has not, with a request to fetch its catalog.
func (c *Client) relist(ctx context.Context, before, broker v1beta1.Broker) error {
	broker.BrokerSpec().RelistRequests++
	if err := c.Kube.Patch(ctx, broker, client.MergeFrom(before)); err != nil {
		return fmt.Errorf("update broker %s: %w", broker.GetName(), err)
	}
	return nil
}

// Deregister deletes a broker that has no instances, and waits until it is gone with its classes.
func (c *Client) Deregister(ctx context.Context, name string) error {
	broker, err := c.findBroker(ctx, name)
	if err != nil {
		return err
	}
	// A deletion cannot be taken back, so look first. The controller holds the broker in any case.
	instances, _ := c.In(broker.GetNamespace()).Instances(ctx)
	instances = slices.DeleteFunc(instances, func(instance Instance) bool { return instance.Broker != name })
	if len(instances) > 0 {
		names := make([]string, len(instances))
		for i, instance := range instances {
			names[i] = instance.Namespace + "/" + instance.Name
		}
		return failure.Hint(fmt.Errorf("broker %s still has instances: %s", name, enumerate(names)),
			"deprovision them first, with --abandon if the broker is gone for good")
	}
	return c.remove(ctx, false, broker)
}
