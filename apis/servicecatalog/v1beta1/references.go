package v1beta1

// LocalObjectReference names an object whose kind and namespace follow from the context.
type LocalObjectReference struct {
	// Name is the object's name.
	Name string `json:"name,omitempty"`
}

// ObjectReference names an object in a given namespace.
type ObjectReference struct {
	// Namespace is the object's namespace.
	Namespace string `json:"namespace,omitempty"`
	// Name is the object's name.
	Name string `json:"name,omitempty"`
}

// SecretKeyReference names a key of a Secret in the same namespace.
type SecretKeyReference struct {
	// Name is the Secret's name.
	Name string `json:"name"`
	// Key is a key of the Secret's data.
	Key string `json:"key"`
}
