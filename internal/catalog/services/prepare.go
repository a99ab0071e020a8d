package services

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/template"
)

// prepareNodes gets the nodes ready for an instance that is about to be ordered or updated.
func (c *Client) prepareNodes(ctx context.Context, instance *v1beta1.ServiceInstance, o offer, isNew bool) error {
	if c.LoadImages == nil {
		return nil
	}
	images, claims := c.foresee(ctx, instance, o)
	var reserving sync.WaitGroup
	defer reserving.Wait()
	if isNew && c.ReserveVolumes != nil && len(claims) > 0 {
		reserving.Go(func() { _ = c.ReserveVolumes(ctx, claims...) }) // Without, they only come later.
	}
	if len(images) == 0 {
		return nil
	}
	loaded := make(chan error, 1)
	go func() { loaded <- c.LoadImages(ctx, images) }()
	select {
	case err := <-loaded:
		return err
	case <-time.After(time.Second): // Images that are there already are not worth a word.
		c.report("instance", instance.Name, "loading "+enumerate(images))
		return <-loaded
	}
}

// foresee returns the images that an instance will run and the claims that it will make. It renders
// the class's template if it can, and otherwise knows only the images that the broker has listed.
func (c *Client) foresee(ctx context.Context, instance *v1beta1.ServiceInstance, o offer) ([]string, []corev1.PersistentVolumeClaim) {
	parameters := decodeLoosely[map[string]any](instance.Spec.Parameters)
	listed := o.images(parameters)
	if metadataOf(o.class).Template == "" || len(instance.Spec.ParametersFrom) > 0 {
		return listed, nil
	}
	t, options, err := c.templateOf(ctx, o, parameters)
	if err != nil {
		return listed, nil
	}
	options.InstanceName = instance.Name
	result, err := template.Render(t, options)
	if err != nil {
		return listed, nil
	}

	delete(result.Generated, template.InstanceNameParameter(t)) // The broker will generate other values for the rest.
	var claims []corev1.PersistentVolumeClaim
	for _, obj := range result.Objects {
		var claim corev1.PersistentVolumeClaim
		random := slices.ContainsFunc(slices.Collect(maps.Values(result.Generated)), func(value string) bool { return strings.Contains(obj.GetName(), value) })
		if obj.GetKind() == "PersistentVolumeClaim" && obj.GetName() != "" && !random && runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &claim) == nil {
			claim.Namespace = c.Namespace
			claims = append(claims, claim)
		}
	}
	return result.Images, claims
}
