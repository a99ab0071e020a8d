package output

import (
	"io"
	"os"
	"time"

	"github.com/briandowns/spinner"
	"golang.org/x/term"
)

// Spinner shows on a terminal that a command is at work. A nil one shows nothing.
type Spinner struct {
	spinner *spinner.Spinner
	text    func() string
}

// NewSpinner returns a stopped spinner, or nil if w is not a terminal that can draw one.
func NewSpinner(w io.Writer) *Spinner {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	const dots = 14
	// The cursor stays visible, so that no way of ending can leave the terminal without it.
	s := &Spinner{spinner: spinner.New(spinner.CharSets[dots], 100*time.Millisecond, spinner.WithWriterFile(file), spinner.WithHiddenCursor(false), spinner.WithColor("reset"))}
	s.spinner.PreUpdate = func(frame *spinner.Spinner) {
		text := []rune(" " + s.text())
		if width, _, _ := term.GetSize(int(file.Fd())); width > 3 && len(text) > width-2 {
			text = append(text[:width-3], '…')
		}
		frame.Suffix = string(text)
	}
	return s
}

// Show starts the spinner beside what text returns, cut to one line. Another goroutine calls text for each frame.
func (s *Spinner) Show(text func() string) {
	if s != nil {
		s.spinner.Lock()
		s.text = text
		s.spinner.Unlock()
		s.spinner.Start()
	}
}

// Stop clears the spinner away.
func (s *Spinner) Stop() {
	if s != nil {
		s.spinner.Stop()
	}
}
