// Package yamlfile reads the files that users write: YAML, JSON and KEY=VALUE
// lines, however their editor saved them. It enforces the limits on size and
// nesting, and its errors are usage errors that name the file and the line.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tsbup/tsbup/internal/failure"
)

// The limits on a file. Size and values are counted again with aliases expanded.
const (
	MaxSize   = 4 << 20
	MaxDepth  = 100
	MaxValues = 250_000
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// File is the content of a file as UTF-8 with LF line ends.
type File struct {
	Name string
	Text string
}

// Open reads the file at path, or stdin if path is [Stdin] and stdin is not nil.
func Open(path string, stdin io.Reader) (File, error) {
	if path == Stdin && stdin != nil {
		return Read("standard input", stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return File{}, readError(path, err)
	}
	defer file.Close()
	return Read(path, file)
}

// Read reads r, calling it name in errors.
func Read(name string, r io.Reader) (File, error) {
	file, err := Decode(name, r)
	if err != nil {
		return File{}, err
	}
	return file, file.checkEncoding()
}

// Decode is [Read] for a format whose comments may be in any encoding: it leaves bytes that are not UTF-8 as they are.
func Decode(name string, r io.Reader) (File, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return File{}, readError(name, err)
	}
	if len(data) > MaxSize {
		return File{}, failure.Usagef("%s: larger than the limit of %d MiB", name, MaxSize>>20)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return File{}, readError(name, err)
	}
	text := strings.TrimLeft(string(data), "\ufeff")
	// Files joined with cat keep their marks, each at the start of a line.
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\n\ufeff", "\n").Replace(text)
	return File{Name: name, Text: text}, nil
}

// Errorf returns a usage error about a line of f.
func (f File) Errorf(line int, format string, args ...any) error {
	return failure.Usagef("%s:%d: %w", f.Name, line, fmt.Errorf(format, args...))
}

func (f File) checkEncoding() error {
	number := 0
	for line := range strings.Lines(f.Text) {
		number++
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return failure.Hint(f.Errorf(number, "not UTF-8 or UTF-16 text"), "save the file as UTF-8")
		}
	}
	return nil
}

func readError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return failure.Usagef("read %s: %w", name, err)
}
