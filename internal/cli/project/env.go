package project

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/shell"
)

// NewEnv returns the env command.
func NewEnv(s *session.Session) *cobra.Command {
	var format string
	formats := []string{
		string(shell.Sh), string(shell.Fish), string(shell.PowerShell), string(shell.Dotenv), string(shell.Docker),
		string(output.JSON), string(output.YAML),
	}
	cmd := &cobra.Command{
		Use:   "env",
		Short: `Print the variables that go with the open ports and "tsbup forward"`,
		Example: `  eval "$(tsbup env)"
  tsbup env -o fish | source
  tsbup env -o powershell | Invoke-Expression
  tsbup env -o dotenv > .env
  docker run --network host --env-file <(tsbup env -o docker) IMAGE`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			format = resolveShell(format)
			if !slices.Contains(formats, format) {
				return failure.Suggest(failure.Usagef("-o is %q, but must be one of: %s", format, strings.Join(formats, ", ")), format, formats)
			}
			return runEnv(cmd.Context(), s, format)
		},
	}
	cmd.Flags().StringVarP(&format, "output", "o", "", "one of "+strings.Join(formats, ", ")+" (default sh; powershell on Windows)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

// resolveShell ignores $SHELL, which names the user's login shell and not the script's.
func resolveShell(format string) string {
	switch {
	case format == "pwsh", format == "" && runtime.GOOS == "windows":
		return string(shell.PowerShell)
	case format == "bash", format == "zsh", format == "":
		return string(shell.Sh)
	}
	return format
}

func runEnv(ctx context.Context, s *session.Session, format string) error {
	target, err := s.Target()
	if err != nil {
		return err
	}
	variables, unserved, err := connect.Variables(ctx, target.Context, connectOptions(s, target))
	switch {
	case err != nil:
		return err
	case len(variables) == 0:
		s.Warn(fmt.Sprintf("no service is bound in namespace %s; bind one with: tsbup bind INSTANCE", target.Namespace))
	case len(unserved) > 0:
		s.Warn("no forward is running, so nothing answers for " + strings.Join(unserved, ", ") + "; start one with: tsbup forward")
	}
	if data := output.Format(format); data == output.JSON || data == output.YAML {
		return data.Print(s.Out, variables, nil)
	}
	return shell.Write(s.Out, shell.Syntax(format), variables)
}
