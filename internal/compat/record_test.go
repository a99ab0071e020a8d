package compat

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "record additions in testdata")

// recorded returns the content of a file in testdata, or nothing if it is new.
func recorded(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	return []byte(strings.ReplaceAll(string(data), "\r\n", "\n"))
}

// record checks that a file in testdata is up to date, or with -update makes it so, unless t has found a loss.
func record(t *testing.T, name string, current []byte) {
	t.Helper()
	if t.Failed() || string(recorded(t, name)) == string(current) {
		return
	}
	if !*update {
		t.Fatalf("testdata/%s lacks something new; record it with: go test ./internal/compat -update", name)
	}
	path := filepath.Join("testdata", name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, current, 0o644)); err != nil {
		t.Fatal(err)
	}
}
