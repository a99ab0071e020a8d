// Package helm renders and installs charts. It is the only importer of the Helm SDK.
package helm

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/tsbup/tsbup/internal/failure"
)

// Release is a chart with its values. Its name and its namespace are the chart's name.
type Release struct {
	chart  *chart.Chart
	values map[string]any
}

// Load reads the chart at the root of files. values is anything that marshals
// to a JSON object, and each of set is laid over it as by helm --set.
func Load(files fs.FS, values any, set ...string) (*Release, error) {
	var buffered []*loader.BufferedFile
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		buffered = append(buffered, &loader.BufferedFile{Name: name, Data: data})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read chart: %w", err)
	}
	release := &Release{}
	if release.chart, err = loader.LoadFiles(buffered); err != nil {
		return nil, fmt.Errorf("load chart: %w", err)
	}

	data, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &release.values); err != nil {
		return nil, err
	}
	for _, assignment := range set {
		if err := strvals.ParseInto(assignment, release.values); err != nil {
			return nil, failure.Usagef("set a value of %s: %w", release.Name(), err)
		}
	}
	return release, nil
}

// Name returns the name of the release and of its namespace.
func (r *Release) Name() string { return r.chart.Name() }

// Values decodes those of the release, laid over the chart's defaults, as JSON.
func (r *Release) Values(into any) error {
	values, err := chartutil.CoalesceValues(r.chart, r.values)
	if err != nil {
		return err
	}
	data, err := json.Marshal(values)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return failure.Usagef("read the values of %s: %w", r.Name(), err)
	}
	return nil
}

// CRDs returns the definitions in the chart's crds folder, which Helm would install once and never upgrade.
func (r *Release) CRDs() string {
	var out strings.Builder
	for _, crd := range r.chart.CRDObjects() {
		fmt.Fprintf(&out, "---\n%s\n", strings.TrimSpace(strings.TrimPrefix(string(crd.File.Data), "---")))
	}
	return out.String()
}

// Render returns the manifests of the named templates, or of all, in the order
// of installation. It needs no cluster.
func (r *Release) Render(templates ...string) (string, error) {
	options := chartutil.ReleaseOptions{Name: r.Name(), Namespace: r.Name(), Revision: 1, IsInstall: true}
	values, err := chartutil.ToRenderValues(r.chart, r.values, options, chartutil.DefaultCapabilities)
	if err != nil {
		return "", failure.Usage(err)
	}
	files, err := engine.Render(r.chart, values)
	if err != nil {
		return "", failure.Usagef("render chart %s: %w", r.Name(), err)
	}
	delete(files, path.Join(r.Name(), "templates", "NOTES.txt"))
	if len(templates) > 0 {
		all := files
		files = map[string]string{}
		for _, template := range templates {
			name := path.Join(r.Name(), "templates", template)
			files[name] = all[name]
		}
	}
	_, manifests, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return "", fmt.Errorf("render chart %s: %w", r.Name(), err)
	}
	var out strings.Builder
	for _, manifest := range manifests {
		fmt.Fprintf(&out, "---\n# Source: %s\n%s\n", manifest.Name, manifest.Content)
	}
	return out.String(), nil
}

// content is all that decides what a release makes, in a form that can be compared.
func content(c *chart.Chart, values map[string]any) string {
	data, _ := json.Marshal([]any{c.Metadata.Version, c.Templates, c.Files, c.Values, values}) // All of it came from JSON or YAML.
	return string(data)
}
