package project

import (
	"context"
	"slices"
	"strings"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/library"
)

// Images returns the images of env, and those of its services that can be told
// from files alone. It reads all that env names, so it also finds their
// mistakes before there is a cluster.
func Images(env *config.Environment) ([]string, error) {
	if _, err := readManifests(env.Manifests); err != nil {
		return nil, err
	}
	mapped, err := template.ParseImageMap(env.MapImages)
	if err != nil {
		return nil, err
	}
	bundle := &template.Bundle{}
	if files := slices.DeleteFunc(slices.Clone(env.Templates), isURL); len(files) > 0 {
		if bundle, err = library.Load(context.Background(), files, nil); err != nil {
			return nil, err
		}
	}
	images := slices.Clone(env.Images)
	if len(env.AllServices()) == 0 {
		return images, nil
	}
	starters, err := template.Starters()
	if err != nil {
		return nil, err
	}
	known := slices.Concat(bundle.Templates, starters)
	for name, service := range env.AllServices() {
		i := slices.IndexFunc(known, func(t *templatev1.Template) bool { return t.Name == service.Class })
		if i < 0 {
			continue
		}
		opts := template.Options{InstanceName: name, Streams: bundle.Streams, ImageMap: mapped, Parameters: map[string]string{}}
		for key, value := range service.Parameters {
			opts.Parameters[key] = services.Text(value)
		}
		images = append(images, template.Check(known[i], opts).Images...)
	}
	slices.Sort(images)
	return slices.Compact(images), nil
}

func isURL(source string) bool { return strings.Contains(source, "://") }
