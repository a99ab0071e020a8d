package project

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/child"
	clustercmd "github.com/tsbup/tsbup/internal/cli/cluster"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/cluster/diagnostics"
	"github.com/tsbup/tsbup/internal/steps"
)

// diagnosticsTimeout keeps a cluster that has stopped answering from holding up its own deletion.
const diagnosticsTimeout = time.Minute

type runOptions struct {
	cluster     cluster.Options
	style       clustercmd.Style
	diagnostics string
}

// NewRun returns the run command.
func NewRun(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARG...]",
		Short: "Run a command against a throw-away cluster",
		Long: `Run a command against a throw-away cluster.

The cluster has a name and a kubeconfig of its own, so several can run at once.
The command runs as under "tsbup exec". If it fails, diagnostics are saved.
The cluster is deleted whatever happens, and the exit status is the command's.`,
		Example: `  tsbup run -- go test ./...
  tsbup run --with postgresql --diagnostics out -- make test`,
	}
	takeCommand(cmd)
	var o runOptions
	flags := clustercmd.AddStartFlags(cmd)
	o.style.AddFlag(cmd)
	cmd.Flags().StringVar(&o.diagnostics, "diagnostics", "", "on failure, save logs in this `folder` (default: a temporary one)")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if o.cluster, err = flags.Options(s); err != nil {
			return err
		}
		return o.run(cmd.Context(), s, args)
	}
	return cmd
}

func (o runOptions) run(ctx context.Context, s *session.Session, args []string) error {
	command, err := child.Command(args)
	if err != nil {
		return err
	}
	ctx, stop := child.Survive(ctx)
	defer stop()

	progress := clustercmd.NewProgress(s, o.style)
	sandbox := cluster.Sandbox{Options: o.cluster}
	var hasNodes, commandRuns atomic.Bool
	sandbox.Options.OnEvent = func(event steps.Event) {
		if event.Step == "nodes" {
			hasNodes.Store(true)
		}
		progress.Report(event)
		if commandRuns.Load() { // No spinner may be drawn over its output.
			progress.Close()
		}
	}
	err = cmp.Or(sandbox.Start(ctx), ctx.Err())
	progress.Close()
	if err == nil {
		commandRuns.Store(true)
		err = runCommand(s, command, sandbox.Env, map[string]string{"TSBUP_CONTEXT": ""})
	}

	if err != nil && hasNodes.Load() {
		if ctx.Err() == nil {
			o.saveDiagnostics(ctx, s, sandbox.Options)
		}
		if o.cluster.Retain {
			fmt.Fprintf(s.Err, "Cluster %s is kept, with its kubeconfig in %s. Delete it with: tsbup delete --name %[1]s\n",
				sandbox.Options.Name, sandbox.Options.Kubeconfig)
			return err
		}
	}
	closeErr := sandbox.Close()
	progress.Close()
	if err != nil && closeErr != nil && hasNodes.Load() {
		s.Warn(fmt.Sprintf("delete cluster %s: %v", sandbox.Options.Name, closeErr))
	}
	return cmp.Or(err, closeErr)
}

func (o runOptions) saveDiagnostics(ctx context.Context, s *session.Session, sandbox cluster.Options) {
	ctx, cancel := context.WithTimeout(ctx, diagnosticsTimeout)
	defer cancel()
	dir := cmp.Or(o.diagnostics, filepath.Join(os.TempDir(), sandbox.Name+"-diagnostics"))
	if err := diagnostics.Export(ctx, sandbox, dir); err != nil {
		s.Warn(err.Error())
		return
	}
	fmt.Fprintln(s.Err, "Diagnostics are in", dir)
}
