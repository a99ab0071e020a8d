package catalog

import (
	"context"
	"fmt"
	"io"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/console"
	"github.com/tsbup/tsbup/internal/failure"
)

// consoleAddress is the result of the console command.
type consoleAddress struct {
	URL string `json:"url"`
}

// NewConsole returns the console command.
func NewConsole(s *session.Session) *cobra.Command {
	var (
		port      uint16
		noBrowser bool
		format    output.Format
	)
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Browse the catalog and order services in a web page",
		Long: `Serve a web page on which to browse the catalog, order a service and watch it come up.

The page acts with your rights in the cluster. It is served on loopback until Ctrl-C, and only to a browser that has the printed address.`,
		Example: `  tsbup console
  tsbup console --port 8080 --no-browser`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			listener, err := forward.Listen(int(port))
			if err != nil {
				return failure.Hint(fmt.Errorf("serve the console: %w", err), "give another --port, or none for a free one")
			}
			defer listener.Close()
			server, err := console.New(listener, consoleOptions(s))
			if err != nil {
				return err
			}
			if err := format.Printf(s.Out, consoleAddress{server.URL()}, "%s\n", server.URL()); err != nil {
				return err
			}
			fmt.Fprintln(s.Err, "The console is at that address until you press Ctrl-C.")
			if !noBrowser {
				go openBrowser(s, server.LaunchURL()) // Some launchers return only when the browser is closed.
			}
			return server.Serve(cmd.Context())
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "the port to serve on (default: a free one)")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address")
	format.AddFlag(cmd)
	return cmd
}

func consoleOptions(s *session.Session) console.Options {
	options := console.Options{
		File: s.Project().Path,
		Connect: func() (console.Connection, error) {
			client, target, err := newClient(s)
			return console.Connection{Client: client, Config: target.Config, Context: target.Context}, err
		},
		// By its context, a cluster is looked at through its API alone, as the rest of the page is.
		Status: func(ctx context.Context) (*cluster.Cluster, error) {
			target, err := s.Target()
			if err != nil {
				return nil, err
			}
			return cluster.Status(ctx, cluster.Options{Kubeconfig: s.Kubeconfig, Context: target.Context})
		},
	}
	switch {
	case s.Context != "":
		options.Flags = []string{"--context", s.Context}
	case s.Name() != config.DefaultName:
		options.Flags = []string{"--name", s.Name()}
	}
	return options
}

func openBrowser(s *session.Session, url string) {
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	if browser.OpenURL(url) != nil {
		fmt.Fprintln(s.Err, "No browser could be started: open the address yourself.")
	}
}
