package output

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Clean replaces what a terminal would act on instead of showing: control
// codes other than newline and tab, bidirectional overrides and invalid UTF-8.
// Text from a broker, a template or a pod passes through it on its way to the user.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\r':
			return -1
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Line is [Clean] for text that must stay on one line.
func Line(text string) string {
	return strings.Join(strings.Fields(Clean(text)), " ")
}

// Safe returns a writer that passes each write through [Clean].
func Safe(w io.Writer) io.Writer { return safeWriter{w} }

type safeWriter struct{ io.Writer }

func (s safeWriter) Write(p []byte) (int, error) {
	if _, err := io.WriteString(s.Writer, Clean(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Table writes rows in aligned columns, as kubectl does. The first row is usually the header.
func Table(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Line(cell)
		}
		fmt.Fprintln(table, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	return table.Flush()
}

// Rows returns a row of a [Table] for each of items.
func Rows[T any](items []T, row func(T) []string) [][]string {
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	return rows
}
