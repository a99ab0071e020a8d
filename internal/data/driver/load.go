package driver

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tsbup/tsbup/internal/data/sqlrewrite"
)

// Seed is a file to load.
type Seed struct {
	// Name is what errors start with.
	Name string
	// Content may be compressed.
	Content io.Reader
	// Include opens a file that the seed asks for. It may be nil.
	Include sqlrewrite.Opener
}

// Load loads a seed into the named copy.
func (s *Server) Load(ctx context.Context, name string, seed Seed) error {
	file := seed.Name
	content, err := decompress(seed.Content)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	variables := on(name)
	head, err := content.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", file, err)
	}
	if s.Archive != nil && s.Archive.Match(head) {
		variables["ARCHIVE"] = "true"
	}

	// To the script, a seed that cannot be read on has simply ended.
	stdin, w := io.Pipe()
	read := make(chan error, 1)
	lines := sqlrewrite.LinesOf(file)
	seed.Content = content
	go func() {
		defer w.Close()
		read <- s.feed(w, seed, name, variables["ARCHIVE"] != "", lines)
	}()
	err = s.run(ctx, call{verbs: []Verb{Load}, variables: variables, stdin: stdin})
	stdin.Close()
	switch readErr := <-read; {
	case readErr != nil && !errors.Is(readErr, io.ErrClosedPipe):
		return readErr
	case err != nil:
		return s.locate(file, lines, err)
	}
	return nil
}

func decompress(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReader(r)
	if magic, err := buffered.Peek(2); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	} else if !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return buffered, nil
	}
	unzipped, err := gzip.NewReader(buffered)
	return bufio.NewReader(unzipped), err
}

func decode(text io.Reader) io.Reader {
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop))
}

func (s *Server) feed(w io.Writer, seed Seed, name string, archive bool, lines *sqlrewrite.Lines) error {
	if !archive {
		seed.Content = decode(seed.Content)
	}
	if !archive && s.SQL != nil {
		database := s.Credentials["database"]
		return sqlrewrite.Copy(w, seed.Content, *s.SQL, sqlrewrite.Options{Target: cmp.Or(name, database), Database: database, Open: seed.openText, Lines: lines})
	}
	if _, err := io.Copy(w, seed.Content); err != nil {
		return fmt.Errorf("%s: %w", seed.Name, err)
	}
	return nil
}

// openText reads an included file as the seed itself is read.
func (s Seed) openText(from, name string) (string, io.ReadCloser, error) {
	if s.Include == nil {
		return "", nil, fmt.Errorf("it cannot include %s", name)
	}
	name, file, err := s.Include(from, name)
	if err != nil {
		return "", nil, err
	}
	content, err := decompress(file)
	if err != nil {
		return "", nil, errors.Join(fmt.Errorf("%s: %w", name, err), file.Close())
	}
	return name, struct {
		io.Reader
		io.Closer
	}{decode(content), file}, nil
}

// locate returns the last message that names a line as FILE:LINE: MESSAGE.
func (s *Server) locate(file string, lines *sqlrewrite.Lines, err error) error {
	if s.ErrorLine != nil && s.ErrorLine.NumSubexp() > 0 {
		text := err.Error()
		if all := s.ErrorLine.FindAllStringSubmatchIndex(text, -1); len(all) > 0 {
			at := all[len(all)-1]
			before := text[strings.LastIndexByte(text[:at[0]], '\n')+1 : at[0]]
			line, _ := strconv.Atoi(text[max(0, at[2]):max(0, at[3])]) // A pattern that finds no number gives line 0.
			return fmt.Errorf("%s: %s", lines.Origin(line), strings.TrimSpace(before+" "+text[at[1]:]))
		}
	}
	return fmt.Errorf("%s: %w", file, err)
}
