package template

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template/imagestream"
	"github.com/tsbup/tsbup/internal/template/kinds"
	"github.com/tsbup/tsbup/internal/yamlfile"
	"github.com/tsbup/tsbup/templates"
)

// Bundle is the templates and image streams of some files.
type Bundle struct {
	Templates []*templatev1.Template
	Streams   imagestream.Set
	// Skipped names the objects of other kinds that were beside them.
	Skipped []string

	origins map[*templatev1.Template]origin
}

type origin struct {
	file string
	node *yamlfile.Node
}

// Read adds what file holds to b. It is an error if that is neither a template nor an image stream.
func (b *Bundle) Read(file yamlfile.File) error {
	nodes, err := file.Documents()
	if err != nil {
		return err
	}
	if b.origins == nil {
		b.origins, b.Streams = map[*templatev1.Template]origin{}, imagestream.Set{}
	}
	nodes = flatten(nodes)
	var others []*yamlfile.Node
	for _, node := range nodes {
		switch gvk := kinds.Qualify(kindOf(node)); gvk.GroupKind().String() {
		case "Template." + templatev1.GroupName:
			err = b.readTemplate(file.Name, node)
		case "ImageStream.image.openshift.io":
			var stream kinds.ImageStream
			if err = node.Decode(&stream); err == nil {
				b.Streams.Add(&stream)
			}
		default:
			others = append(others, node)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case len(nodes) == 0:
		return failure.Usagef("%s: expected a Template, found nothing", file.Name)
	case len(others) == len(nodes):
		err = others[0].Errorf("expected a Template, found %s", describe(others[0]))
		if kind := kindOf(others[0]).Kind; kind != "Template" {
			err = failure.Suggest(err, kind, []string{"Template"})
		}
		return err
	}
	for _, node := range others {
		b.Skipped = append(b.Skipped, node.Errorf("skipped %s, which is not in a template", describe(node)).Error())
	}
	return nil
}

func (b *Bundle) readTemplate(file string, node *yamlfile.Node) error {
	t := &templatev1.Template{}
	if err := node.Decode(t); err != nil {
		return err
	}
	if err := checkKeys(node); err != nil {
		return err
	}
	// Only an object's own kind tells which of its scalars are text.
	for i, object := range node.Get("objects").Items {
		var err error
		if t.Objects[i].Raw, err = json.Marshal(object.Value(kinds.Shape(kindOf(object)))); err != nil {
			return object.Errorf("%w", err)
		}
	}
	t.SetGroupVersionKind(templatev1.GroupVersion.WithKind("Template"))
	t.Namespace = ""
	// A template that was only ever processed may have no name, or a parameter for one.
	if (t.Name == "" || strings.Contains(t.Name, "${")) && filepath.Ext(file) != "" {
		t.Name = strings.ToLower(strings.NewReplacer("_", "-", " ", "-").Replace(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))))
	}
	b.origins[t] = origin{file, node}
	if _, err := Objects(t); err != nil {
		return b.Locate(t, err)
	}
	b.Templates = append(b.Templates, t)
	return nil
}

// checkKeys refuses a template whose objects are under a misspelt key, which would otherwise pass for an empty one.
func checkKeys(node *yamlfile.Node) error {
	for _, entry := range node.Entries {
		meant, near := failure.Nearest(entry.Key, []string{"objects", "parameters"})
		if near && meant != entry.Key && node.Get(meant).Kind == yamlfile.Null {
			return failure.Hint(entry.Value.Errorf("unknown key %q", entry.Key), "did you mean %q?", meant)
		}
	}
	return nil
}

// File returns the name of the file that t was read from.
func (b *Bundle) File(t *templatev1.Template) string { return b.origins[t].file }

// Locate puts the file of t before err, an error from processing it, and the line before each part of err that has one.
func (b *Bundle) Locate(t *templatev1.Template, err error) error {
	errs := []error{err}
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		errs = joined.Unwrap()
	}
	located := make([]error, len(errs))
	for i, err := range errs {
		if part, ok := errors.AsType[partError](err); ok {
			located[i] = b.origins[t].node.Get(part.list).Items[part.index].Errorf("%w", err)
		} else {
			located[i] = fmt.Errorf("%s: %w", b.File(t), err)
		}
	}
	return errors.Join(located...)
}

// flatten puts the items of each list in its place.
func flatten(nodes []*yamlfile.Node) []*yamlfile.Node {
	var flat []*yamlfile.Node
	for _, node := range nodes {
		switch {
		case node.Kind == yamlfile.List:
			flat = append(flat, flatten(node.Items)...)
		case strings.HasSuffix(node.Get("kind").Text, "List"):
			flat = append(flat, flatten(node.Get("items").Items)...)
		default:
			flat = append(flat, node)
		}
	}
	return flat
}

func kindOf(node *yamlfile.Node) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(node.Get("apiVersion").Text, node.Get("kind").Text)
}

func describe(node *yamlfile.Node) string {
	switch gvk := kindOf(node); {
	case node.Kind != yamlfile.Mapping:
		return "plain text"
	case gvk.Kind == "":
		return "a document without a kind"
	case gvk.Kind == "Template":
		return "a Template of " + gvk.Group
	default:
		return "a " + gvk.Kind
	}
}

// Starters returns the templates that come with tsbup.
func Starters() ([]*templatev1.Template, error) {
	var bundle Bundle
	err := fs.WalkDir(templates.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := templates.FS.ReadFile(name)
		if err != nil {
			return err
		}
		return bundle.Read(yamlfile.File{Name: name, Text: string(data)})
	})
	if err != nil {
		return nil, fmt.Errorf("read the starter templates: %w", err)
	}
	return bundle.Templates, nil
}
