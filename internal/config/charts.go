package config

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/yamlfile"
)

// maxReleaseName is Helm's limit.
const maxReleaseName = 53

// Chart is a Helm release. The file may give the value of chart alone.
type Chart struct {
	// Chart is a folder, an archive or its URL, an oci:// address, a name in repo, or REPO/NAME after "helm repo add".
	Chart string `json:"chart"`
	// Repo is the URL of the chart's repository.
	Repo string `json:"repo,omitempty"`
	// Version is one version, which is downloaded once, or a range. It is the latest by default.
	Version string `json:"version,omitempty"`
	// Namespace is where the release goes, if not in the project's.
	Namespace string `json:"namespace,omitempty"`
	// Values lists files of values, of which a later one wins.
	Values []string `json:"values,omitempty"`
	// Set gives values over those, as helm --set takes them.
	Set Pairs `json:"set,omitempty"`

	position int
}

// ChartNames returns the names of Charts in the file's order, which is that of their installation.
func (e *Environment) ChartNames() []string {
	return slices.SortedFunc(maps.Keys(e.Charts), func(a, b string) int {
		return cmp.Or(cmp.Compare(e.Charts[a].position, e.Charts[b].position), cmp.Compare(a, b))
	})
}

// expandCharts puts each chart in its long form.
func expandCharts(charts *yamlfile.Node) {
	for i, entry := range charts.Entries {
		charts.Entries[i].Value = longForm(entry.Value, "chart")
		if set := entry.Value.Get("set"); set.Kind == yamlfile.Mapping {
			escapeSet(set)
		}
	}
}

func orderCharts(charts map[string]Chart, mapping *yamlfile.Node) {
	for i, entry := range mapping.Entries {
		chart := charts[entry.Key]
		chart.position = i
		charts[entry.Key] = chart
	}
}

func checkCharts(charts map[string]Chart, mapping *yamlfile.Node) error {
	var errs []error
	for _, entry := range mapping.Entries {
		name, at, chart := entry.Key, entry.Value, charts[entry.Key]
		errs = append(errs, checkName(at, "release", name))
		if chart.Namespace != "" {
			errs = append(errs, checkName(at.Get("namespace"), "namespace", chart.Namespace))
		}
		switch {
		case len(name) > maxReleaseName:
			errs = append(errs, at.Errorf("%q cannot name a release: Helm takes up to %d characters", name, maxReleaseName))
		case chart.Chart == "":
			errs = append(errs, at.Errorf("chart %s needs the key chart: a folder, an archive, an oci:// address, or a name in repo", name))
		case chart.Repo != "" && !strings.Contains(chart.Repo, "://"):
			errs = append(errs, at.Get("repo").Errorf("the repo of chart %s must be a URL", name))
		case chart.Repo != "" && (strings.Contains(chart.Chart, "://") || strings.HasPrefix(chart.Chart, ".")):
			errs = append(errs, at.Get("chart").Errorf("chart %s has a repo, so its chart must be a name in that", name))
		case slices.Contains(chart.Values, ""):
			errs = append(errs, at.Get("values").Errorf("the values of chart %s have an empty item", name))
		}
	}
	return errors.Join(errs...)
}

// resolveCharts leaves a chart that is on this machine with an absolute path, and no other.
func (e *Environment) resolveCharts() {
	for name, chart := range e.Charts {
		for i, path := range chart.Values {
			chart.Values[i] = e.resolve(path)
		}
		path := e.resolve(chart.Chart)
		_, err := os.Stat(path)
		likeAlias := strings.Count(chart.Chart, "/") == 1 && !strings.ContainsAny(chart.Chart[:1], ".~") && filepath.Ext(chart.Chart) != ".tgz"
		if chart.Repo == "" && (err == nil || !likeAlias) {
			chart.Chart = path
		}
		e.Charts[name] = chart
	}
}
