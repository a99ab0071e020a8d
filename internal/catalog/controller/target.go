package controller

import (
	"cmp"
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/catalog/parameters"
	"github.com/tsbup/tsbup/internal/osb"
)

// brokerTarget is where a request goes.
type brokerTarget struct {
	broker v1beta1.Broker
	class  v1beta1.Class
	// plan is the one that the broker has the instance on. It is empty if it is gone.
	plan v1beta1.Plan
	// wantedPlan is the spec's. It is set only for a provision or an update.
	wantedPlan v1beta1.Plan
	osb.Target
	// revision is the instance's, from before the request.
	revision string
}

// targetOf returns where an instance is, going by the plan that the broker last
// accepted, or else was last asked for. The spec's may not even exist.
func (c *catalog) targetOf(ctx context.Context, instance *v1beta1.ServiceInstance) (brokerTarget, error) {
	class, err := lookup.Class(ctx, c.cache, instance)
	if err != nil {
		return brokerTarget{}, err
	}
	broker := v1beta1.NewBroker(class.GetNamespace(), class.BrokerName())
	if err := c.cache.Get(ctx, client.ObjectKeyFromObject(broker), broker); apierrors.IsNotFound(err) {
		return brokerTarget{}, blocked(v1beta1.ReasonReferencesNonexistentBroker, "there is no broker %q", class.BrokerName())
	} else if err != nil {
		return brokerTarget{}, err
	}

	id := planID(cmp.Or(instance.Status.ExternalProperties, instance.Status.InProgressProperties))
	plan := v1beta1.NewPlan(class.GetNamespace(), "")
	for _, key := range entriesInUse(instance, onPlan) {
		if candidate := v1beta1.NewPlan(key.Namespace, key.Name); c.cache.Get(ctx, key, candidate) == nil && candidate.EntrySpec().ExternalID == id {
			plan = candidate
			break
		}
	}
	return brokerTarget{broker: broker, class: class, plan: plan, revision: lookup.Revision(instance), Target: osb.Target{
		InstanceID: instance.Spec.ExternalID,
		ServiceID:  class.EntrySpec().ExternalID,
		PlanID:     id,
		User:       (*osb.Identity)(instance.Spec.UserInfo),
	}}, nil
}

func planID(properties *v1beta1.ServiceInstancePropertiesState) string {
	if properties == nil {
		return ""
	}
	return cmp.Or(properties.ClusterServicePlanExternalID, properties.ServicePlanExternalID)
}

// pollingLimit returns how long an operation may take: the plan's limit, if that is shorter than ours.
func (target brokerTarget) pollingLimit(ours time.Duration) time.Duration {
	if theirs := target.plan.PlanSpec().MaximumPollingDuration; theirs != nil {
		return min(theirs.Duration, ours)
	}
	return ours
}

// retrievable reports whether the broker lets the instance or binding be fetched.
func (target brokerTarget) retrievable() bool {
	if target.BindingID != "" {
		return target.class.ClassSpec().BindingRetrievable
	}
	return target.class.ClassSpec().InstancesRetrievable
}

func (target brokerTarget) deletion(ctx context.Context, broker *osb.Client) (osb.Result, error) {
	return broker.Delete(ctx, target.Target)
}

// brokerContext tells a broker where an instance is. It also returns the ID of the namespace.
// The UID of kube-system is the cluster's ID: it lasts as long, and needs no storing.
func (c *catalog) brokerContext(ctx context.Context, namespace, instance string) (osb.Context, string, error) {
	clusterID, err := c.namespaceUID(ctx, metav1.NamespaceSystem)
	if err != nil {
		return osb.Context{}, "", err
	}
	own, err := c.namespaceUID(ctx, namespace)
	return osb.Context{Platform: osb.PlatformKubernetes, Namespace: namespace, ClusterID: clusterID, InstanceName: instance}, own, err
}

// namespaceUID remembers an answer for less than the five seconds that Kubernetes takes to delete a namespace.
func (c *catalog) namespaceUID(ctx context.Context, name string) (string, error) {
	if uid, known := c.namespaceUIDs.Get(name); known {
		return uid.(string), nil
	}
	namespace, err := c.namespace(ctx, name)
	if err != nil {
		return "", err
	}
	if namespace.DeletionTimestamp == nil {
		c.namespaceUIDs.Set(name, string(namespace.UID), 3*time.Second)
	}
	return string(namespace.UID), nil
}

// sources is what a resource's parametersFrom gave. It is read once in a reconciliation, so that the
// decision, the request and what is redacted all agree. A later change brings another reconciliation.
type sources struct {
	done bool
	list []parameters.Source
	err  error
}

func (s *sources) read(ctx context.Context, c *catalog, namespace string, spec *v1beta1.RequestSpec) ([]parameters.Source, error) {
	if !s.done {
		s.done = true
		s.list, s.err = c.readSources(ctx, namespace, spec.ParametersFrom)
	}
	return s.list, s.err
}

// assemble returns the parameters of an instance or binding in namespace.
func (s *sources) assemble(ctx context.Context, c *catalog, namespace string, spec *v1beta1.RequestSpec, defaults *runtime.RawExtension) (parameters.Set, error) {
	list, err := s.read(ctx, c, namespace, spec)
	if err != nil {
		return parameters.Set{}, err
	}
	set, err := parameters.Assemble(defaults, spec.Parameters, list)
	return set, badParameters(err)
}

func (c *catalog) readSources(ctx context.Context, namespace string, refs []v1beta1.ParametersFromSource) ([]parameters.Source, error) {
	var list []parameters.Source
	var size int
	for _, from := range refs {
		ref := from.SecretKeyRef
		data, err := c.secretData(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, v1beta1.ReasonErrorWithParameters)
		if err != nil {
			return nil, err
		}
		value, found := data[ref.Key]
		if !found {
			return nil, blocked(v1beta1.ReasonErrorWithParameters, "the Secret %s has no key %q", ref.Name, ref.Key)
		}
		list = append(list, parameters.Source{Name: fmt.Sprintf("key %q of Secret %s", ref.Key, ref.Name), JSON: value})
		if size += len(value); size > parameters.MaxBytes {
			break // These are enough for a refusal.
		}
	}
	return list, nil
}

func badParameters(err error) error {
	if err == nil {
		return nil
	}
	return blocked(v1beta1.ReasonErrorWithParameters, "%v", err)
}

// parametersChanged reports whether the Secrets that spec names no longer give what was last sent.
func parametersChanged(ctx context.Context, res resource, spec *v1beta1.RequestSpec, sent *v1beta1.PropertiesState) bool {
	if len(spec.ParametersFrom) == 0 || sent == nil {
		return false
	}
	set, err := res.parameters(ctx)
	return err != nil || set.Checksum() != sent.ParameterChecksum // Preparing the request meets the same error, and reports it.
}

func properties(set parameters.Set, spec *v1beta1.RequestSpec) v1beta1.PropertiesState {
	return v1beta1.PropertiesState{Parameters: set.Redact(), ParameterChecksum: set.Checksum(), UserInfo: spec.UserInfo}
}
