// Package library keeps templates and image streams in a cluster's template
// namespaces, where the broker finds them.
package library

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	tsbupv1alpha1 "github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/imagestream"
)

// defaultNamespace is the first template namespace of a broker that names no others.
const defaultNamespace = "templates"

// Entry is a template in the cluster, and whether it can run there.
type Entry struct {
	Name        string `json:"name"`
	Namespace   string `json:"namespace"`
	Description string `json:"description,omitempty"`

	template.Verdict
}

func newEntry(t *templatev1.Template, streams imagestream.Set) Entry {
	return Entry{
		Name:        t.Name,
		Namespace:   t.Namespace,
		Description: t.Annotations[template.AnnotationDescription],
		Verdict:     template.Check(t, template.Options{Streams: streams}),
	}
}

// List returns the templates in namespace, or in every template namespace if it is empty.
func List(ctx context.Context, c client.Reader, namespace string) ([]Entry, error) {
	all, picked, err := Namespaces(ctx, c, namespace)
	if err != nil {
		return nil, err
	}
	streams, err := Streams(ctx, c, all...)
	if err != nil {
		return nil, err
	}
	templates, err := stored(ctx, c, picked)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(templates))
	for i := range templates {
		entries[i] = newEntry(&templates[i], streams)
	}
	return entries, nil
}

func stored(ctx context.Context, c client.Reader, namespaces []string) ([]templatev1.Template, error) {
	var templates []templatev1.Template
	for _, namespace := range namespaces {
		var list templatev1.TemplateList
		if err := c.List(ctx, &list, client.InNamespace(namespace)); err != nil {
			return nil, fmt.Errorf("list the templates in namespace %s: %w", namespace, err)
		}
		templates = append(templates, list.Items...)
	}
	return templates, nil
}

// Namespaces returns all template namespaces, and those that the user picked by naming one or none.
func Namespaces(ctx context.Context, c client.Reader, named string) (all, picked []string, err error) {
	var broker tsbupv1alpha1.TemplateBroker
	switch err := c.Get(ctx, client.ObjectKey{Name: tsbupv1alpha1.TemplateBrokerName}, &broker); {
	case apierrors.IsForbidden(err):
		// Someone who may only write templates is taken at their word.
		all = []string{cmp.Or(named, defaultNamespace)}
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		return nil, nil, failure.Hint(errors.New("the cluster has no template broker"), "turn it on with: tsbup enable template-service-broker")
	case err != nil:
		return nil, nil, fmt.Errorf("find the template namespaces: %w", err)
	default:
		all = broker.Spec.TemplateNamespaces
	}
	switch {
	case len(all) == 0:
		err = errors.New("the broker has no template namespace")
	case named == "":
		return all, all, nil
	case slices.Contains(all, named):
		return all, []string{named}, nil
	default:
		err = failure.Usagef("%s is not a template namespace: the broker reads %s", named, strings.Join(all, ", "))
	}
	return nil, nil, failure.Hint(err, "add one to spec.templateNamespaces with: kubectl edit templatebroker %s", tsbupv1alpha1.TemplateBrokerName)
}
