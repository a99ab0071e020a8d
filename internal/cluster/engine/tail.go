package engine

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// tailLines has room for BuildKit's summary of a failure, and for what the failed step printed before it.
	tailLines = 40
	// maxLine is where a line that never ends is cut.
	maxLine = 2000
)

// escapes matches a terminal's sequences for colour and movement, and the other control characters but tab.
var escapes = regexp.MustCompile(`\x1b\[[0-9;?]*[a-zA-Z]|[\x00-\x08\x0b-\x1f\x7f]`)

// tail keeps the last lines that are written to it.
type tail struct {
	progress func(string)
	lines    []string
	partial  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	for _, c := range p {
		if c == '\n' || c == '\r' {
			t.endLine()
		} else if len(t.partial) < maxLine {
			t.partial = append(t.partial, c)
		}
	}
	return len(p), nil
}

func (t *tail) endLine() {
	line := strings.TrimRight(escapes.ReplaceAllString(string(t.partial), ""), " \t")
	if t.partial = t.partial[:0]; line == "" {
		return
	}
	t.lines = append(slices.Delete(t.lines, 0, max(0, len(t.lines)+1-tailLines)), line)
	if t.progress != nil {
		t.progress(strings.TrimSpace(line))
	}
}

// String ends the output, and returns it as the rest of an error's message.
func (t *tail) String() string {
	if t.endLine(); len(t.lines) == 0 {
		return ""
	}
	return "; its output ends:\n  " + strings.Join(t.lines, "\n  ")
}
