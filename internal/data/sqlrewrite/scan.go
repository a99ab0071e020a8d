package sqlrewrite

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

var dollarTag = regexp.MustCompile(`^\$(?:[\pL_][\pL\d_]*)?\$`)

func (s *rewriter) peek(n int) []byte {
	next, err := s.in.Peek(n)
	s.fail(err)
	return next
}

func (s *rewriter) more() bool { return len(s.peek(1)) > 0 && s.err == nil }

func (s *rewriter) at(text string) bool { return text != "" && string(s.peek(len(text))) == text }

// take passes on up to n bytes.
func (s *rewriter) take(n int) {
	next := s.peek(n)
	s.emit(next)
	_, _ = s.in.Discard(len(next)) // They are in the buffer.
}

// takeUntil stops before end.
func (s *rewriter) takeUntil(end string) {
	for s.more() && !s.at(end) {
		s.take(1)
	}
}

func (s *rewriter) skipBlanks() {
	for s.more() {
		if s.peek(1)[0] <= ' ' {
			s.take(1)
		} else if !s.comment() {
			return
		}
	}
}

// comment takes the comment that comes next, if one does.
func (s *rewriter) comment() bool {
	if slices.ContainsFunc(s.LineComments, s.at) {
		s.takeUntil("\n")
		return true
	}
	if !s.at("/*") || s.at(s.CodeComment) {
		return false
	}
	s.take(2)
	for depth := 1; depth > 0 && s.more(); {
		switch {
		case s.at("*/"):
			depth--
			s.take(2)
		case s.DollarQuotes && s.at("/*"):
			depth++
			s.take(2)
		default:
			s.take(1)
		}
	}
	return true
}

// statement reports whether it was ended, and not just the last.
func (s *rewriter) statement() (ended bool) {
	s.inHead = true
	defer s.endHead()
	if s.lineCommand.Match(s.peek(lookahead)) {
		s.clientCommand()
		return true
	}
	// word is the length of the word that ends here, and last its last byte.
	var word int
	var last byte
	for s.more() {
		next := s.peek(1)[0]
		switch {
		case s.at(s.delimiter):
			s.endHead()
			s.take(len(s.delimiter))
			return true
		case strings.IndexByte(s.Quotes, next) >= 0:
			s.quoted(next, strings.IndexByte(s.Escapes, next) >= 0 || s.DollarQuotes && word == 1 && last|' ' == 'e')
		case next == '\\' && s.lineCommand.Match(s.peek(lookahead)): // As in "SELECT ... \gexec".
			s.clientCommand()
			return true
		case next == '$' && s.DollarQuotes && word == 0:
			s.dollarQuoted()
		case isWordByte(next) || !s.comment():
			s.take(1)
		}
		if word, last = word+1, next; !isWordByte(next) {
			word = 0
		}
	}
	return false
}

// clientCommand takes the rest of a line. To a client, a carriage return would not end it, and the rest of the script would be lost.
func (s *rewriter) clientCommand() {
	for ; s.more() && !s.at("\n"); s.take(1) {
		if next := s.peek(2); len(next) == 2 && next[0] == '\r' && next[1] > ' ' {
			s.fail(errors.New("a line ends in a carriage return alone; save the file with Unix or Windows line ends"))
		}
	}
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|' ' && b|' ' <= 'z'
}

func (s *rewriter) quoted(quote byte, escapes bool) {
	for s.take(1); s.more(); s.take(1) {
		switch next := s.peek(2); {
		case next[0] == '\\' && escapes, next[0] == quote && len(next) == 2 && next[1] == quote:
			s.take(1)
		case next[0] == quote:
			s.take(1)
			return
		}
	}
}

func (s *rewriter) dollarQuoted() {
	tag := string(dollarTag.Find(s.peek(lookahead)))
	if tag == "" {
		s.take(1)
		return
	}
	s.take(len(tag))
	s.takeUntil(tag)
	s.take(len(tag))
}

// skipData stops after the mark that ends inline data.
func (s *rewriter) skipData() {
	const mark = "\n\\."
	for lineEnd := "\n"; s.more(); {
		switch string(s.peek(len(mark) + 1)) {
		case mark + "\n", mark + "\r":
			s.take(len(mark))
			return
		case mark: // A server takes it only as a whole line, and one that ends like the others.
			s.take(len(mark))
			s.emit([]byte(lineEnd))
			return
		}
		s.take(1)
		for ; s.more() && !s.at("\n"); s.take(1) {
			if s.at("\r\n") {
				lineEnd = "\r\n"
			}
		}
	}
}
