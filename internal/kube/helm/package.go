package helm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/cli/values"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/getter"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
)

// Package is a user's chart with its values. Unlike a [Release], which is one of
// tsbup's own, it may have subcharts, hooks and data, and go in any namespace.
type Package struct {
	Content
	// Stale says why an earlier download had to stand in for the chart, if one had to.
	Stale error

	files  []*chart.File
	values map[string]any
}

// Content tells a chart with its values from any other.
type Content struct {
	Chart, Version string
	// Files and Values are digests.
	Files, Values string
}

// Open reads a chart, which it downloads if it must. valueFiles and set are as helm's --values and --set.
func Open(ctx context.Context, source Source, valueFiles, set []string) (*Package, error) {
	path, stale, err := source.locate(ctx)
	if err != nil {
		return nil, err
	}
	loaded, err := loader.Load(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, failure.Hint(failure.Usage(err), "give a folder with a Chart.yaml, an archive, an oci:// address, or a name and its repo")
	case err != nil:
		return nil, failure.Usagef("read %s: %w", source, err)
	case loaded.Metadata.Type == "library":
		return nil, failure.Usagef("%s is a library chart, which cannot be installed", source)
	}
	if err := action.CheckDependencies(loaded, loaded.Metadata.Dependencies); err != nil {
		return nil, failure.Hint(failure.Usagef("the subcharts of %s: %w", source, err), "get them with: helm dependency build %s", path)
	}
	p := &Package{Stale: stale, files: loaded.Raw}
	err = interruptible(ctx, func() (err error) {
		p.values, err = (&values.Options{ValueFiles: valueFiles, Values: set}).MergeValues(getter.All(cli.New()))
		return err
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, failure.Usagef("read its values: %s", withoutSecrets(err.Error()))
	}
	files := map[string][]byte{}
	for _, file := range loaded.Raw {
		files[file.Name] = file.Data
	}
	p.Content = Content{loaded.Name(), loaded.Metadata.Version, digest(files), digest(p.values)}
	return p, nil
}

// load returns the chart anew each time, since Helm alters one as it picks its subcharts.
func (p *Package) load() (*chart.Chart, error) {
	var files []*loader.BufferedFile
	for _, file := range p.files {
		files = append(files, &loader.BufferedFile{Name: file.Name, Data: file.Data})
	}
	return loader.LoadFiles(files)
}

// enabled returns the chart without the subcharts that its values turn off.
func (p *Package) enabled() (*chart.Chart, error) {
	c, err := p.load()
	if err != nil {
		return nil, err
	}
	return c, chartutil.ProcessDependenciesWithMerge(c, p.values)
}

// Preview returns the objects and hooks of a release, as far as they can be told without a cluster.
func (p *Package) Preview(namespace, name string) ([]*unstructured.Unstructured, error) {
	c, err := p.enabled()
	if err != nil {
		return nil, err
	}
	options := chartutil.ReleaseOptions{Name: name, Namespace: namespace, Revision: 1, IsInstall: true}
	all, err := chartutil.ToRenderValuesWithSchemaValidation(c, p.values, options, chartutil.DefaultCapabilities, true)
	if err != nil {
		return nil, err
	}
	files, err := engine.Render(c, all)
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(filepath.Base(name), "NOTES.txt") {
			continue
		}
		found, err := kube.Decode(files[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func digest(value any) string {
	data, _ := json.Marshal(value) // It is bytes, or came from YAML.
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:8])
}
