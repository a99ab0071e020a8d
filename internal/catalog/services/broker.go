package services

import (
	"context"
	"net/url"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/failure"
)

// Broker is a registered Open Service Broker.
type Broker struct {
	Name string `json:"name"`
	// Namespace is empty if it serves the whole cluster.
	Namespace string       `json:"namespace,omitempty"`
	URL       string       `json:"url"`
	Status    Status       `json:"status"`
	Synced    *metav1.Time `json:"synced,omitempty"`
	Created   metav1.Time  `json:"created"`
}

// BrokerDetail is a [Broker] with the names of the classes that it offers.
type BrokerDetail struct {
	Broker
	Classes []string `json:"classes"`
	Events  []Event  `json:"events,omitempty"`
}

// Brokers lists the cluster's brokers and then the namespace's.
func (c *Client) Brokers(ctx context.Context, opts ...client.ListOption) ([]Broker, error) {
	brokers, err := c.brokers(ctx, opts...)
	views := make([]Broker, len(brokers))
	for i, broker := range brokers {
		views[i] = brokerView(broker)
	}
	return views, err
}

// Broker returns the named broker.
func (c *Client) Broker(ctx context.Context, name string) (BrokerDetail, error) {
	broker, err := c.findBroker(ctx, name)
	if err != nil {
		return BrokerDetail{}, err
	}
	return c.brokerDetail(ctx, broker)
}

func (c *Client) brokerDetail(ctx context.Context, broker v1beta1.Broker) (BrokerDetail, error) {
	detail := BrokerDetail{Broker: brokerView(broker), Classes: []string{}, Events: c.events(ctx, broker)}
	classes, err := c.Catalog(ctx, Filter{Broker: broker.GetName()})
	for _, class := range classes {
		if class.Namespace == broker.GetNamespace() {
			detail.Classes = append(detail.Classes, class.Name)
		}
	}
	return detail, err
}

func (c *Client) brokers(ctx context.Context, opts ...client.ListOption) ([]v1beta1.Broker, error) {
	var all []v1beta1.Broker
	for _, scope := range c.scopes() {
		brokers, err := lookup.Brokers(ctx, c.Kube, scope, opts...)
		if err != nil {
			return nil, err
		}
		all = append(all, brokers...)
	}
	return all, nil
}

func (c *Client) findBroker(ctx context.Context, name string) (v1beta1.Broker, error) {
	brokers, err := c.brokers(ctx)
	if err != nil {
		return nil, err
	}
	known := make([]string, len(brokers))
	for i, broker := range brokers {
		known[i] = broker.GetName()
	}
	if i := slices.Index(known, name); i >= 0 {
		return brokers[i], nil
	}
	return nil, failure.Hint(failure.Suggest(failure.NotFoundf("there is no broker %q", name), name, known), "list the brokers with: tsbup get brokers")
}

func brokerView(broker v1beta1.Broker) Broker {
	address := broker.BrokerSpec().URL
	if parsed, err := url.Parse(address); err == nil {
		address = parsed.Redacted()
	}
	return Broker{
		Name:      broker.GetName(),
		Namespace: broker.GetNamespace(),
		URL:       address,
		Status:    brokerStatus(broker),
		Synced:    broker.BrokerStatus().LastCatalogRetrievalTime,
		Created:   broker.GetCreationTimestamp(),
	}
}
