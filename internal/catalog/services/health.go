package services

import (
	"context"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

// HealthState says whether an instance works now. Its [Status] only tells how its last operation ended.
type HealthState string

// The values of [HealthState].
const (
	Healthy HealthState = "Healthy"
	// Starting is for an instance whose pods are on their way.
	Starting  HealthState = "Starting"
	Unhealthy HealthState = "Unhealthy"
	// HealthUnknown is for an instance of another broker than the template broker, and for a user who may not look.
	HealthUnknown HealthState = "Unknown"
)

// Health is the state of an instance's objects and pods.
type Health struct {
	State HealthState `json:"state"`
	// Message names each object that is not ready, and why.
	Message string `json:"message,omitempty"`
	// Repairable is true if an object is missing, was scaled to 0 or has failed, which [Client.Repair] undoes.
	Repairable bool `json:"repairable,omitempty"`
}

// Health returns the health of the named instance. [Client.Instances] has that of a whole namespace.
func (c *Client) Health(ctx context.Context, name string) (Health, error) {
	instance, err := c.getInstance(ctx, name)
	if err != nil {
		return Health{}, err
	}
	return c.inspector().inspect(ctx, instance, c.recordedOffer(ctx, instance)).health, ctx.Err()
}

// inspection is what the template broker's objects tell of an instance.
type inspection struct {
	health   Health
	template *Template
}

func (in *inspector) inspect(ctx context.Context, instance *v1beta1.ServiceInstance, o offer) inspection {
	found := inspection{health: Health{State: HealthUnknown}}
	if o.class == nil || metadataOf(o.class).Template == "" || instance.DeletionTimestamp != nil {
		return found
	}
	record, err := in.templateInstance(ctx, instance)
	provisioned := instance.Status.ProvisionStatus == v1beta1.Provisioned
	switch {
	case err != nil:
	case record == nil && provisioned:
		found.health = Health{State: Unhealthy, Message: "its TemplateInstance was deleted, and its objects with it"}
	case record == nil:
	case provisioned:
		found = inspection{in.health(ctx, record), in.templateOf(ctx, record, o.class)}
	case instance.Status.CurrentOperation != "":
		found.health.State = Starting
	}
	return found
}

func (in *inspector) health(ctx context.Context, record *templatev1.TemplateInstance) Health {
	parts := in.parts(ctx, record, true)
	health := Health{State: Healthy}
	var problems []string
	for _, part := range parts {
		switch {
		case part.optional && !part.repairable, part.Status.State == Ready, part.Status.State == Unknown:
			continue
		case part.Status.State == Failed:
			health.State = Unhealthy
		case health.State == Healthy:
			health.State = Starting
		}
		health.Repairable = health.Repairable || part.repairable
		what := part.Kind + " " + part.Name
		if state := record.Spec.Secret; state != nil && part.Name == state.Name {
			what = "the Secret with its parameters" // Its name is a GUID.
		}
		problems = append(problems, what+": "+part.Status.Message)
	}
	health.Message = strings.Join(problems, "; ")

	if health.State == Healthy && slices.ContainsFunc(parts, func(p Part) bool { return p.Status.State == Unknown && !p.optional }) {
		health.State = HealthUnknown
	}
	return health
}
