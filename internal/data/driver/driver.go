// Package driver runs the scripts with which a template says how its kind of
// server is logged in to, loaded, dumped and copied. It knows no kind itself.
package driver

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/data/sqlrewrite"
)

// The annotations of a template.
const (
	// AnnotationName names a built-in driver.
	AnnotationName = "tsbup.dev/data-driver"
	// AnnotationSpec is a [Driver] in YAML, which is laid over the built-in one.
	AnnotationSpec = "tsbup.dev/data-driver-spec"
)

//go:embed builtin/*.yaml
var builtin embed.FS

// Verb names a script. docs/data.md says what each has to do.
type Verb string

// The scripts of a driver.
const (
	Common  Verb = "common"
	Shell   Verb = "shell"
	Dump    Verb = "dump"
	Load    Verb = "load"
	Inspect Verb = "inspect"
	Create  Verb = "create"
	Clone   Verb = "clone"
	Open    Verb = "open"
	Swap    Verb = "swap"
	Drop    Verb = "drop"
	List    Verb = "list"
)

var (
	// Copying are the scripts that work only together.
	Copying = []Verb{Create, Clone, Open, Swap, Drop, List}
	verbs   = append([]Verb{Common, Shell, Dump, Load, Inspect}, Copying...)
)

// Driver is what a template declares. The zero value can do nothing.
type Driver struct {
	// Container is where the scripts run: by default the first of the first workload.
	Container string          `json:"container"`
	Scripts   map[Verb]string `json:"scripts"`
	// Archive matches the start of a seed that is not text.
	Archive *regexp.Regexp `json:"archive"`
	// ErrorLine finds, as its first group, the number of a line in what the load script says of a failure.
	ErrorLine *regexp.Regexp `json:"errorLine"`
	// SQL, if set, edits a seed that is text.
	SQL *sqlrewrite.Dialect `json:"sql"`
}

// For returns the driver that a template's annotations declare.
func For(annotations map[string]string) (Driver, error) {
	var d Driver
	if name := annotations[AnnotationName]; name != "" {
		spec, err := builtin.ReadFile("builtin/" + name + ".yaml")
		if err != nil {
			return d, fmt.Errorf("annotation %s is %q, but the drivers are: %s", AnnotationName, name, strings.Join(names(), ", "))
		}
		if err := yaml.UnmarshalStrict(spec, &d); err != nil {
			return d, fmt.Errorf("driver %s: %w", name, err)
		}
	}
	if err := yaml.UnmarshalStrict([]byte(annotations[AnnotationSpec]), &d); err != nil {
		return d, fmt.Errorf("annotation %s: %w", AnnotationSpec, err)
	}
	for verb := range d.Scripts {
		if !slices.Contains(verbs, verb) {
			return d, fmt.Errorf("annotation %s has a script %q, but the scripts are: %s", AnnotationSpec, verb, verbs)
		}
	}
	return d, nil
}

func names() []string {
	files, _ := fs.Glob(builtin, "builtin/*.yaml") // The pattern is valid.
	for i, file := range files {
		files[i] = strings.TrimSuffix(path.Base(file), ".yaml")
	}
	return files
}

// Can reports whether d has all these scripts.
func (d Driver) Can(verbs ...Verb) bool {
	return !slices.ContainsFunc(verbs, func(verb Verb) bool { return d.Scripts[verb] == "" })
}
