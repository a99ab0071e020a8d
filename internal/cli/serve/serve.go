// Package serve has the hidden commands that tsbup's pods run.
package serve

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tsbup/tsbup/internal/catalog/apiserver"
	"github.com/tsbup/tsbup/internal/catalog/controller"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/connect/proxy"
	"github.com/tsbup/tsbup/internal/data/volume"
	"github.com/tsbup/tsbup/internal/ingress"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/template/compose/podinit"
	"github.com/tsbup/tsbup/internal/templatebroker/operator"
	broker "github.com/tsbup/tsbup/internal/templatebroker/server"
)

// server is the options of a process that runs in the cluster.
type server interface {
	AddFlags(*pflag.FlagSet)
	// Run serves until ctx ends.
	Run(ctx context.Context, cluster *rest.Config) error
}

// New returns the serve command.
func New(s *session.Session) *cobra.Command {
	cmd := session.Group("serve", "Run one of the in-cluster components",
		newServer(s, "catalog-apiserver", "Serve the Service Catalog's API", &apiserver.Options{}),
		newServer(s, "catalog-controller", "Call brokers for the catalog's instances and bindings", &controller.Options{}),
		newServer(s, "operator", "Deploy and register the template broker", &operator.Options{}),
		newServer(s, "template-broker", "Offer templates over the Open Service Broker API", &broker.Options{}),
		newServer(s, "ingress-controller", "Give names and certificates to Ingresses, and addresses to load balancers", &ingress.Options{}),
		newProxy(s),
		newVolumes(s),
	)
	cmd.Hidden = true

	logFlags := flag.NewFlagSet("", flag.ContinueOnError)
	klog.InitFlags(logFlags)
	cmd.PersistentFlags().AddGoFlag(logFlags.Lookup("v"))
	return cmd
}

func newServer(s *session.Session, name, short string, server server) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			ctrllog.SetLogger(klog.Background())
			defer klog.Flush()
			runtime.MemProfileRate = 0 // No profile is served, and its table would take a megabyte.
			go releaseWhenIdle(ctx)

			cluster, err := kube.Connect(ctx, s.Kubeconfig)
			if err == nil {
				err = server.Run(ctx, cluster)
			}
			if ctx.Err() != nil && errors.Is(err, context.Canceled) {
				return nil
			}
			return err
		},
	}
	server.AddFlags(cmd.Flags())
	return cmd
}

// NewPodInit returns the command that the init containers of a Compose service run.
func NewPodInit() *cobra.Command {
	return &cobra.Command{
		Use:    podinit.Launcher,
		Short:  "Prepare the volumes and files of a pod",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var plan podinit.Plan
			if err := json.Unmarshal([]byte(os.Getenv(podinit.PlanVariable)), &plan); err != nil {
				return fmt.Errorf("read %s: %w", podinit.PlanVariable, err)
			}
			return plan.Run(cmd.Context())
		},
	}
}

func newVolumes(s *session.Session) *cobra.Command {
	return &cobra.Command{
		Use:   "volumes ACTION",
		Short: "Copy or replace the volumes of a service",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := volume.Action(args[0]).Run(cmd.Context(), volume.LiveDir, volume.CopyDir); err != nil {
				return err
			}
			_, err := fmt.Fprintln(s.Out, args[0])
			return err
		},
	}
}

// newProxy returns the one server that runs beside the cluster and not in it.
func newProxy(s *session.Session) *cobra.Command {
	var inKernel bool
	cmd := &cobra.Command{
		Use:   "proxy NODE PORT/PROTOCOL...",
		Short: "Pass ports on to the same ports of a node",
		Args:  cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return proxy.Run(cmd.Context(), s.Out, args[0], args[1:], inKernel)
		},
	}
	cmd.Flags().BoolVar(&inKernel, "in-kernel", false, "forward TCP with nftables rules, in a network namespace that is the proxy's own")
	return cmd
}
