package operator

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/template"
)

const starterNamespace = "templates"

// ensureStarters installs each starter once, and keeps it current for as long
// as no user has changed or removed it.
func (r *reconciler) ensureStarters(ctx context.Context, broker *v1alpha1.TemplateBroker) (state, error) {
	untouched, err := r.untouchedStarters(ctx)
	if err != nil {
		return state{}, err
	}
	for _, starter := range r.starters {
		wanted := starter.DeepCopy()
		wanted.Namespace = starterNamespace
		metav1.SetMetaDataLabel(&wanted.ObjectMeta, template.LabelStarter, template.StarterDigest(wanted))

		installed := slices.Contains(broker.Status.StarterTemplates, wanted.Name)
		switch current := untouched[wanted.Name]; {
		case current == nil && !installed:
			err = client.IgnoreAlreadyExists(r.live.Create(ctx, wanted))
		case current != nil && current.Labels[template.LabelStarter] != wanted.Labels[template.LabelStarter]:
			wanted.ResourceVersion = current.ResourceVersion
			err = r.live.Update(ctx, wanted)
		}
		if err != nil {
			return state{}, fmt.Errorf("install template %s: %w", wanted.Name, err)
		}
		if !installed {
			broker.Status.StarterTemplates = append(broker.Status.StarterTemplates, wanted.Name)
		}
		delete(untouched, wanted.Name)
	}
	// The rest are those of another version of tsbup.
	return state{true, "Installed", "the starter templates were installed in namespace " + starterNamespace}, r.deleteStarters(ctx, untouched)
}

func (r *reconciler) removeStarters(ctx context.Context, broker *v1alpha1.TemplateBroker) error {
	broker.Status.StarterTemplates = nil
	untouched, err := r.untouchedStarters(ctx)
	if err != nil {
		return err
	}
	return r.deleteStarters(ctx, untouched)
}

func (r *reconciler) untouchedStarters(ctx context.Context) (map[string]*templatev1.Template, error) {
	var list templatev1.TemplateList
	if err := r.live.List(ctx, &list, client.InNamespace(starterNamespace), client.HasLabels{template.LabelStarter}); err != nil {
		return nil, fmt.Errorf("list templates: %w", err)
	}
	untouched := map[string]*templatev1.Template{}
	for _, t := range list.Items {
		if template.IsStarter(&t) {
			untouched[t.Name] = &t
		}
	}
	return untouched, nil
}

func (r *reconciler) deleteStarters(ctx context.Context, starters map[string]*templatev1.Template) error {
	for _, t := range starters {
		if err := r.deleteAsSeen(ctx, t); err != nil {
			return fmt.Errorf("remove template %s: %w", t.Name, err)
		}
	}
	return nil
}
