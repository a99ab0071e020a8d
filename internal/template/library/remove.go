package library

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template/imagestream"
)

// Remove deletes the named templates and waits until the catalog knows. Their instances stay.
// With an empty namespace, a name means the template in the first namespace that has one.
func Remove(ctx context.Context, c client.Client, namespace string, names ...string) error {
	_, picked, err := Namespaces(ctx, c, namespace)
	if err != nil {
		return err
	}
	templates, err := stored(ctx, c, picked)
	if err != nil {
		return err
	}
	byName := map[string]*templatev1.Template{}
	for i := range slices.Backward(templates) {
		byName[templates[i].Name] = &templates[i]
	}
	if err := allKnown("template", names, byName, picked); err != nil {
		return err
	}
	for _, name := range names {
		if err := c.Delete(ctx, byName[name]); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("remove template %s: %w", name, err)
		}
	}
	return awaitCatalog(ctx, c, true)
}

// RemoveStreams deletes the named image streams from namespace, or from every template namespace if it is empty.
func RemoveStreams(ctx context.Context, c client.Client, namespace string, names ...string) error {
	_, picked, err := Namespaces(ctx, c, namespace)
	if err != nil {
		return err
	}
	streams, err := Streams(ctx, c, picked...)
	if err != nil {
		return err
	}
	if err := allKnown("image stream", names, streams, picked); err != nil {
		return err
	}
	for _, namespace := range picked {
		_, err := editStreams(ctx, c, namespace, func(streams imagestream.Set) {
			maps.DeleteFunc(streams, func(name string, _ imagestream.Stream) bool { return slices.Contains(names, name) })
		})
		if err != nil {
			return err
		}
	}
	return awaitCatalog(ctx, c, true)
}

func allKnown[T any](what string, names []string, known map[string]T, namespaces []string) error {
	for _, name := range names {
		if _, ok := known[name]; !ok {
			err := failure.NotFoundf("there is no %s %q in namespace %s", what, name, strings.Join(namespaces, " or "))
			return failure.Suggest(err, name, slices.Sorted(maps.Keys(known)))
		}
	}
	return nil
}
