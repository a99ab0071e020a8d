package cluster

import (
	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/cluster/node"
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
				connected, err := cluster.Connect(ctx, nodes)
				if err != nil {
					return err
				}
				certificate, err := connected.Authority(ctx)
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
