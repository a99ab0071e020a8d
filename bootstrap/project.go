package bootstrap

// Change is one thing that a start did, or would do.
type Change struct {
	// Action is "created", "updated", "repaired", "loaded", "restarted", "rerun", "resumed" or "removed".
	Action string `json:"action"`
	// Kind is that of a Kubernetes object, or a word in lower case such as "service" or "image".
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Namespace is set for an object outside the project's.
	Namespace string `json:"namespace,omitempty"`
	// Detail says in what it was updated, or why it was restarted. It holds no secret.
	Detail string `json:"detail,omitempty"`
}

// Service is the state of an instance in the project's namespace.
type Service struct {
	Name  string `json:"name"`
	Class string `json:"class"`
	Ready bool   `json:"ready"`
	// Message says why it is not ready.
	Message string `json:"message,omitempty"`
}

// Workload is the state of a workload or a Job of the project's manifests.
type Workload struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Ready     bool   `json:"ready"`
	// Message says why it is not ready.
	Message string `json:"message,omitempty"`
}
