package sqlrewrite

import (
	"fmt"
	"io"
	"slices"
)

// Opener opens the file that another includes, and returns what it is called in errors.
type Opener func(from, name string) (string, io.ReadCloser, error)

// Lines maps the lines that were written to those of the files.
type Lines struct{ spans []span }

// span starts at a line of the output, with a line of a file.
type span struct {
	at   int
	file string
	line int
}

// LinesOf returns those of a file that has included nothing yet.
func LinesOf(file string) *Lines { return &Lines{[]span{{1, file, 1}}} }

// Origin returns FILE:LINE.
func (l *Lines) Origin(line int) string {
	found := l.find(line)
	return fmt.Sprintf("%s:%d", found.file, found.line)
}

func (l *Lines) find(line int) span {
	last := l.spans[0]
	for _, s := range l.spans {
		if s.at <= line {
			last = s
		}
	}
	return span{line, last.file, last.line + line - last.at}
}

// includeFile writes a file in place of the command that asked for it, since the client is on another machine.
func (s *rewriter) includeFile() {
	from, wanted := s.Lines.find(s.line), s.toInclude
	s.toInclude = ""
	name, file, err := s.Open(from.file, wanted)
	if err != nil {
		s.fail(err)
		return
	}
	defer file.Close()
	s.including = append(s.including, from.file)
	defer func() { s.including = s.including[:len(s.including)-1] }()
	if slices.Contains(s.including, name) {
		s.fail(fmt.Errorf("%s includes itself", name))
		return
	}
	s.Lines.spans = append(s.Lines.spans, span{s.line, name, 1})
	if !s.script(file) {
		s.emit([]byte("\n" + s.delimiter))
	}
	s.Lines.spans = append(s.Lines.spans, span{s.line + 1, from.file, from.line + 1})
}
