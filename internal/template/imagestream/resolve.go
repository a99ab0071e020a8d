package imagestream

import (
	_ "embed" // For builtin.yaml.
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"
)

//go:embed builtin.yaml
var builtinYAML []byte

var builtin = sync.OnceValue(func() (set Set) {
	utilruntime.Must(yaml.UnmarshalStrict(builtinYAML, &set))
	return set
})

// maxAliases bounds a chain of tags that name other tags.
const maxAliases = 20

// maxListedTags is the most tags of a stream that an error lists.
const maxListedTags = 50

// Image is what a stream tag resolves to.
type Image struct {
	Name string
	// Substitute is set for the public build of the same version, taken in place of the one asked for.
	Substitute bool
}

// Resolve looks ref, a STREAM:TAG, up in each of sets and then in the built-in table.
func Resolve(ref string, sets ...Set) (Image, error) {
	r := resolver{sets: append(slices.Clone(sets), builtin()), followed: map[string]bool{}}
	if image, ok := r.resolve(ref); ok {
		return image, nil
	}
	if r.private != "" {
		return Image{}, fmt.Errorf("image stream tag %s is %s, which needs a login", ref, r.private)
	}
	name, tag := Split(ref)
	known := Stream{}
	for _, set := range r.sets {
		if _, ok := set[name][tag]; ok {
			return Image{}, fmt.Errorf("image stream tag %s names other tags that lead to no image", ref)
		}
		if len(set[name]) > maxListedTags {
			return Image{}, fmt.Errorf("image stream %s has no tag %s", name, tag)
		}
		maps.Copy(known, set[name])
	}
	if len(known) > 0 {
		return Image{}, fmt.Errorf("image stream %s has no tag %s, only %s", name, tag, strings.Join(known.Tags(), ", "))
	}
	return Image{}, fmt.Errorf("image stream tag %s is not known", ref)
}

type resolver struct {
	sets []Set
	// followed holds the aliases already taken, so that one that names itself falls through to the next set.
	followed map[string]bool
	private  string
}

func (r *resolver) resolve(ref string) (Image, bool) {
	name, tag := Split(ref)
	for i, set := range r.sets {
		source, ok := set[name].source(tag)
		if !ok {
			continue
		}
		if internal, ok := Internal(source.Image); ok {
			source = Source{Alias: internal}
		}
		switch key := fmt.Sprint(i, " ", ref); {
		case NeedsLogin(source.Image):
			// Its own version is a better match than what a later set means by this tag.
			if public, ok := PublicBuild(source.Image); ok {
				return Image{Name: public, Substitute: true}, true
			}
			r.private = source.Image
		case source.Alias == "":
			return Image{Name: source.Image, Substitute: r.private != ""}, true
		case !r.followed[key] && len(r.followed) < maxAliases:
			r.followed[key] = true
			if image, ok := r.resolve(source.Alias); ok {
				return image, true
			}
		}
	}
	// A tag such as 15-el8 is a version and the system that it was built on.
	if version, system, _ := strings.Cut(tag, "-"); isSystem(system) {
		image, ok := r.resolve(name + ":" + version)
		image.Substitute = true
		return image, ok
	}
	return Image{}, false
}

func isSystem(suffix string) bool {
	return slices.Contains([]string{"el", "ubi", "rhel", "centos"}, strings.TrimRight(suffix, "0123456789"))
}

// PublicBuild returns a public build of the same software and version as an
// image that needs a login, such as registry.redhat.io/rhel9/mariadb-1011.
func PublicBuild(image string) (string, bool) {
	if !NeedsLogin(image) {
		return "", false
	}
	if rest := strings.TrimPrefix(image, "registry.redhat.io/"); strings.HasPrefix(rest, "ubi") {
		return "registry.access.redhat.com/" + rest, true
	}
	image, _, _ = strings.Cut(image, "@")
	repository, _ := Split(image)
	name, rest, _ := strings.Cut(path.Base(repository), "-")
	version, _, _ := strings.Cut(rest, "-")
	for tag, source := range builtin()[name] {
		if strings.ReplaceAll(tag, ".", "") == version && source.Image != "" {
			return source.Image, true
		}
	}
	return "", false
}
