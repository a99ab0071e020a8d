package compose

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// Place is a line of a file.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Note says what cannot be as it is under Compose. It quotes no variable and no secret.
type Note struct {
	Place

	Service, Key  string
	Message, Hint string
}

// Subject returns what the note is about, such as "compose.yaml:12: service db: devices".
func (n Note) Subject() string {
	parts := []string{n.Place.String(), "", n.Key}
	if n.Service != "" {
		parts[1] = "service " + n.Service
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

func (n Note) String() string {
	return strings.TrimSuffix(strings.TrimPrefix(n.Subject()+": "+n.Message, ": ")+"; "+n.Hint, "; ")
}

// Refusal returns a usage error with each of the problems, or nil if there are none.
func Refusal(problems []Note) error {
	var errs []error
	for _, problem := range problems {
		errs = append(errs, errors.New(problem.String()))
	}
	return failure.Usage(errors.Join(errs...))
}

// document is a file as it was written. The reader keeps no lines, so they are looked up here.
type document struct {
	path string
	root *yamlfile.Node
}

// index reads the file at path, and the files that it includes or extends, for their lines.
func (p *Project) index(path string) error {
	if slices.ContainsFunc(p.files, func(d document) bool { return d.path == path }) {
		return nil
	}
	file, err := yamlfile.Open(path, nil)
	if err != nil {
		return err
	}
	return p.indexFile(path, file)
}

func (p *Project) indexFile(path string, file yamlfile.File) error {
	file.Name = shown(path)
	roots, err := file.Documents()
	if err != nil {
		return err
	}
	for _, root := range slices.Backward(roots) {
		p.files = append(p.files, document{path, root})
		var others []*yamlfile.Node
		for _, include := range root.Get("include").Items {
			others = append(append(others, include, include.Get("path")), include.Get("path").Items...)
		}
		for _, service := range root.Get("services").Entries {
			others = append(others, service.Value.Get("extends", "file"))
		}
		for _, other := range others {
			if other.Text != "" {
				_ = p.index(filepath.Join(filepath.Dir(path), other.Text)) // The reader reports what is wrong with it.
			}
		}
	}
	return nil
}

// locate returns the line of a key of a service, or as near to it as there is one.
// A step of the path into a list picks the item by its number, or by a text that it holds.
func (p *Project) locate(section, name string, path ...string) Place {
	var best Place
	deepest := 0
	// The list grows by the services that are extended.
	for names, i := []string{name}, 0; i < len(names); i++ {
		for _, file := range p.files {
			if line, depth := descend(file.root, append([]string{section, names[i]}, path...)); depth > max(deepest, 1) {
				best, deepest = Place{shown(file.path), line}, depth
			}
			extends := file.root.Get(section, names[i], "extends")
			if base := cmp.Or(extends.Text, extends.Get("service").Text); base != "" && !slices.Contains(names, base) {
				names = append(names, base)
			}
		}
	}
	return best
}

func descend(n *yamlfile.Node, path []string) (line, depth int) {
	for depth, step := range path {
		if i := slices.IndexFunc(n.Entries, func(e yamlfile.Entry) bool { return e.Key == step }); i >= 0 {
			line, n = n.Entries[i].Line, n.Entries[i].Value
			continue
		}
		i, err := strconv.Atoi(step)
		if err != nil || i >= len(n.Items) {
			i = slices.IndexFunc(n.Items, func(item *yamlfile.Node) bool {
				return findText(item, func(text string) bool { return strings.Contains(text, step) }) != nil
			})
		}
		if i < 0 {
			return line, depth
		}
		line, n = n.Items[i].Line, n.Items[i]
	}
	return line, len(path)
}

func (p *Project) locateVariable(name string) Place {
	reference := regexp.MustCompile(fmt.Sprintf(`(^|[^$])\$\{?%s\b`, regexp.QuoteMeta(name)))
	for _, file := range p.files {
		if n := findText(file.root, reference.MatchString); n != nil {
			return Place{shown(file.path), n.Line}
		}
	}
	return Place{}
}

// findText returns the first scalar within n that matches, or nil.
func findText(n *yamlfile.Node, matches func(string) bool) *yamlfile.Node {
	if n.Kind == yamlfile.Scalar && matches(n.Text) {
		return n
	}
	children := slices.Clone(n.Items)
	for _, entry := range n.Entries {
		children = append(children, entry.Value)
	}
	for _, child := range children {
		if found := findText(child, matches); found != nil {
			return found
		}
	}
	return nil
}

// shown returns path as it is best written from the current folder.
func shown(path string) string {
	dir, _ := os.Getwd() // Without one, the path stays as it is.
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
