package driver

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tsbup/tsbup/internal/data/sqlrewrite"
)

// Load loads a seed, which may be compressed, into the named copy. Errors start with file.
func (s *Server) Load(ctx context.Context, name, file string, seed io.Reader) error {
	content, err := decompress(seed)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	variables := on(name)
	head, err := content.Peek(512)
	if err != nil && err != io.EOF {
		return fmt.Errorf("%s: %w", file, err)
	}
	if s.Archive != nil && s.Archive.Match(head) {
		variables["ARCHIVE"] = "true"
	}

	// To the script, a seed that cannot be read on has simply ended.
	stdin, w := io.Pipe()
	read := make(chan error, 1)
	go func() {
		defer w.Close()
		read <- s.feed(w, content, name, variables["ARCHIVE"] != "")
	}()
	err = s.run(ctx, call{verbs: []Verb{Load}, variables: variables, stdin: stdin})
	stdin.Close()
	switch readErr := <-read; {
	case readErr != nil && !errors.Is(readErr, io.ErrClosedPipe):
		return fmt.Errorf("%s: %w", file, readErr)
	case err != nil:
		return s.locate(file, err)
	}
	return nil
}

func decompress(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReader(r)
	if magic, err := buffered.Peek(2); err != nil && err != io.EOF {
		return nil, err
	} else if !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return buffered, nil
	}
	unzipped, err := gzip.NewReader(buffered)
	return bufio.NewReader(unzipped), err
}

func (s *Server) feed(w io.Writer, content io.Reader, name string, archive bool) error {
	if !archive {
		content = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	}
	if !archive && s.SQL != nil {
		return sqlrewrite.Copy(w, content, *s.SQL, name, s.Credentials["database"])
	}
	_, err := io.Copy(w, content)
	return err
}

// locate returns the last message that names a line as FILE:LINE: MESSAGE.
func (s *Server) locate(file string, err error) error {
	if s.ErrorLine != nil && s.ErrorLine.NumSubexp() > 0 {
		text := err.Error()
		if all := s.ErrorLine.FindAllStringSubmatchIndex(text, -1); len(all) > 0 {
			at := all[len(all)-1]
			before := text[strings.LastIndexByte(text[:at[0]], '\n')+1 : at[0]]
			return fmt.Errorf("%s:%s: %s", file, text[max(0, at[2]):max(0, at[3])], strings.TrimSpace(before+" "+text[at[1]:]))
		}
	}
	return fmt.Errorf("%s: %w", file, err)
}
