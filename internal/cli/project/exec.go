package project

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/tsbup/tsbup/internal/cli/child"
	datacmd "github.com/tsbup/tsbup/internal/cli/data"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/data"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/project"
)

// drainTimeout bounds the wait for a process that the command left behind, and that keeps on writing.
const drainTimeout = time.Minute

// NewExec returns the exec command.
func NewExec(s *session.Session) *cobra.Command {
	var fresh bool
	cmd := &cobra.Command{
		Use:   "exec [flags] -- COMMAND [ARG...]",
		Short: "Run a command with the bound services in reach",
		Long: `Run a command with the bound services in reach.

Each service that has no open port is forwarded to a free one. The command gets
its credentials as variables such as DB_URI, DB_HOST and DB_PASSWORD, with that
address in them, NAME_URL for each web Service, and a KUBECONFIG for this cluster alone.
Signals go through to the command, and its exit status is tsbup's.`,
		Example: `  tsbup exec -- go test ./...
  tsbup exec --fresh -- go test ./...
  tsbup exec -- sh -c 'psql "$DB_URI"'`,
		RunE: func(cmd *cobra.Command, args []string) error { return runExec(cmd.Context(), s, fresh, args) },
	}
	takeCommand(cmd)
	cmd.Flags().BoolVar(&fresh, "fresh", false, "give the command a copy of its own of every service, at the baseline")
	return cmd
}

func runExec(ctx context.Context, s *session.Session, fresh bool, args []string) error {
	command, err := child.Command(args)
	if err != nil {
		return err
	}
	target, err := s.Target()
	if err != nil {
		return err
	}
	connection, remove, err := openServices(ctx, s, target, fresh)
	if err != nil {
		return err
	}
	defer remove()
	defer drain(ctx, s, connection)

	dir, err := os.MkdirTemp("", "tsbup-exec-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	kubeconfig := filepath.Join(dir, "kubeconfig")
	if err := writeKubeconfig(target, kubeconfig); err != nil {
		return fmt.Errorf("write a kubeconfig for the command: %w", err)
	}

	cluster := map[string]string{"KUBECONFIG": kubeconfig, "TSBUP_NAME": s.Name(), "TSBUP_NAMESPACE": target.Namespace, "TSBUP_CONTEXT": ""}
	if s.Context != "" || target.Context != kube.KindContext(s.Name()) {
		cluster["TSBUP_CONTEXT"] = target.Context
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return runCommand(s, command, connection.Variables, cluster)
}

// openServices connects to the live services, or to fresh copies, which remove removes.
func openServices(ctx context.Context, s *session.Session, target session.Target, fresh bool) (_ *connect.Connection, remove func(), _ error) {
	opts, done := datacmd.Options(s, target)
	defer done()
	if fresh {
		client, err := project.OpenData(ctx, opts)
		if err != nil {
			return nil, nil, err
		}
		return client.Fresh(ctx)
	}
	client, err := data.New(opts)
	if err != nil {
		return nil, nil, err
	}
	connection, err := client.Connect(ctx)
	return connection, func() {}, err
}

// drain delivers what the command wrote last, even if it was interrupted. One more interruption cuts that short.
func drain(ctx context.Context, s *session.Session, connection *connect.Connection) {
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	if connection.Drain(ctx) != nil {
		s.Warn("connections to the services were cut while still in use, so their last writes may be lost")
	}
}

// writeKubeconfig writes a file with no other cluster in it, whatever the user's current context is.
func writeKubeconfig(target session.Target, path string) error {
	config := target.Kubeconfig.DeepCopy()
	config.CurrentContext = target.Context
	config.Contexts[target.Context].Namespace = target.Namespace
	if err := clientcmdapi.MinifyConfig(config); err != nil {
		return err
	}
	return clientcmd.WriteToFile(*config, path)
}
