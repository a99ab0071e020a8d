// Package sqlrewrite edits the statements of an SQL script as it streams by. It
// tells statements from strings, comments and inline data, and keeps the numbers of lines.
package sqlrewrite

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// Dialect says how a script is split into statements, and how those are edited.
// Its patterns ignore case, and their dots match line ends.
type Dialect struct {
	// Quotes are the characters that quote strings and names.
	Quotes string `json:"quotes"`
	// Escapes are those of Quotes within which a backslash escapes.
	Escapes string `json:"escapes"`
	// DollarQuotes adds $tag$ strings, E'' strings and nested comments, which come together.
	DollarQuotes bool `json:"dollarQuotes"`
	// LineComments each start a comment that ends with its line.
	LineComments []string `json:"lineComments"`
	// CodeComment starts what looks like a block comment, but is run.
	CodeComment string `json:"codeComment"`
	// LineCommand matches the start of a client's command, which ends with its line.
	LineCommand string `json:"lineCommand"`
	// Delimiter matches a command whose first group ends statements from then on.
	Delimiter string `json:"delimiter"`
	// InlineData matches a statement that is followed by data, up to a line of "\.".
	InlineData string `json:"inlineData"`
	// Include matches a command whose first group names a file to run in its place.
	Include string `json:"include"`
	Rules   []Rule `json:"rules"`
}

// Rule replaces each match in a statement. In Replace, {target} is the database that is loaded.
// In Match, {database} is any that the script takes for its own: what a group of that name has matched so far.
type Rule struct {
	// When, if set, has to match the statement too.
	When    string `json:"when"`
	Match   string `json:"match"`
	Replace string `json:"replace"`
}

const (
	// maxHead is how much of a statement the rules see.
	maxHead = 64 << 10
	// lookahead is enough to tell a client's command, or the tag of a string.
	lookahead = 256
)

type rewriter struct {
	Dialect
	Options
	in  *bufio.Reader
	out *bufio.Writer
	// err is the first error of either.
	err error

	lineCommand, delimiterCommand, inlineData, include *regexp.Regexp
	rules, conditions                                  []*regexp.Regexp
	databases                                          []string

	delimiter string
	// head collects the start of a statement while inHead is set.
	head       []byte
	inHead     bool
	dataIsNext bool
	// toInclude is the file that the last statement asked for, and including has those that are being read.
	toInclude string
	including []string
	// line is the number of the line that is being written.
	line int
}

// Options say where a script comes from and goes.
type Options struct {
	// Target is the database that is loaded. Database, if not empty, is a name that the script may use for that.
	Target, Database string
	Open             Opener
	// Lines is told where each line comes from.
	Lines *Lines
}

// Copy copies a script. Its errors start with a file and a line.
func Copy(w io.Writer, r io.Reader, dialect Dialect, opts Options) error {
	s := &rewriter{Dialect: dialect, Options: opts, out: bufio.NewWriterSize(w, maxHead), delimiter: ";", line: 1}
	s.lineCommand, s.delimiterCommand, s.inlineData, s.include = s.compile(s.LineCommand), s.compile(s.Delimiter), s.compile(s.InlineData), s.compile(s.Include)
	for _, rule := range s.Rules {
		s.conditions = append(s.conditions, s.compile(rule.When))
	}
	s.addDatabase(opts.Database)
	s.script(r)
	s.fail(s.out.Flush())
	return s.err
}

// script reports whether its last statement was ended.
func (s *rewriter) script(r io.Reader) (ended bool) {
	defer func(outer *bufio.Reader) { s.in = outer }(s.in)
	s.in, ended = bufio.NewReaderSize(r, maxHead), true
	for s.skipBlanks(); s.more(); s.skipBlanks() {
		ended = s.statement()
		if s.dataIsNext {
			s.skipData()
		} else if s.toInclude != "" {
			s.includeFile()
		}
	}
	return ended
}

const never = `\A\b\B`

func (s *rewriter) compile(pattern string) *regexp.Regexp {
	compiled, err := regexp.Compile("(?is)" + pattern)
	if err != nil {
		s.fail(fmt.Errorf("a pattern of the SQL dialect: %w", err))
	}
	if err != nil || pattern == "" {
		return regexp.MustCompile(never)
	}
	return compiled
}

func (s *rewriter) addDatabase(name string) {
	if name = regexp.QuoteMeta(name); name == "" {
		name = never
	}
	if slices.Contains(s.databases, name) {
		return
	}
	s.databases, s.rules = append(s.databases, name), nil
	for _, rule := range s.Rules {
		s.rules = append(s.rules, s.compile(strings.ReplaceAll(rule.Match, "{database}", "(?:"+strings.Join(s.databases, "|")+")")))
	}
}

// endHead writes out what has been collected of a statement, edited.
func (s *rewriter) endHead() {
	if !s.inHead {
		return
	}
	text, lines := s.head, bytes.Count(s.head, []byte("\n"))
	s.head, s.inHead, s.dataIsNext = s.head[:0], false, s.inlineData.Match(text)
	if match := s.delimiterCommand.FindSubmatch(text); len(match) > 1 && len(match[1]) > 0 {
		s.delimiter = string(match[1])
	}
	if match := s.include.FindSubmatch(text); len(match) > 1 {
		s.toInclude, text = string(match[1]), nil
	}
	for i, rule := range s.rules {
		if s.Rules[i].When != "" && !s.conditions[i].Match(text) {
			continue
		}
		match := rule.FindSubmatch(text)
		if match == nil {
			continue
		}
		if group := rule.SubexpIndex("database"); group > 0 {
			s.addDatabase(string(match[group]))
		}
		text = rule.ReplaceAll(text, []byte(strings.ReplaceAll(s.Rules[i].Replace, "{target}", s.Target)))
	}
	s.emit(text)
	s.emit(bytes.Repeat([]byte("\n"), max(0, lines-bytes.Count(text, []byte("\n")))))
}

func (s *rewriter) emit(text []byte) {
	if !s.inHead {
		_, err := s.out.Write(text)
		s.line += bytes.Count(text, []byte("\n"))
		s.fail(err)
	} else if s.head = append(s.head, text...); len(s.head) >= maxHead {
		s.endHead()
	}
}

func (s *rewriter) fail(err error) {
	if s.err == nil && err != nil && !errors.Is(err, io.EOF) {
		s.err = fmt.Errorf("%s: %w", s.Lines.Origin(s.line), err)
	}
}
