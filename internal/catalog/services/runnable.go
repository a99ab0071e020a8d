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
	values := o.provisionSchema().defaults
	maps.Copy(values, order.Parameters)
	if len(values) > 0 && about.Template != "" {
		var err error
		// What is in a Secret, or in a template that the user may not read, only the broker can judge.
		if problems, err = c.problemsWith(ctx, about.Template, values); err != nil || len(problems) == 0 || len(order.ParametersFrom) > 0 {
			return nil //nolint:nilerr // As above.
		}
	}
	return fmt.Errorf("class %s cannot run: %s", class, strings.Join(problems, "; "))
}

// problemsWith tries the template NAMESPACE/NAME with values, as its broker would.
func (c *Client) problemsWith(ctx context.Context, key string, values map[string]any) ([]string, error) {
	namespace, name, _ := strings.Cut(key, "/")
	var t templatev1.Template
	if err := c.Kube.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &t); err != nil {
		return nil, err
	}
	namespaces, _, err := library.Namespaces(ctx, c.Kube, namespace)
	if err != nil {
		return nil, err
	}
	options := template.Options{Parameters: map[string]string{}, IgnoreUnknown: true, Namespace: c.Namespace}
	if options.Streams, err = library.Streams(ctx, c.Kube, namespaces...); err != nil {
		return nil, err
	}
	for name, value := range values {
		options.Parameters[name] = Text(value)
	}
	return template.Texts(template.Check(&t, options).Problems), nil
}
