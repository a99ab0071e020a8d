// Package templates holds the starter templates: the classes that a new cluster offers.
package templates

import "embed"

// FS holds one YAML file for each template.
//
//go:embed *.yaml
var FS embed.FS
