package translate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tsbup/tsbup/internal/template/imagestream"
	"github.com/tsbup/tsbup/internal/template/kinds"
)

const annotationResolveNames = "alpha.image.policy.openshift.io/resolve-names"

// streams is what a template says of its own images.
type streams struct {
	own imagestream.Set
	// local holds the streams whose bare names containers may use.
	local map[string]bool
	// builders holds the build that fills each STREAM:TAG.
	builders map[string]string
}

func newStreams() streams {
	return streams{own: imagestream.Set{}, local: map[string]bool{}, builders: map[string]string{}}
}

func (s streams) learn(o object, label string) {
	switch o := o.(type) {
	case *kinds.ImageStream:
		s.own.Add(o)
		s.local[o.Name] = o.Spec.LookupPolicy.Local
	case *kinds.ImageStreamTag:
		var stream string
		stream, o.Tag.Name = imagestream.Split(o.Name)
		s.own.AddTag(stream, o.Tag)
	case *unstructured.Unstructured:
		if output, _, _ := unstructured.NestedString(o.Object, "spec", "output", "to", "name"); output != "" && isBuild(o) {
			s.builders[imagestream.Tagged(output)] = label
		}
	}
}

// images gives each container of p an image from a registry.
func (t *translator) images(o object, p *pod, triggers map[string]trigger) {
	all := t.annotatedTriggers(o, p)
	maps.Copy(all, triggers)
	resolveNames := p.meta.Annotations[annotationResolveNames] == "*" || o.GetAnnotations()[annotationResolveNames] == "*"
	for _, container := range p.containers() {
		container.Image = strings.TrimSpace(container.Image)
		trigger, triggered := all[container.Name]
		delete(all, container.Name)
		switch {
		case triggered && trigger.From.Kind != "DockerImage":
			t.fromStream(container, trigger.From.Name)
		case triggered:
			container.Image = trigger.From.Name
			fallthrough
		default:
			t.fromName(container, resolveNames)
		}
		if container.Image != "" && !t.pending(container.Image) {
			t.Images = append(t.Images, container.Image)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.note("the image trigger for %s is left out: there is no such container", name)
	}
}

// fromName handles a container without a trigger, whose image may still be the name of a stream.
func (t *translator) fromName(container *corev1.Container, resolveNames bool) {
	image := container.Image
	ref := imagestream.Tagged(image)
	stream, tag := imagestream.Split(image)
	// The built-in streams play no part here: a plain redis:7 means Docker Hub's.
	local := (resolveNames || t.streams.local[stream]) && (t.streams.own[stream].Has(tag) || t.Streams[stream].Has(tag))
	internal, isInternal := imagestream.Internal(image)
	switch {
	case image == "":
		t.problem(fmt.Sprintf("container %s has no image", container.Name), "set one, or the parameter that it comes from")
	case isInternal:
		container.Image = ""
		t.fromStream(container, internal)
	case t.ImageMap[ref] != "", t.streams.builders[ref] != "", local:
		t.fromStream(container, ref)
	case imagestream.NeedsLogin(image):
		if public, ok := imagestream.PublicBuild(image); ok {
			container.Image = public
			t.note("%s needs a login: using %s, the public build of the same version", image, public)
		} else {
			t.advise(image+" needs a login", fmt.Sprintf("give the pod a pull secret, or use --map-image %s=IMAGE", ref))
		}
	}
}

// fromStream gives container the image of a stream tag.
func (t *translator) fromStream(container *corev1.Container, ref string) {
	ref = imagestream.Tagged(strings.TrimSpace(ref))
	mapHint := fmt.Sprintf("--map-image %s=IMAGE", ref)
	image, err := imagestream.Resolve(ref, t.streams.own, t.Streams)
	switch builder := t.streams.builders[ref]; {
	case t.ImageMap[ref] != "":
		// An image that the user built is in the node and in no registry.
		container.Image, container.ImagePullPolicy = t.ImageMap[ref], corev1.PullIfNotPresent
		return
	case builder != "":
		t.problem(fmt.Sprintf("container %s runs %s, which %s builds, and Kubernetes builds no images", container.Name, ref, builder),
			"build the image yourself and give it with "+mapHint)
	case t.pending(ref):
		container.Image = ref
		return
	case err == nil:
		if image.Substitute {
			t.note("%s has no known build that needs no login: using %s, the public build of the same version", ref, image.Name)
		}
		container.Image = image.Name
		// OpenShift pins a tag to a digest, so even :latest is pulled only once.
		if container.ImagePullPolicy == "" {
			container.ImagePullPolicy = corev1.PullIfNotPresent
		}
		return
	case isPullable(container.Image):
		t.note("%v: container %s keeps its own image, %s", err, container.Name, container.Image)
		return
	default:
		t.problem(fmt.Sprintf("container %s has no image: %v", container.Name, err),
			"add the stream's file with tsbup template add, or use "+mapHint)
	}
	container.Image = ""
}

// isPullable tells a real image from the stand-ins that authors put where a trigger will write.
func isPullable(image string) bool {
	_, internal := imagestream.Internal(image)
	host, _, qualified := strings.Cut(image, "/")
	return qualified && strings.Contains(host, ".") && !internal && !imagestream.NeedsLogin(image)
}
