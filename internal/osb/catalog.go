package osb

import "encoding/json"

// Catalog is what a broker offers.
type Catalog struct {
	Services []Service `json:"services"`
}

// Service is a service offering. Its ID is its only stable identity.
type Service struct {
	ID                   string          `json:"id"`
	Name                 string          `json:"name"`
	Description          string          `json:"description"`
	Tags                 []string        `json:"tags,omitempty"`
	Requires             []string        `json:"requires,omitempty"`
	Bindable             bool            `json:"bindable"`
	InstancesRetrievable bool            `json:"instances_retrievable,omitempty"`
	BindingsRetrievable  bool            `json:"bindings_retrievable,omitempty"`
	AllowContextUpdates  bool            `json:"allow_context_updates,omitempty"`
	PlanUpdatable        bool            `json:"plan_updateable,omitempty"`
	Metadata             json.RawMessage `json:"metadata,omitempty"`
	Plans                []Plan          `json:"plans"`
}

// Plan is one way to have a [Service].
type Plan struct {
	ID          string          `json:"id"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`
	// Free is true if absent.
	Free *bool `json:"free,omitempty"`
	// Bindable and PlanUpdatable override the service's, if present.
	Bindable         *bool `json:"bindable,omitempty"`
	PlanUpdatable    *bool `json:"plan_updateable,omitempty"`
	BindingRotatable bool  `json:"binding_rotatable,omitempty"`
	// MaximumPollingDuration is in seconds.
	MaximumPollingDuration int64            `json:"maximum_polling_duration,omitempty"`
	MaintenanceInfo        *MaintenanceInfo `json:"maintenance_info,omitempty"`
	Schemas                Schemas          `json:"schemas,omitzero"`
}

// MaintenanceInfo is the version of what a plan deploys.
type MaintenanceInfo struct {
	Version     string `json:"version"`
	Description string `json:"description,omitempty"`
}

// Schemas describes the parameters that a plan takes.
type Schemas struct {
	Instance InstanceSchemas `json:"service_instance,omitzero"`
	Binding  BindingSchemas  `json:"service_binding,omitzero"`
}

// InstanceSchemas describes the parameters of a provision and of an update.
type InstanceSchemas struct {
	Create Schema `json:"create,omitzero"`
	Update Schema `json:"update,omitzero"`
}

// BindingSchemas describes the parameters of a bind.
type BindingSchemas struct {
	Create Schema `json:"create,omitzero"`
}

// Schema holds a JSON schema, draft 4 or later, with no external references.
type Schema struct {
	Parameters json.RawMessage `json:"parameters,omitempty"`
}
