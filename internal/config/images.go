package config

import (
	"encoding/json"
	"errors"
	"path/filepath"

	"github.com/distribution/reference"

	"github.com/tsbup/tsbup/internal/yamlfile"
)

// Image is an image for the nodes. The file may give its name alone.
type Image struct {
	// Name is what the pods call the image.
	Name string `json:"name"`
	// Build has the container engine build it at every start. It may be the context's path alone.
	Build *Build `json:"build,omitempty"`
	// Command is a shell line that builds it instead, in the project's folder, with its name in $IMAGE.
	Command string `json:"command,omitempty"`
}

// Build says how the engine builds an image.
type Build struct {
	// Context is a folder or the URL of a Git repository. It is the project's folder by default.
	Context string `json:"context,omitempty"`
	// Dockerfile is a path relative to the context.
	Dockerfile string `json:"dockerfile,omitempty"`
	// Target is the stage to stop at.
	Target string `json:"target,omitempty"`
	// Args are the values of the Dockerfile's ARG lines.
	Args map[string]string `json:"args,omitempty"`
	// Platform is such as linux/amd64, if not the engine's own.
	Platform string `json:"platform,omitempty"`
}

// IsBuilt reports whether a start builds the image.
func (i Image) IsBuilt() bool { return i.Build != nil || i.Command != "" }

// MarshalJSON writes the short form where there is one.
func (i Image) MarshalJSON() ([]byte, error) {
	if !i.IsBuilt() {
		return json.Marshal(i.Name)
	}
	type fields Image
	return json.Marshal(fields(i))
}

// ImageNames returns the names of Images.
func (e *Environment) ImageNames() []string {
	var names []string
	for _, image := range e.Images {
		names = append(names, image.Name)
	}
	return names
}

// expandImages puts the list and its items in their long forms.
func expandImages(images *yamlfile.Node) {
	if short := *images; short.Kind == yamlfile.Scalar || short.Kind == yamlfile.Mapping {
		images.Kind, images.Items, images.Entries = yamlfile.List, []*yamlfile.Node{&short}, nil
	}
	for i, image := range images.Items {
		images.Items[i] = longForm(image, "name")
		for j, entry := range image.Entries {
			if entry.Key == "build" {
				image.Entries[j].Value = longForm(entry.Value, "context")
			}
		}
	}
}

// longForm returns the mapping with one key that a scalar stands for, and any other node as it is.
func longForm(n *yamlfile.Node, key string) *yamlfile.Node {
	if n.Kind != yamlfile.Scalar {
		return n
	}
	long := *n
	long.Kind, long.Entries = yamlfile.Mapping, []yamlfile.Entry{{Key: key, Line: n.Line, Value: n}}
	return &long
}

func checkImages(images []Image, list *yamlfile.Node) error {
	var errs []error
	built := map[string]bool{}
	for i, image := range images {
		at := list.Items[i]
		if at.Kind != yamlfile.Mapping {
			continue // It is reported as an empty item.
		}
		named, err := reference.ParseDockerRef(image.Name)
		_, hasDigest := named.(reference.Digested)
		switch {
		case image.Name == "":
			errs = append(errs, at.Errorf("images has an empty item: each needs a name"))
		case !image.IsBuilt():
		case err != nil:
			errs = append(errs, at.Errorf("%q is not the name of an image: %w", image.Name, err))
		case hasDigest:
			errs = append(errs, at.Errorf("image %s is built, so its name cannot have a digest", image.Name))
		case image.Build != nil && image.Command != "":
			errs = append(errs, at.Errorf("image %s has both a build and a command: give one", image.Name))
		case built[named.String()]:
			errs = append(errs, at.Errorf("image %s is built twice", image.Name))
		default:
			built[named.String()] = true
		}
	}
	return errors.Join(errs...)
}

func (e *Environment) resolveImages() {
	for _, image := range e.Images {
		switch b := image.Build; {
		case b == nil || IsRemote(b.Context):
		case b.Context == "":
			b.Context = filepath.Dir(e.Path)
		default:
			b.Context = e.resolve(b.Context)
		}
	}
}
