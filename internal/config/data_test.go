package config

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestStepsTakeShortFormsAndTheirPathsAreResolved(t *testing.T) {
	env := mustLoad(t, "setup: [{run: make, inputs: migrations}, {seed: fixtures, services: db}]")
	dir := filepath.Dir(env.Path)
	want := []Step{
		{Run: "make", Inputs: []string{filepath.Join(dir, "migrations")}},
		{Seed: []string{filepath.Join(dir, "fixtures")}, Services: []string{"db"}},
	}
	if diff := cmp.Diff(want, env.Setup); diff != "" {
		t.Error(diff)
	}
}

func TestAStepThatIsUnclearIsRefused(t *testing.T) {
	for file, want := range map[string]string{
		"setup: [{run: a, job: b}]":       "exactly one of",
		"setup: [{services: db}]":         "exactly one of",
		"setup: [{seed: a, inputs: b}]":   "takes no inputs",
		`services: {db: {seed: [a, ""]}}`: "empty item",
	} {
		if _, err := resolveWithLocal(t, file, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}
