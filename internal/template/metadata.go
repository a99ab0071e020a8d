package template

// ServiceMetadata is that of a template's service. It has the specification's conventional fields, OpenShift's, and ours.
type ServiceMetadata struct {
	DisplayName      string `json:"displayName,omitempty"`
	LongDescription  string `json:"longDescription,omitempty"`
	Provider         string `json:"providerDisplayName,omitempty"`
	DocumentationURL string `json:"documentationUrl,omitempty"`
	SupportURL       string `json:"supportUrl,omitempty"`
	ImageURL         string `json:"imageUrl,omitempty"`
	IconClass        string `json:"console.openshift.io/iconClass,omitempty"`

	// Template is NAMESPACE/NAME.
	Template string `json:"tsbup.dev/template"`
	// TemplateDigest tells clients whether an instance is behind the template, and Starter that no user has edited it.
	TemplateDigest string `json:"tsbup.dev/templateDigest"`
	Starter        bool   `json:"tsbup.dev/starter,omitempty"`
	// Fallback asks the platform to prefer any other service of the same name or tags.
	Fallback bool `json:"tsbup.dev/fallback,omitempty"`
	// Problems keep the template from running, and Notes tell what translation changes.
	Problems []string `json:"tsbup.dev/problems,omitempty"`
	Notes    []string `json:"tsbup.dev/notes,omitempty"`
	// Images run with the default parameters, and ImageParameters gives, for each parameter that names an image, which of them it replaces.
	Images          []string          `json:"tsbup.dev/images,omitempty"`
	ImageParameters map[string]string `json:"tsbup.dev/imageParameters,omitempty"`
}

// PlanMetadata is that of a template's plan.
type PlanMetadata struct {
	Schemas struct {
		Instance struct {
			Create struct {
				// Order lists the parameters as the template does, which a JSON schema cannot.
				Order []string `json:"openshift_form_definition,omitempty"`
			} `json:"create"`
		} `json:"service_instance"`
	} `json:"schemas"`
}
