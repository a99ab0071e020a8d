package v1

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Template is a list of objects with parameters. In a template namespace it is a service class.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Display name",type=string,JSONPath=`.metadata.annotations.openshift\.io/display-name`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Template struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Message tells the user what was made. It may refer to parameters.
	// +optional
	Message string `json:"message,omitempty"`

	// Objects are made for each instance. In their strings, ${NAME} stands for a
	// parameter's text, and a whole "${{NAME}}" for its value as JSON.
	// +optional
	Objects []runtime.RawExtension `json:"objects,omitempty"`

	// Parameters are the values that the user may choose.
	// +optional
	Parameters []Parameter `json:"parameters,omitempty"`

	// ObjectLabels are added to every object.
	// +optional
	ObjectLabels map[string]string `json:"labels,omitempty"`
}

// Parameter is a named value that a template's objects refer to.
type Parameter struct {
	// Name consists of letters, digits and underscores.
	Name string `json:"name"`

	// DisplayName is the name to show to people.
	// +optional
	DisplayName string `json:"displayName,omitempty"`

	// Description says what the parameter is for.
	// +optional
	Description string `json:"description,omitempty"`

	// Value is the default. A number or a boolean counts as its text.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Value string `json:"value,omitempty"`

	// Generate is "expression" for a value that is made at random when there is no other.
	// +optional
	Generate string `json:"generate,omitempty"`

	// From is the expression to generate from, such as [a-z0-9]{16}.
	// +optional
	From string `json:"from,omitempty"`

	// Required refuses an empty value.
	// +optional
	Required bool `json:"required,omitempty"`
}

// UnmarshalJSON takes a value of any type as its text, so that one template
// with an unquoted number does not make a whole list unreadable.
func (p *Parameter) UnmarshalJSON(data []byte) error {
	type plain Parameter
	wire := struct {
		*plain
		Value json.RawMessage `json:"value"`
	}{plain: (*plain)(p)}
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	if json.Unmarshal(wire.Value, &p.Value) != nil {
		p.Value = string(wire.Value)
	}
	return nil
}

// TemplateList is a list of templates.
//
// +kubebuilder:object:root=true
type TemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Template `json:"items"`
}
