package library

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

const downloadTimeout = 30 * time.Second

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
				err = bundle.Read(file)
			}
			if err != nil {
				failed = append(failed, Unreadable{shown(name), err})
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

// shown returns the name of source in messages. That of a URL has no user and no query, where a token may be.
func shown(source string) string {
	if address, err := url.Parse(source); err == nil && isURL(source) {
		return address.Scheme + "://" + address.Host + address.Path
	}
	return source
}

func open(ctx context.Context, name string, stdin io.Reader) (yamlfile.File, error) {
	if !isURL(name) {
		return yamlfile.Open(name, stdin)
	}
	shown := shown(name)

	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, name, nil)
	if err != nil {
		return yamlfile.File{}, failure.Usagef("fetch %s: %w", shown, errors.Unwrap(err))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return yamlfile.File{}, fmt.Errorf("fetch %s: %w", shown, errors.Unwrap(err))
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		return yamlfile.File{}, failure.Usagef("fetch %s: %s", shown, response.Status)
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"):
		return yamlfile.File{}, failure.Hint(failure.Usagef("%s is a web page, not a template", shown), "use the address of the raw file")
	}
	return yamlfile.Read(shown, response.Body)
}
