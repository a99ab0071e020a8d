package config

import (
	"bytes"
	_ "embed"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"
)

//go:embed scaffold.yaml
var scaffold string

// maxDerivedName leaves room for what kind adds to a cluster's name to name its nodes.
const maxDerivedName = 32

// Scaffold returns a commented project file for a cluster with a service of each of the classes.
// With composeFile, it also has the services of that.
func Scaffold(name string, classes []string, composeFile ...string) ([]byte, error) {
	quote := func(text string) (string, error) {
		scalar, err := yaml.Marshal(text)
		return strings.TrimSpace(string(scalar)), err
	}
	t, err := template.New(FileName).Funcs(template.FuncMap{"quote": quote}).Parse(scaffold)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = t.Execute(&file, &Environment{Settings: Settings{Name: name, With: classes}, Compose: Compose{Files: composeFile}})
	return file.Bytes(), err
}

// ClusterName makes a name for a cluster out of any text, such as a folder's name. It may be empty.
func ClusterName(text string) string {
	name := serviceName(text)
	return strings.TrimRight(name[:min(len(name), maxDerivedName)], "-")
}
