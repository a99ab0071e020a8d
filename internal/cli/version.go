package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/version"
)

type buildInfo struct {
	Version   string `json:"version"`
	GoVersion string `json:"goVersion"`
	Platform  string `json:"platform"`
}

func newVersion(s *session.Session) *cobra.Command {
	var format output.Format
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version of tsbup",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			info := buildInfo{version.String(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			return format.Printf(s.Out, info, "tsbup %s %s %s\n", info.Version, info.GoVersion, info.Platform)
		},
	}
	format.AddFlag(cmd)
	return cmd
}
