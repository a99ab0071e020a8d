package library

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/compose"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// Unreadable is a file that [Load] could not use.
type Unreadable struct {
	File string
	Err  error
}

// LoadError lists the files that [Load] could not use.
type LoadError []Unreadable

func (e LoadError) Error() string { return errors.Join(e.Unwrap()...).Error() }

// Unwrap returns the error of each file.
func (e LoadError) Unwrap() []error {
	errs := make([]error, len(e))
	for i, file := range e {
		errs[i] = file.Err
	}
	return errs
}

// Load reads sources: files, folders of YAML and JSON files, URLs, and "-" for
// stdin. If some cannot be read, it returns the rest with a [LoadError].
func Load(ctx context.Context, sources []string, stdin io.Reader) (*template.Bundle, error) {
	bundle := &template.Bundle{}
	var failed LoadError
	for _, source := range sources {
		names, err := expand(source)
		if err != nil {
			failed = append(failed, Unreadable{source, failure.Usage(err)})
		}
		for _, name := range names {
			file, err := open(ctx, name, stdin)
			if err == nil {
				err = read(bundle, name, file)
			}
			if err != nil {
				failed = append(failed, Unreadable{yamlfile.Shown(name), err})
			}
		}
	}
	if len(failed) > 0 {
		return bundle, failed
	}
	return bundle, nil
}

// expand returns the files below source if it is a folder, leaving out hidden ones, and otherwise source itself.
func expand(source string) ([]string, error) {
	if !isDir(source) {
		return []string{source}, nil
	}
	var names []string
	err := fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("read %s: %w", source, err)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			names = append(names, filepath.Join(source, name))
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s has no .yaml, .yml or .json file", source)
	}
	return names, err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isURL(source string) bool {
	return strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://")
}

func open(ctx context.Context, name string, stdin io.Reader) (yamlfile.File, error) {
	if isURL(name) {
		return yamlfile.Fetch(ctx, name, "template")
	}
	return yamlfile.Open(name, stdin)
}

// ComposeFile is the error of a source that is a Compose file, for callers that have a use for one.
type ComposeFile struct {
	yamlfile.File

	// Local is false for standard input and for a URL.
	Local bool
}

func (f ComposeFile) Error() string { return f.Name + ": expected a Template, found a Compose file" }

func read(bundle *template.Bundle, source string, file yamlfile.File) error {
	err := bundle.Read(file)
	if err != nil && compose.Recognize(file) {
		return failure.Hint(failure.Usage(ComposeFile{file, source == file.Name && !isURL(source)}), "run its services with: tsbup start --compose FILE")
	}
	return err
}
