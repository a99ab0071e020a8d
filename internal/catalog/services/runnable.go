package services

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/library"
)

// checkRunnable refuses an order for a class that its broker says cannot run,
// unless the parameters mend that, as one that names another image may.
func (c *Client) checkRunnable(ctx context.Context, class string, o offer, order Order) error {
	about := metadataOf(o.class)
	problems := about.Problems
	if len(problems) == 0 {
		return nil
	}
	if len(o.provisionSchema().defaults)+len(order.Parameters) > 0 && about.Template != "" {
		t, options, err := c.templateOf(ctx, o, order.Parameters)
		// What is in a Secret, or in a template that the user may not read, only the broker can judge.
		if err != nil || len(order.ParametersFrom) > 0 {
			return nil //nolint:nilerr // As above.
		}
		if problems = template.Texts(template.Check(t, options).Problems); len(problems) == 0 {
			return nil
		}
	}
	return fmt.Errorf("class %s cannot run: %s", class, strings.Join(problems, "; "))
}

// templateOf returns the template behind an offer, and the options with which its broker would render it.
func (c *Client) templateOf(ctx context.Context, o offer, parameters map[string]any) (*templatev1.Template, template.Options, error) {
	options := template.Options{Parameters: map[string]string{}, IgnoreUnknown: true, Namespace: c.Namespace}
	values := o.provisionSchema().defaults
	maps.Copy(values, parameters)
	for name, value := range values {
		options.Parameters[name] = Text(value)
	}

	namespace, name, _ := strings.Cut(metadataOf(o.class).Template, "/")
	t := &templatev1.Template{}
	if err := c.Kube.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, t); err != nil || !template.MayRunImages(t) {
		return t, options, err
	}
	namespaces, _, err := library.Namespaces(ctx, c.Kube, namespace)
	if err == nil {
		options.Streams, err = library.Streams(ctx, c.Kube, namespaces...)
	}
	return t, options, err
}
