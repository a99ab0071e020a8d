package library

import (
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/compose"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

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
