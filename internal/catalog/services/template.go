package services

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/template"
)

// Template is the template that an instance was last rendered from.
type Template struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Digest is the [template.Digest] that it had then.
	Digest string `json:"digest"`
	// Changed is true if it has been edited since, and [Client.Repair] would apply the edit.
	// A starter that only a new version of tsbup has changed does not count: that is no reason for a restart.
	Changed bool `json:"changed"`
}

func (in *inspector) templateOf(ctx context.Context, record *templatev1.TemplateInstance, class v1beta1.Class) *Template {
	rendered := &record.Spec.Template
	t := &Template{Namespace: rendered.Namespace, Name: rendered.Name, Digest: template.Digest(rendered)}
	if !lookup.Managed(class) {
		// A user's copy of a class has the metadata of the day that it was made.
		class = v1beta1.NewClass(class.GetNamespace(), lookup.ObjectName(class.EntrySpec().ExternalID))
		if in.kube.Get(ctx, client.ObjectKeyFromObject(class), class) != nil {
			return t
		}
	}
	current := metadataOf(class)
	t.Changed = current.TemplateDigest != "" && current.TemplateDigest != t.Digest &&
		!class.EntryStatus().RemovedFromBrokerCatalog && (!current.Starter || !template.IsStarter(rendered))
	return t
}
