package session

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/failure"
)

// Group returns a command that only holds others. Unlike cobra's default, it
// takes a misspelt subcommand as wrong usage and not as a request for help.
func Group(use, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use:   use,
		Short: short,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			var names []string
			for _, sub := range cmd.Commands() {
				names = append(names, sub.Name())
			}
			return failure.Suggest(fmt.Errorf("unknown command %q for %q", args[0], cmd.CommandPath()), args[0], names)
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	group.AddCommand(commands...)
	return group
}
