package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/session"
)

// pluginArgs returns the arguments that follow the program's name, and whether
// that is one under which kubectl finds a plugin, or the plugin's completions.
func pluginArgs(args []string) (_ []string, isPlugin bool) {
	switch strings.TrimSuffix(filepath.Base(args[0]), ".exe") {
	case "kubectl-service_catalog":
		return args[1:], true
	case "kubectl_complete-service_catalog":
		return append([]string{cobra.ShellCompRequestCmd}, args[1:]...), true
	}
	return args[1:], false
}

// presentAsPlugin makes the help of cmd and its subcommands speak of kubectl.
func presentAsPlugin(s *session.Session, cmd *cobra.Command) {
	if !cmd.HasParent() {
		cmd.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: session.PluginCommand}
	}
	cmd.Long, cmd.Example = s.AsInvoked(cmd.Long), s.AsInvoked(cmd.Example)
	for _, sub := range cmd.Commands() {
		presentAsPlugin(s, sub)
	}
}
