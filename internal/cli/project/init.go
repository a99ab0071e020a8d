package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/safefile"
	"github.com/tsbup/tsbup/internal/template/compose"
)

type initOptions struct {
	name, path string
	with       []string
	force      bool
}

// NewInit returns the init command.
func NewInit(s *session.Session) *cobra.Command {
	var o initOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a commented " + config.FileName,
		Long: "Write a commented " + config.FileName + ` in this folder, or where -f says.
The cluster is named after the folder, unless --name is given.
If the folder has a Compose file, its services are the project's.`,
		Example: "  tsbup init --with postgresql --with redis",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.name, o.path = cmd.Flag("name").Value.String(), cmp.Or(cmd.Flag("file").Value.String(), config.FileName)
			return o.run(s)
		},
	}
	cmd.Flags().StringSliceVar(&o.with, "with", nil, "start with a service of this `class`")
	cmd.Flags().BoolVar(&o.force, "force", false, "replace the file if it exists")
	return session.Standalone(cmd)
}

func (o initOptions) run(s *session.Session) error {
	if info, err := os.Stat(o.path); err == nil && info.IsDir() {
		o.path = filepath.Join(o.path, config.FileName)
	}
	if _, err := os.Lstat(o.path); !o.force && !errors.Is(err, fs.ErrNotExist) {
		return failure.Hint(cmp.Or(err, fmt.Errorf("%s already exists", o.path)), "replace it with: tsbup init --force")
	}
	dir, err := filepath.Abs(filepath.Dir(o.path))
	if err != nil {
		return err
	}
	name := cmp.Or(o.name, config.ClusterName(filepath.Base(dir)), config.DefaultName)
	if err := node.CheckName(name); err != nil {
		return err
	}
	var composeFile []string
	next := "List your services in it, then run"
	if found := compose.Find(dir); found != "" {
		composeFile, next = []string{filepath.Base(found)}, "It has the services of "+filepath.Base(found)+". Next"
	}
	content, err := config.Scaffold(name, o.with, composeFile...)
	if err != nil {
		return err
	}
	if err := safefile.Write(o.path, content, 0o644); err != nil {
		return err
	}
	fmt.Fprintf(s.Err, "Wrote %s. %s: tsbup start\n", o.path, next)
	return nil
}
