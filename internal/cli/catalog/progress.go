package catalog

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/briandowns/spinner"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
)

// progress shows what a command waits for: beside a spinner on a terminal, and as lines elsewhere.
type progress struct {
	w       io.Writer
	spinner *spinner.Spinner
}

func newProgress(w io.Writer) *progress {
	p := &progress{w: w}
	if session.IsTerminal(w) && os.Getenv("TERM") != "dumb" {
		const dots = 14
		p.spinner = spinner.New(spinner.CharSets[dots], 100*time.Millisecond, spinner.WithWriterFile(w.(*os.File)), spinner.WithHiddenCursor(false), spinner.WithColor("reset"))
	}
	return p
}

func (p *progress) show(message string) {
	message = output.Line(message)
	if p.spinner == nil {
		fmt.Fprintln(p.w, message)
		return
	}
	p.spinner.Lock()
	p.spinner.Suffix = " " + message
	p.spinner.Unlock()
	p.spinner.Start()
}

func (p *progress) stop() {
	if p.spinner != nil {
		p.spinner.Stop()
	}
}
