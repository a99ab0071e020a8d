package services

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
)

// goal is what a wait is for.
type goal int

const (
	untilReady goal = iota
	untilGone
)

// inspect returns the word for obj's kind, an empty list of that kind, and obj's status.
func inspect(obj client.Object) (string, client.ObjectList, Status) {
	switch obj := obj.(type) {
	case *v1beta1.ServiceInstance:
		return "instance", &v1beta1.ServiceInstanceList{}, operationStatus(obj, &obj.Status.OperationStatus)
	case *v1beta1.ServiceBinding:
		return "binding", &v1beta1.ServiceBindingList{}, operationStatus(obj, &obj.Status.OperationStatus)
	case *v1beta1.ServiceBroker:
		return "broker", &v1beta1.ServiceBrokerList{}, brokerStatus(obj)
	default:
		return "broker", &v1beta1.ClusterServiceBrokerList{}, brokerStatus(obj.(v1beta1.Broker))
	}
}

// await waits until obj meets the goal, and returns it as it then is. It gives
// up early, with the broker's words, on a failure or after a [stuckTimeout].
func await[T client.Object](ctx context.Context, c *Client, obj T, goal goal) (T, error) {
	kind, list, status := inspect(obj)
	if c.NoWait || goal == untilReady && status.Ready {
		return obj, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	versions, broken := make(chan client.Object), make(chan error, 1)
	go func() {
		broken <- kube.Until(ctx, c.Kube, obj, list, func(version client.Object) bool {
			select {
			case versions <- version:
			case <-ctx.Done():
			}
			return false
		})
	}()

	latest, name := obj, obj.GetName()
	giveUp := func(how string) (T, error) {
		err := fmt.Errorf("%s %s %s: %s", kind, name, how, cmp.Or(status.Message, status.Reason, "the catalog's controller has not picked it up"))
		return latest, failure.Hint(err, "see its state with: tsbup describe %s %s%s", kind, name, namespaceFlag(obj.GetNamespace()))
	}
	var (
		reported string
		// A failure comes and goes as it is retried, so its clock is not reset.
		firstSeen = map[time.Duration]time.Time{}
		stuck     <-chan time.Time
	)
	for {
		select {
		case err := <-broken:
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return giveUp("is still " + string(status.State) + " after the time-out")
			}
			return latest, fmt.Errorf("wait for %s %s: %w", kind, name, err)
		case <-stuck:
			return giveUp("is stuck")
		case version := <-versions:
			if version == nil || version.GetUID() != obj.GetUID() {
				if goal == untilGone {
					return latest, nil
				}
				return latest, fmt.Errorf("%s %s was deleted", kind, name)
			}
			latest = version.(T)
			_, _, status = inspect(latest)
		}

		switch {
		case goal == untilGone:
		case status.Ready:
			return latest, nil
		case status.State == Failed && !retryQueued(latest):
			return giveUp("failed")
		case status.State == Deleting:
			return latest, fmt.Errorf("%s %s is being deleted", kind, name)
		}
		if status.Message != "" && status.Message != reported {
			reported = status.Message
			c.report(kind, name, reported)
		}
		stuck = nil
		if timeout, found := stuckTimeout(status); found {
			firstSeen[timeout] = cmp.Or(firstSeen[timeout], time.Now())
			stuck = time.After(timeout - time.Since(firstSeen[timeout]))
		}
	}
}

// namespaceFlag returns what a suggested command needs in order to act in namespace.
func namespaceFlag(namespace string) string {
	if namespace == "" || namespace == metav1.NamespaceDefault {
		return ""
	}
	return " -n " + namespace
}
