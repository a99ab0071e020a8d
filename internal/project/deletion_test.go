//go:build integration

package project

import (
	"context"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

// The deletions of a command that was killed go on while the next start plans.

func TestALeftoverMayGoBetweenThePlanAndItsRemoval(t *testing.T) {
	c := newCheckout(t)
	broker := osbtest.New(t, osbtest.Service(c.Namespace, "small"))
	c.write(config.FileName, "brokers: {$NS: {url: %q}}\nservices: {a: {class: $NS}}", broker.URL)
	c.start()
	namesake := v1beta1.NewBroker(c.Namespace, c.Namespace)
	namesake.BrokerSpec().URL = broker.URL
	if err := cluster.Client.Create(t.Context(), namesake); err != nil {
		t.Fatal(err)
	}

	c.write(config.FileName, "name: empty")
	c.Prune = true
	c.before("leftovers", func(ctx context.Context, prune func(context.Context, steps.Reporter) error) error {
		return prune(ctx, c)
	})
	c.start()
	c.expectInstances()
	c.get(c.Namespace, namesake)
}

func TestAServiceThatIsBeingDeletedIsMadeAnew(t *testing.T) {
	c := newCheckout(t)
	broker := osbtest.New(t, osbtest.Service(c.Namespace, "small"))
	c.write(config.FileName, "brokers: {$NS: {url: %q}}\nservices: {a: {class: $NS}}", broker.URL)
	c.start()
	var old, anew v1beta1.ServiceInstance
	var binding v1beta1.ServiceBinding
	c.get("a", &old)
	c.get("a", &binding)
	if err := cluster.Client.Delete(t.Context(), old.DeepCopy()); err != nil {
		t.Fatal(err)
	}

	// Its binding holds it, and with it the data. That is for the user to give up.
	if err := c.try(t.Context()); err == nil || !strings.Contains(err.Error(), "instance a still has bindings") {
		t.Fatalf("got %v", err)
	}

	c.before("deletion of a", func(ctx context.Context, _ func(context.Context, steps.Reporter) error) error {
		return client.IgnoreNotFound(cluster.Client.Delete(ctx, &binding))
	})
	c.expectChanges("created service a")
	if c.get("a", &anew); anew.UID == old.UID {
		t.Error("the instance is the old one")
	}
}
