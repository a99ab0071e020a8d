package session

import (
	"cmp"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/config"
)

const standaloneAnnotation = "standalone"

// Standalone marks cmd and its subcommands as having no use for the project
// file, so that they work beside a broken one.
func Standalone(cmd *cobra.Command) *cobra.Command {
	if cmd.Annotations == nil {
		cmd.Annotations = map[string]string{}
	}
	cmd.Annotations[standaloneAnnotation] = "true"
	return cmd
}

func isStandalone(cmd *cobra.Command) bool {
	ownedByCobra := slices.Contains([]string{"help", "completion", cobra.ShellCompRequestCmd}, cmd.Name())
	return ownedByCobra || cmd.Annotations[standaloneAnnotation] != "" || cmd.HasParent() && isStandalone(cmd.Parent())
}

// Prepare settles what the flags left open, before cmd runs. A project file that
// cannot be read is an error, or the command might act on the wrong cluster.
func (s *Session) Prepare(cmd *cobra.Command) error {
	s.command = cmd.Context()
	if isStandalone(cmd) {
		return nil
	}
	if s.name == "" {
		s.Context = cmp.Or(s.Context, os.Getenv("TSBUP_CONTEXT"))
	}
	return s.loadProject()
}

// File returns the project file that the user picked, or "" if it is to be looked for.
func (s *Session) File() string {
	return cmp.Or(s.file, os.Getenv("TSBUP_FILE"))
}

// Project returns the project's environment, which is empty if there is no file.
func (s *Session) Project() *config.Environment {
	// Shell completion runs unprepared, and has nowhere to show an error.
	if s.project == nil && s.loadProject() != nil {
		s.project = &config.Environment{}
	}
	return s.project
}

func (s *Session) loadProject() (err error) {
	path := s.File()
	if path == "" {
		if path, err = config.Find("."); err != nil {
			return err
		}
	}
	s.project, err = config.Load(path)
	return err
}
