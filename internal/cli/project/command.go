package project

import (
	"errors"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/child"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/failure"
)

// takeCommand makes cmd take a user's command as its arguments, flags and all.
func takeCommand(cmd *cobra.Command) {
	cmd.DisableFlagsInUseLine = true
	cmd.Flags().SetInterspersed(false)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return failure.Hint(errors.New("no command to run"), "for example: %s -- go test ./...", cmd.CommandPath())
		}
		return nil
	}
}

// runCommand runs command on the session's streams, with variables added to
// tsbup's own environment. Where two sets have the same name, the later counts.
func runCommand(s *session.Session, command *exec.Cmd, sets ...map[string]string) error {
	command.Stdin, command.Stdout, command.Stderr = s.In, s.Out, s.Err
	command.Env = os.Environ()
	// A nested tsbup finds the same project from any folder.
	if path := s.Project().Path; path != "" {
		command.Env = append(command.Env, "TSBUP_FILE="+path)
	}
	for _, variables := range sets {
		for name, value := range variables {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	return child.Run(command)
}
