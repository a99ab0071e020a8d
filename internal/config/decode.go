package config

import (
	"cmp"
	"strings"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/yamlfile"
	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// decode reads a project file, with the files that override it.
func decode(file yamlfile.File, overrides ...yamlfile.File) (*Environment, error) {
	root, err := document(file)
	if err != nil {
		return nil, err
	} else if root == nil {
		// Taken at its word, it would have --prune remove every service.
		return nil, failure.Hint(failure.Usagef("%s is empty", file.Name), "write a new one with: tsbup init --force")
	}
	for _, file := range overrides {
		if over, err := document(file); err != nil {
			return nil, err
		} else if over != nil {
			merge(root, over, shape.Of(Environment{}))
		}
	}

	env := &Environment{}
	if err := root.DecodeStrict(env); err != nil {
		return nil, err
	}
	for name, service := range env.Services {
		root.Get("services", name, "parameters").KeepSpelling(service.Parameters)
	}
	orderCharts(env.Charts, root.Get("charts"))
	return env, validate(env, root)
}

// document returns the file's one document in its long form, checked, or nil if it has none.
func document(file yamlfile.File) (*yamlfile.Node, error) {
	documents, err := file.Documents()
	if err != nil || len(documents) == 0 {
		return nil, err
	} else if len(documents) > 1 {
		return nil, documents[1].Errorf("a project file holds one document, and this is a second")
	}
	root := documents[0]
	if err := cmp.Or(checkType(root), checkEnvLists(root)); err != nil {
		return nil, err
	}
	escapeSet(root.Get("set"))
	expandImages(root.Get("images"))
	expandCharts(root.Get("charts"))
	expandCompose(root.Get("compose"))
	expandShortForms(root, shape.Of(Environment{}))
	return root, root.DecodeStrict(&Environment{})
}

// expandShortForms makes a list of a single value, and of a mapping that stands for [Pairs] or [Ports].
func expandShortForms(n *yamlfile.Node, s shape.Shape) {
	short := *n
	switch {
	case n.Kind == yamlfile.Scalar && s.Kind() == shape.List:
		n.Kind, n.Items = yamlfile.List, []*yamlfile.Node{&short}
	case n.Kind == yamlfile.Mapping && (shape.Is[Pairs](s) || shape.Is[Ports](s)):
		n.Kind, n.Items, n.Entries = yamlfile.List, flatten("", &short), nil
	}
	for _, item := range n.Items {
		if item.Kind == yamlfile.Mapping && shape.Is[[]Step](s) {
			expandShortForms(item, shape.Of(Step{}))
		}
	}
	for i, entry := range n.Entries {
		// An alias may share the node with a place of another shape.
		value := *entry.Value
		n.Entries[i].Value = &value
		field, _ := s.Field(entry.Key)
		expandShortForms(&value, field)
	}
}

// flatten returns a KEY=VALUE for each scalar in a mapping, with nested keys joined by dots.
func flatten(prefix string, mapping *yamlfile.Node) []*yamlfile.Node {
	var pairs []*yamlfile.Node
	for _, entry := range mapping.Entries {
		pair := *entry.Value
		if pair.Kind == yamlfile.Mapping {
			pairs = append(pairs, flatten(prefix+entry.Key+".", &pair)...)
			continue
		}
		pair.Text = prefix + entry.Key + "=" + pair.Text
		pairs = append(pairs, &pair)
	}
	return pairs
}

// escapeSet makes chart values, which Helm's --set syntax carries from here on, mean what the file says.
func escapeSet(set *yamlfile.Node) {
	switch set.Kind {
	case yamlfile.Scalar:
		set.Text = escapeCommas(set.Text)
	case yamlfile.List:
		for _, item := range set.Items {
			item.Text = escapeCommas(item.Text)
		}
	case yamlfile.Mapping:
		set.Kind, set.Items, set.Entries = yamlfile.List, flatten("", set), nil
		for _, item := range set.Items {
			if item.Kind == yamlfile.Null {
				key, _, _ := strings.Cut(item.Text, "=")
				item.Kind, item.Text = yamlfile.Scalar, key+"="+Null
			}
			item.Text = escapeValue(item.Text)
		}
	}
}
