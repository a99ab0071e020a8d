package cluster

import (
	"encoding/json"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster/node"
)

func newKubeconfig(s *session.Session) *cobra.Command {
	var format output.Format
	cmd := &cobra.Command{
		Use:     "kubeconfig",
		Short:   "Print a kubeconfig for the cluster alone",
		Example: "  (umask 077; tsbup kubeconfig > cluster.yaml)",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withNodes(cmd.Context(), s, func(nodes *node.Cluster) error {
				if err := nodes.RequireFinished(cmd.Context()); err != nil {
					return err
				}
				config, err := nodes.Kubeconfig(cmd.Context())
				if err != nil {
					return err
				}
				text, err := clientcmd.Write(*config)
				if err != nil {
					return err
				}
				data, err := yaml.YAMLToJSON(text)
				if err != nil {
					return err
				}
				return format.Printf(s.Out, json.RawMessage(data), "%s", text)
			})
		},
	}
	format.AddFlag(cmd)
	return cmd
}
