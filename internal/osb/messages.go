package osb

// Context tells a broker where on the platform a request comes from.
type Context struct {
	Platform     string `json:"platform"`
	Namespace    string `json:"namespace,omitempty"`
	ClusterID    string `json:"clusterid,omitempty"`
	InstanceName string `json:"instance_name,omitempty"`
	// UnapprovedParameters is tsbup's extension. It says that the parameters may have
	// been changed by any editor of the namespace, and not by the originating user.
	UnapprovedParameters bool `json:"tsbup_unapproved_parameters,omitempty"`
}

// ProvisionRequest is the body of PUT on an instance.
type ProvisionRequest struct {
	ServiceID        string           `json:"service_id"`
	PlanID           string           `json:"plan_id"`
	OrganizationGUID string           `json:"organization_guid"`
	SpaceGUID        string           `json:"space_guid"`
	Context          Context          `json:"context,omitzero"`
	Parameters       map[string]any   `json:"parameters,omitempty"`
	MaintenanceInfo  *MaintenanceInfo `json:"maintenance_info,omitempty"`
}

// UpdateRequest is the body of PATCH on an instance. What is absent stays as it is.
type UpdateRequest struct {
	ServiceID string  `json:"service_id"`
	PlanID    string  `json:"plan_id,omitempty"`
	Context   Context `json:"context,omitzero"`
	// Parameters is left out if nil, and sent as {} if empty.
	Parameters      map[string]any   `json:"parameters,omitzero"`
	MaintenanceInfo *MaintenanceInfo `json:"maintenance_info,omitempty"`
	PreviousValues  PreviousValues   `json:"previous_values,omitzero"`
}

// PreviousValues describes an instance as it was before an update.
type PreviousValues struct {
	ServiceID       string           `json:"service_id,omitempty"`
	PlanID          string           `json:"plan_id,omitempty"`
	MaintenanceInfo *MaintenanceInfo `json:"maintenance_info,omitempty"`
}

// InstanceResponse is the answer to PUT and PATCH on an instance.
type InstanceResponse struct {
	DashboardURL string `json:"dashboard_url,omitempty"`
	Operation    string `json:"operation,omitempty"`
}

// Instance is the answer to GET on an instance.
type Instance struct {
	ServiceID    string         `json:"service_id,omitempty"`
	PlanID       string         `json:"plan_id,omitempty"`
	DashboardURL string         `json:"dashboard_url,omitempty"`
	Parameters   map[string]any `json:"parameters,omitempty"`
}

// BindRequest is the body of PUT on a binding.
type BindRequest struct {
	ServiceID string  `json:"service_id"`
	PlanID    string  `json:"plan_id"`
	Context   Context `json:"context,omitzero"`
	// AppGUID repeats BindResource.AppGUID for older brokers.
	AppGUID      string         `json:"app_guid,omitempty"`
	BindResource BindResource   `json:"bind_resource,omitzero"`
	Parameters   map[string]any `json:"parameters,omitempty"`
}

// BindResource identifies what a binding is for.
type BindResource struct {
	AppGUID string `json:"app_guid,omitempty"`
}

// Binding is the answer to PUT and GET on a binding.
type Binding struct {
	Credentials map[string]any `json:"credentials,omitempty"`
	// Parameters is only in the answer to GET.
	Parameters map[string]any `json:"parameters,omitempty"`
}

// OperationResponse is the body of a 202, and, empty, of a finished DELETE.
type OperationResponse struct {
	Operation string `json:"operation,omitempty"`
}

// State is how far an asynchronous operation has come.
type State string

// The states of an operation.
const (
	StateInProgress State = "in progress"
	StateSucceeded  State = "succeeded"
	StateFailed     State = "failed"
)

// LastOperation is the answer to a poll.
type LastOperation struct {
	State       State  `json:"state"`
	Description string `json:"description,omitempty"`
	// InstanceUsable and UpdateRepeatable are true if absent.
	InstanceUsable   *bool `json:"instance_usable,omitempty"`
	UpdateRepeatable *bool `json:"update_repeatable,omitempty"`
}

// ErrorResponse is the body of a refusal or failure.
type ErrorResponse struct {
	Code        string `json:"error,omitempty"`
	Description string `json:"description,omitempty"`
	// InstanceUsable and UpdateRepeatable are true if absent.
	InstanceUsable   *bool `json:"instance_usable,omitempty"`
	UpdateRepeatable *bool `json:"update_repeatable,omitempty"`
}

// The codes that come with status 422.
const (
	CodeAsyncRequired           = "AsyncRequired"
	CodeConcurrencyError        = "ConcurrencyError"
	CodeMaintenanceInfoConflict = "MaintenanceInfoConflict"
)
