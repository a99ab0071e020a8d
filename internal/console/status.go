package console

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/internal/catalog/services"
)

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
