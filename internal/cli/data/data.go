// Package data has the commands for what is in a service: shell, dump, snapshot and reset.
package data

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/data"
	"github.com/tsbup/tsbup/internal/project"
)

// Commands returns them all.
func Commands(s *session.Session) []*cobra.Command {
	return []*cobra.Command{newShell(s), newDump(s), newSnapshot(s), newReset(s)}
}

// Options returns those of a client that reports on the session's standard error.
// On a terminal it shows progress, until done is called.
func Options(s *session.Session, target session.Target) (_ data.Options, done func()) {
	var (
		mu      sync.Mutex
		message atomic.Value
		spinner = output.NewSpinner(s.Err)
	)
	hide := func() {
		if spinner != nil {
			spinner.Stop()
		}
	}
	opts := data.Options{Config: target.Config, Namespace: target.Namespace, Project: s.Project(), Copies: os.Getenv(data.CopiesVariable)}
	opts.Progress = func(text string) {
		mu.Lock()
		defer mu.Unlock()
		if message.Store(output.Line(text)); spinner != nil {
			hide()
			spinner.Show(func() string { return message.Load().(string) })
		}
	}
	opts.Warn = func(text string) {
		mu.Lock()
		defer mu.Unlock()
		hide()
		fmt.Fprintln(s.Err, "warning:", output.Line(text))
	}
	return opts, func() {
		mu.Lock()
		defer mu.Unlock()
		hide()
		spinner = nil
	}
}

// with runs work with a client for the session's cluster, and clears its progress away.
func with[T any](s *session.Session, work func(*data.Client) (T, error)) (result T, err error) {
	target, err := s.Target()
	if err != nil {
		return result, err
	}
	opts, done := Options(s, target)
	defer done()
	client, err := data.New(opts)
	if err != nil {
		return result, err
	}
	return work(client)
}

// withProject is [with] for work that has to know all of the project's services and steps.
func withProject[T any](ctx context.Context, s *session.Session, work func(*data.Client) (T, error)) (T, error) {
	return with(s, func(c *data.Client) (result T, err error) {
		if c, err = project.OpenData(ctx, c.Options); err != nil {
			return result, err
		}
		return work(c)
	})
}
