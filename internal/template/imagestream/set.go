// Package imagestream turns the names of OpenShift's image streams, such as
// postgresql:15-el8, into images that can be pulled without a login.
package imagestream

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/template/kinds"
)

// Set holds image streams by name.
type Set map[string]Stream

// Stream holds the sources of a stream's tags.
type Stream map[string]Source

// anyTag is the tag of a stream that follows a whole repository.
const anyTag = "*"

// Source is where a tag's image comes from: a registry, or another STREAM:TAG.
type Source struct {
	Image string `json:"image,omitempty"`
	Alias string `json:"alias,omitempty"`
}

// Add adds the tags of stream to s.
func (s Set) Add(stream *kinds.ImageStream) {
	if repository := stream.Spec.Repository; repository != "" {
		repository, _ = Split(repository)
		s.put(stream.Name, anyTag, Source{Image: repository})
	}
	for _, tag := range stream.Spec.Tags {
		s.AddTag(stream.Name, tag)
	}
}

// AddTag adds a tag to the named stream.
func (s Set) AddTag(stream string, tag kinds.Tag) {
	name, from := cmp.Or(tag.Name, "latest"), strings.TrimSpace(tag.From.Name)
	switch {
	case from == "":
	case tag.From.Kind != "ImageStreamTag":
		s.put(stream, name, Source{Image: from})
	case strings.Contains(from, ":"):
		s.put(stream, name, Source{Alias: from})
	default:
		s.put(stream, name, Source{Alias: stream + ":" + from})
	}
}

// Merge adds the tags of other to s.
func (s Set) Merge(other Set) {
	for name, stream := range other {
		for tag, source := range stream {
			s.put(name, tag, source)
		}
	}
}

// put replaces an earlier source of the tag, unless only the new one needs a login.
func (s Set) put(name, tag string, source Source) {
	if old, ok := s[name][tag]; ok && NeedsLogin(source.Image) && !NeedsLogin(old.Image) {
		return
	}
	if s[name] == nil {
		s[name] = Stream{}
	}
	s[name][tag] = source
}

// Tags returns the sorted tags of s.
func (s Stream) Tags() []string { return slices.Sorted(maps.Keys(s)) }

// Has reports whether s has a source for tag.
func (s Stream) Has(tag string) bool {
	_, ok := s.source(tag)
	return ok
}

func (s Stream) source(tag string) (Source, bool) {
	if source, ok := s[tag]; ok {
		return source, true
	}
	repository, ok := s[anyTag]
	return Source{Image: repository.Image + ":" + tag}, ok
}

// Split returns the name and the tag of a stream tag or an image. The tag defaults to latest.
func Split(ref string) (name, tag string) {
	if i := strings.LastIndex(ref, ":"); i > strings.LastIndex(ref, "/") {
		return ref[:i], cmp.Or(ref[i+1:], "latest")
	}
	return ref, "latest"
}

// Tagged returns ref as STREAM:TAG.
func Tagged(ref string) string {
	name, tag := Split(ref)
	return name + ":" + tag
}

// NeedsLogin reports whether image is in a registry that serves only subscribers.
func NeedsLogin(image string) bool {
	return strings.HasPrefix(image, "registry.redhat.io/") || strings.HasPrefix(image, "registry.connect.redhat.com/")
}

// Internal returns the STREAM:TAG that image stands for, if it is in OpenShift's built-in registry.
func Internal(image string) (string, bool) {
	host, _, _ := strings.Cut(image, "/")
	// Before it had a name, the registry was known by its address in OpenShift's network for Services.
	byAddress := strings.HasPrefix(host, "172.30.") && strings.HasSuffix(host, ":5000")
	if !byAddress && !strings.HasPrefix(host, "image-registry.openshift-image-registry.svc") && !strings.HasPrefix(host, "docker-registry.default.svc") {
		return "", false
	}
	return Tagged(image[strings.LastIndex(image, "/")+1:]), true
}
