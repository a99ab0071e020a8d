package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/steps"
)

// quietFor is how long a step waits before plain output says what for, and again between such lines.
const quietFor = 15 * time.Second

// Style is the value of the --progress flag.
type Style string

// The styles of progress. The empty one is a spinner on a terminal and plain elsewhere.
const (
	plainStyle Style = "plain"
	jsonStyle  Style = "json"
	noStyle    Style = "none"
)

// AddFlag registers s as the --progress flag of cmd.
func (s *Style) AddFlag(cmd *cobra.Command) {
	cmd.Flags().Var(s, "progress", "show progress as plain, json or none (default: a spinner on a terminal)")
}

// String implements pflag.Value.
func (s *Style) String() string { return string(*s) }

// Type implements pflag.Value.
func (*Style) Type() string { return "style" }

// Set implements pflag.Value.
func (s *Style) Set(value string) error {
	if !slices.Contains([]Style{plainStyle, jsonStyle, noStyle}, Style(value)) {
		return errors.New("must be plain, json or none")
	}
	*s = Style(value)
	return nil
}

// Progress draws the steps' events on standard error.
type Progress struct {
	w       io.Writer
	style   Style
	spinner *output.Spinner
	color   bool
	spans   []*span
}

// span is the life of one step.
type span struct {
	step, title, detail string
	start, end, told    time.Time
}

// NewProgress returns a display that the caller must close.
func NewProgress(s *session.Session, style Style) *Progress {
	p := &Progress{w: s.Err, style: style}
	if style == "" {
		p.spinner = output.NewSpinner(s.Err)
	}
	p.color = p.spinner != nil && os.Getenv("NO_COLOR") == ""
	return p
}

// Report is for [cluster.Options.OnEvent].
func (p *Progress) Report(event steps.Event) {
	line := p.record(event)
	defer p.spinner.Show(p.activity())
	switch {
	case p.style == jsonStyle:
		_ = json.NewEncoder(p.w).Encode(event) // As with the lines below, nobody is left to tell.
	case line != "" && (p.style != noStyle || event.Type == steps.Warning):
		p.Close()
		fmt.Fprintln(p.w, line)
	}
}

// Close clears the spinner away.
func (p *Progress) Close() { p.spinner.Stop() }

// record notes an event, and returns the line that it is worth, if any.
func (p *Progress) record(event steps.Event) string {
	const green, yellow, red = 32, 33, 31
	message := output.Line(event.Message)
	i := slices.IndexFunc(p.spans, func(s *span) bool { return s.step == event.Step && s.end.IsZero() })
	switch {
	case event.Type == steps.Warning:
		// Further lines, such as a log's, are indented, so that none can pass for one of ours.
		return p.paint(yellow, "warning:") + " " + strings.ReplaceAll(output.Clean(strings.TrimSpace(event.Message)), "\n", "\n    ")
	case event.Type == steps.Started:
		p.spans = append(p.spans, &span{step: event.Step, title: message, start: event.Time, told: event.Time})
		return ""
	case i < 0:
		return ""
	}

	s := p.spans[i]
	elapsed := event.Time.Sub(s.start).Seconds()
	switch event.Type {
	case steps.Done:
		s.end = event.Time
		return fmt.Sprintf("%s %s (%.1fs)", p.paint(green, "✓"), s.title, elapsed)
	case steps.Cancelled:
		s.end = event.Time
		return ""
	case steps.Failed:
		s.end = event.Time
		return fmt.Sprintf("%s %s (%.1fs)", p.paint(red, "✗"), s.title, elapsed)
	}
	s.detail = message
	if p.spinner != nil || event.Time.Sub(s.told) < quietFor {
		return ""
	}
	s.told = event.Time
	return fmt.Sprintf("  %s: %s", s.title, message)
}

func (p *Progress) paint(color int, text string) string {
	if !p.color {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", color, text)
}

// activity says what is going on: the oldest step, for how long, and how many more.
func (p *Progress) activity() func() string {
	running := slices.DeleteFunc(slices.Clone(p.spans), func(s *span) bool { return !s.end.IsZero() })
	if len(running) == 0 {
		return func() string { return "" }
	}
	oldest, rest := *running[0], ""
	if len(running) > 1 {
		rest = fmt.Sprintf(" and %d more", len(running)-1)
	}
	if oldest.detail != "" {
		rest += ": " + oldest.detail
	}
	return func() string {
		return fmt.Sprintf("%s (%.0fs)%s", oldest.title, time.Since(oldest.start).Seconds(), rest)
	}
}

// printTimings shows when each step ran.
func (p *Progress) printTimings() error {
	const columns = 40
	if len(p.spans) == 0 {
		return nil
	}
	origin := p.spans[0].start
	total := max(1, slices.MaxFunc(p.spans, func(a, b *span) int { return a.end.Compare(b.end) }).end.Sub(origin))
	rows := [][]string{{"STEP", "FROM", "TO", "TIMELINE"}}
	for _, s := range p.spans {
		from, to := s.start.Sub(origin), s.end.Sub(origin)
		before := min(int(from*columns/total), columns-1)
		during := max(1, int(to*columns/total)-before)
		bar := strings.Repeat("·", before) + strings.Repeat("█", during) + strings.Repeat("·", columns-before-during)
		rows = append(rows, []string{s.step, fmt.Sprintf("%.2fs", from.Seconds()), fmt.Sprintf("%.2fs", to.Seconds()), bar})
	}
	return output.Table(p.w, rows)
}
