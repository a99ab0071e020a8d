package offering

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/imagestream"
)

// ServiceID returns the ID of a template's service, which is the same on every cluster.
func ServiceID(template client.ObjectKey) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("tsbup.dev/templates/"+template.String())).String()
}

// PlanID returns the ID of a service's only plan.
func PlanID(serviceID string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("tsbup.dev/plans/"+serviceID+"/default")).String()
}

// describe returns the service for t, all but its name.
func describe(t *templatev1.Template, streams imagestream.Set) osb.Service {
	key := client.ObjectKeyFromObject(t)
	verdict := template.Check(t, template.Options{Streams: streams})
	metadata := template.ServiceMetadata{
		DisplayName:      t.Annotations[template.AnnotationDisplayName],
		LongDescription:  t.Annotations[template.AnnotationLongDescription],
		Provider:         t.Annotations[template.AnnotationProvider],
		DocumentationURL: t.Annotations[template.AnnotationDocumentationURL],
		SupportURL:       t.Annotations[template.AnnotationSupportURL],
		IconClass:        t.Annotations[template.AnnotationIconClass],
		Template:         key.String(),
		TemplateDigest:   template.Digest(t),
		Starter:          template.IsStarter(t),
		Fallback:         template.IsFallback(t),
		Problems:         template.Texts(verdict.Problems),
		Notes:            template.Texts(verdict.Notes),
		Images:           verdict.Images,
		ImageParameters:  verdict.ImageParameters,
	}
	description := cmp.Or(strings.TrimSpace(t.Annotations[template.AnnotationDescription]), "No description provided.")
	if len(metadata.Problems) > 0 {
		// Clients that know nothing of our metadata show this.
		description = "Cannot run: " + metadata.Problems[0] + "\n\n" + description
	}

	var plan template.PlanMetadata
	for _, p := range t.Parameters {
		if order := &plan.Schemas.Instance.Create.Order; !slices.Contains(*order, p.Name) {
			*order = append(*order, p.Name)
		}
	}
	id := ServiceID(key)
	return osb.Service{
		ID:                   id,
		Description:          description,
		Tags:                 tags(t.Annotations[template.AnnotationTags]),
		Bindable:             verdict.Bindable,
		InstancesRetrievable: true,
		BindingsRetrievable:  true,
		Metadata:             encode(metadata),
		Plans: []osb.Plan{{
			ID:          PlanID(id),
			Name:        "default",
			Description: "Default plan",
			Free:        new(true),
			Metadata:    encode(plan),
			Schemas:     schemas(t),
		}},
	}
}

func tags(annotation string) []string {
	var tags []string
	for tag := range strings.SplitSeq(annotation, ",") {
		if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}

func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value) // Strings and booleans always encode.
	return data
}
