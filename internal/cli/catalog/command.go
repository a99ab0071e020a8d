// Package catalog has the commands that browse the catalog, order and bind
// services, and look after brokers, classes and plans. They only parse and
// print: the work is done by package services.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster/localpath"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/kube"
)

// command is a cobra command with the flags that this package's commands share.
type command struct {
	*cobra.Command
	session *session.Session

	format        output.Format
	scope         choice
	timeout       timeout
	wait, noWait  bool
	showSecrets   bool
	allNamespaces bool

	progress *output.Spinner
}

// action is what a command does once it has a client.
type action func(ctx context.Context, client *services.Client, args []string) error

func newCommand(s *session.Session, cmd *cobra.Command) *command {
	c := &command{Command: cmd, session: s, wait: true, timeout: timeout(5 * time.Minute)}
	c.format.AddFlag(cmd)
	return c
}

// does makes act the command's work, and returns the finished command.
func (c *command) does(act action) *cobra.Command {
	c.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := c.connect()
		if err != nil {
			return err
		}
		c.progress = output.NewSpinner(c.session.Err)
		defer c.progress.Stop()
		client.OnProgress = func(p services.Progress) {
			line := output.Line(p.Kind + " " + p.Name + ": " + p.Message)
			if c.progress == nil {
				fmt.Fprintln(c.session.Err, line)
			}
			c.progress.Show(func() string { return line })
		}

		ctx := cmd.Context()
		if c.timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, time.Duration(c.timeout))
			defer cancel()
		}
		return services.Explain(act(ctx, client, args))
	}
	return c.Command
}

func (c *command) connect() (*services.Client, error) {
	client, _, err := newClient(c.session)
	if err != nil {
		return nil, err
	}
	client.NoWait, client.ShowSecrets = c.noWait || !c.wait, c.showSecrets
	if c.scope.value != "all" {
		client.Scope = services.Scope(c.scope.value)
	}
	if c.allNamespaces {
		client.Namespace = ""
	}
	return client, nil
}

// newClient returns a client for the session's cluster and namespace. On a
// cluster that tsbup made, it brings images in through the engine, which has
// the user's logins and cache; any other cluster pulls its own.
func newClient(s *session.Session) (*services.Client, session.Target, error) {
	target, err := s.Target()
	if err != nil {
		return nil, target, err
	}
	client, err := services.New(target.Config, target.Namespace)
	if err != nil {
		return nil, target, err
	}
	if cluster, isKind := kube.KindCluster(target.Context); isKind {
		client.LoadImages = imageLoader(cluster, s.Err)
		client.ReserveVolumes = func(ctx context.Context, claims ...corev1.PersistentVolumeClaim) error {
			nodes, err := node.Open(ctx, cluster)
			if err != nil {
				return err
			}
			defer nodes.Engine().Close()
			return localpath.Reserve(ctx, client.Kube, nodes, claims...)
		}
	}
	return client, target, nil
}

// imageLoader only warns of a failure: the node may have ways to pull that the engine lacks, and will say if it has not.
func imageLoader(cluster string, warnings io.Writer) func(context.Context, []string) error {
	return func(ctx context.Context, images []string) error {
		if _, err := node.EnsureImages(ctx, cluster, images...); err != nil && ctx.Err() == nil && !errors.Is(err, node.ErrNoCluster) {
			fmt.Fprintln(warnings, "warning:", output.Line(err.Error()))
		}
		return ctx.Err()
	}
}

// print writes the command's result, as text unless -o says otherwise.
func (c *command) print(result any, text func(io.Writer) error) error {
	c.progress.Stop()
	return c.format.Print(c.session.Out, result, text)
}

// say is print for a result whose text is a few lines.
func (c *command) say(result any, lines ...string) error {
	c.progress.Stop()
	return c.format.Printf(c.session.Out, result, "%s\n", c.session.AsInvoked(strings.Join(lines, "\n")))
}

// needs checks the arguments against their names, of which those in brackets are optional.
func needs(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return fmt.Errorf("the %s is missing", names[len(args)])
		}
		return nil
	}
}
