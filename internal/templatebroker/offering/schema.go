package offering

import (
	"slices"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/template"
)

// maxSchemaSize is the specification's limit, in bytes.
const maxSchemaSize = 64_000

type objectSchema struct {
	Schema               string              `json:"$schema"`
	Type                 string              `json:"type"`
	Properties           map[string]property `json:"properties"`
	Required             []string            `json:"required,omitempty"`
	AdditionalProperties bool                `json:"additionalProperties"`
}

type property struct {
	Type        string   `json:"type"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Default     string   `json:"default,omitempty"`
	Generated   bool     `json:"x-generated,omitempty"`
	Numbers     []number `json:"x-numbers,omitempty"`
}

func newSchema() objectSchema {
	return objectSchema{Schema: "http://json-schema.org/draft-04/schema#", Type: "object", Properties: map[string]property{}}
}

// schemas requires only the parameters that would have no value otherwise.
func schemas(t *templatev1.Template) osb.Schemas {
	create, places := newSchema(), numbers(t)
	for _, p := range slices.Backward(t.Parameters) {
		if _, redeclared := create.Properties[p.Name]; redeclared {
			continue
		}
		prop := property{Type: "string", Title: p.DisplayName, Description: p.Description, Numbers: places[p.Name]}
		switch {
		case p.Name == template.InstanceNameParameter(t):
		case p.Value != "":
			prop.Default = p.Value
		case p.Generate != "":
			prop.Generated = true
		case p.Required:
			create.Required = slices.Insert(create.Required, 0, p.Name)
		}
		for i := range prop.Numbers {
			prop.Numbers[i].Required = p.Required && !prop.Generated
		}
		create.Properties[p.Name] = prop
	}
	update := create
	update.Required = nil
	return osb.Schemas{
		Instance: osb.InstanceSchemas{Create: create.encode(), Update: update.encode()},
		Binding:  osb.BindingSchemas{Create: newSchema().encode()},
	}
}

// encode leaves out a schema that is too large. The parameters still work without one.
func (s objectSchema) encode() osb.Schema {
	if data := encode(s); len(data) <= maxSchemaSize {
		return osb.Schema{Parameters: data}
	}
	return osb.Schema{}
}
