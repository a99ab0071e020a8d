package project

import (
	"context"

	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/library"
)

func (a *applier) addTemplates(ctx context.Context, _ steps.Reporter) error {
	bundle, err := library.Load(ctx, a.env.Templates, nil)
	if err != nil {
		return err
	}
	images, err := template.ParseImageMap(a.env.MapImages)
	if err != nil {
		return err
	}
	_, err = library.Add(ctx, a.kube, bundle, library.AddOptions{ImageMap: images})
	return err
}
