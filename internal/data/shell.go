package data

import (
	"context"
	"errors"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/remotecommand"
	utilexec "k8s.io/client-go/util/exec"

	"github.com/tsbup/tsbup/internal/data/driver"
	"github.com/tsbup/tsbup/internal/failure"
)

// Target is the data that a service's name stands for: the live data, or the copy that this command was started on.
type Target struct {
	server *driver.Server
	name   string
}

// ForShell returns a target for [Target.Shell].
func (c *Client) ForShell(ctx context.Context, name string) (Target, error) {
	return c.target(ctx, name, "run its client", driver.Shell)
}

// Shell runs the server's own client. Any status but 0 is returned as a [failure.Exit].
func (t Target) Shell(ctx context.Context, args []string, streams remotecommand.StreamOptions) error {
	err := t.server.Shell(ctx, t.name, args, streams)
	if exit := (utilexec.CodeExitError{}); errors.As(err, &exit) {
		return failure.Exit(exit.Code)
	}
	return err
}

// ForDump returns a target for [Target.Dump].
func (c *Client) ForDump(ctx context.Context, name string) (Target, error) {
	return c.target(ctx, name, "dump its data", driver.Dump)
}

// Dump streams the data to w, in a form that a seed may have.
func (t Target) Dump(ctx context.Context, w io.Writer) error {
	// The stream would drop a failure to write, and then stall.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	err := t.server.Dump(ctx, t.name, cancelingWriter{w, cancel})
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return fmt.Errorf("dump the data: %w", err)
	}
	return nil
}

type cancelingWriter struct {
	io.Writer
	cancel context.CancelCauseFunc
}

func (w cancelingWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		w.cancel(err)
	}
	return n, err
}

func (c *Client) target(ctx context.Context, name, what string, verb driver.Verb) (t Target, err error) {
	all, err := c.readServices(ctx)
	if err != nil {
		return t, err
	}
	picked, err := c.pick(all, []string{name})
	if err != nil {
		return t, err
	}
	places := c.inherited(all)
	err = each(picked, func(s *service) error {
		if err := s.needs(what, verb); err != nil {
			return err
		}
		p, copied := places[s.instance.UID]
		switch {
		case places != nil && !copied:
			return failure.Usagef("this was started by a command that works on copies, and has none of it")
		case p.Pod != "":
			s.pod = &corev1.Pod{}
			if err := c.get(ctx, p.Pod, s.pod); err != nil {
				return err
			}
		case !copied && s.record.unfinished():
			if err := c.Recover(ctx); err != nil {
				c.warnf("%v", err) // The client may be what it takes to mend the cause.
			}
		}
		t.name = p.Name
		t.server, err = c.server(ctx, s, "")
		return err
	})
	return t, err
}
