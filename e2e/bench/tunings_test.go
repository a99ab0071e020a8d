//go:build e2e

package bench

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

// ablation is a start with one tuning undone, by a kind file whose patch wins over ours.
type ablation struct {
	kindConfig string
	start      *series
}

func ablations(b *testing.B) []ablation {
	files, err := filepath.Glob(harness.Path("e2e", "bench", "testdata", "without", "*.yaml"))
	must(b, err)
	var all []ablation
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		all = append(all, ablation{file, &series{name: "`start` without " + name, unit: "s"}})
	}
	return all
}

func (a ablation) measure(b *testing.B, c harness.Cluster) {
	a.start.add(seconds(func() { c.Tsbup(b, "start", "--kind-config", a.kindConfig) }))
	c.Tsbup(b, "delete", "--yes")
}
