package cluster

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/cluster/publish"
	"github.com/tsbup/tsbup/internal/kube"
)

type listed struct {
	Name    string        `json:"name"`
	Context string        `json:"context"`
	State   cluster.State `json:"state"`
	Nodes   []string      `json:"nodes"`
	Image   string        `json:"image"`
}

func newList(s *session.Session) *cobra.Command {
	var format output.Format
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the clusters that tsbup made",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			e, err := engine.Connect(cmd.Context())
			if err != nil {
				return err
			}
			defer e.Close()
			if err := publish.RemoveOrphans(cmd.Context(), e); err != nil {
				s.Warn(err.Error())
			}
			clusters, err := node.List(cmd.Context(), e)
			if err != nil {
				return err
			}
			result := []listed{}
			for _, c := range clusters {
				state := cluster.Stopped
				if c.Running() {
					state = cluster.Running
				}
				result = append(result, listed{c.Name, kube.KindContext(c.Name), state, c.Nodes(), c.Image()})
			}
			return format.Print(s.Out, result, func(w io.Writer) error {
				if len(result) == 0 {
					_, err := fmt.Fprintln(s.Err, "There is no cluster. Create one with: tsbup start")
					return err
				}
				rows := [][]string{{"NAME", "STATE", "NODES", "IMAGE"}}
				for _, c := range result {
					image, _, _ := strings.Cut(c.Image, "@")
					rows = append(rows, []string{c.Name, string(c.State), strconv.Itoa(len(c.Nodes)), image})
				}
				return output.Table(w, rows)
			})
		},
	}
	format.AddFlag(cmd)
	return cmd
}
