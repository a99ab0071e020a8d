package cluster

import (
	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster/kubeconfig"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/component"
)

type authority struct {
	Certificate string `json:"certificate"`
}

func newCA(s *session.Session) *cobra.Command {
	var format output.Format
	cmd := &cobra.Command{
		Use:   "ca",
		Short: "Print the certificate of the authority that signs for the cluster's HTTPS addresses",
		Example: `  tsbup ca > ca.pem
  curl --cacert ca.pem https://shop.localhost:9443`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			return withNodes(ctx, s, func(nodes *node.Cluster) error {
				if err := nodes.RequireFinished(ctx); err != nil {
					return err
				}
				credentials, err := nodes.Kubeconfig(ctx)
				if err != nil {
					return err
				}
				config, err := kubeconfig.Credentials(credentials)
				if err != nil {
					return err
				}
				cluster, err := component.Connect(config, nil)
				if err != nil {
					return err
				}
				certificate, err := cluster.Authority(ctx)
				if err != nil {
					return err
				}
				return format.Printf(s.Out, authority{string(certificate)}, "%s", certificate)
			})
		},
	}
	format.AddFlag(cmd)
	return cmd
}
