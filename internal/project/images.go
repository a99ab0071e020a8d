package project

import (
	"context"
	"slices"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tsbup/tsbup/internal/steps"
)

// Image is what the nodes have under an image's name.
type Image struct {
	// Digest is empty if they have none.
	Digest string
	// Outdated is true if the engine has another.
	Outdated bool
	// Partial is true if some node lacks it.
	Partial bool
}

func (o *observer) observeImages(ctx context.Context, want *wanted, have *observed) (err error) {
	if o.images == nil && len(want.images) > 0 {
		o.images, err = o.InspectImages(ctx, want.images...)
	}
	have.images = o.images
	return err
}

// LoadedImage is the change of putting an image in the nodes.
func LoadedImage(name string) Change { return Change{Action: Loaded, Kind: kindImage, Name: name} }

func (p *planner) planImages() {
	for _, name := range p.want.images {
		if image := p.have.images[name]; image.Digest == "" || image.Outdated || image.Partial {
			p.images = append(p.images, LoadedImage(name))
		}
	}
}

func (a *applier) loadImages(ctx context.Context, r steps.Reporter) error {
	if a.LoadImages == nil {
		r.Warning("images can be loaded only into a cluster that tsbup made; this one will pull them")
	}
	if len(a.plan.images) == 0 {
		return nil
	}
	var names []string
	for _, change := range a.plan.images {
		names = append(names, change.Name)
	}
	if err := a.LoadImages(ctx, names...); err != nil {
		return err
	}
	a.images = nil
	a.did(a.plan.images...)
	return nil
}

// preferLoadedImages keeps the kubelet from pulling an image that was loaded,
// as it otherwise would for the tag "latest".
func preferLoadedImages(object *unstructured.Unstructured, images []string) {
	for _, container := range containersWith(object, images) {
		if container["imagePullPolicy"] == nil {
			container["imagePullPolicy"] = string(corev1.PullIfNotPresent)
		}
	}
}

// containersWith returns the containers of a pod or a workload that run one of the images.
func containersWith(object *unstructured.Unstructured, images []string) []map[string]any {
	var found []map[string]any
	for _, key := range []string{"initContainers", "containers"} {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, append(podSpecPath(object), key)...)
		containers, _ := value.([]any)
		for _, item := range containers {
			container, _ := item.(map[string]any)
			image, _ := container["image"].(string)
			if slices.ContainsFunc(images, func(other string) bool { return fullName(other) == fullName(image) }) {
				found = append(found, container)
			}
		}
	}
	return found
}

// fullName spells out the registry and the tag that an image's name may leave out.
func fullName(image string) string {
	if named, err := reference.ParseDockerRef(image); err == nil {
		return named.String()
	}
	return image
}
