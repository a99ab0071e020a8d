package output

import (
	"strings"
	"testing"
)

func TestCleanLeavesNothingForATerminalToActOn(t *testing.T) {
	for text, want := range map[string]string{
		"plain\n\tnaïve": "plain\n\tnaïve",
		"\x1b[2Jgone":    "\ufffd[2Jgone",
		"a\u009b31m":     "a\ufffd31m",
		"a\x9b31m":       "a\ufffd31m",
		"over\rwritten":  "overwritten",
		"a\u202eb":       "a\ufffdb",
	} {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestTableKeepsACellInItsColumn(t *testing.T) {
	var out strings.Builder
	if err := Table(&out, [][]string{{"NAME", "NOTE"}, {"a\tb", "two\nlines"}}); err != nil {
		t.Fatal(err)
	}
	if want := "NAME   NOTE\na b    two lines\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
