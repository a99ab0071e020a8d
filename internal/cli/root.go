package cli

import (
	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/catalog"
	"github.com/tsbup/tsbup/internal/cli/cluster"
	"github.com/tsbup/tsbup/internal/cli/data"
	"github.com/tsbup/tsbup/internal/cli/project"
	"github.com/tsbup/tsbup/internal/cli/serve"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cli/templates"
)

// NewRoot returns the tree of commands.
func NewRoot(s *session.Session) *cobra.Command {
	root := &cobra.Command{
		Use:           "tsbup",
		Short:         "A Kubernetes cluster in which a database is one command away",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(s.In)
	root.SetOut(s.Out)
	root.SetErr(s.Err)
	s.AddFlags(root.PersistentFlags())

	addGroup(root, "Cluster", cluster.Commands(s)...)

	addGroup(root, "Catalog", catalog.NewCatalog(s), catalog.NewDescribe(s), catalog.NewGet(s),
		catalog.NewProvision(s), catalog.NewUpdate(s), catalog.NewBind(s), catalog.NewUnbind(s), catalog.NewDeprovision(s))

	addGroup(root, "Brokers, classes and templates", catalog.NewBroker(s), catalog.NewClass(s), catalog.NewPlan(s), templates.New(s))

	addGroup(root, "Using services", project.NewInit(s), project.NewExec(s), project.NewRun(s), project.NewForward(s), project.NewEnv(s), catalog.NewConsole(s))

	addGroup(root, "Data", data.Commands(s)...)

	root.AddCommand(session.Standalone(newVersion(s)), session.Standalone(serve.New(s)), session.Standalone(serve.NewPodInit()))
	if s.Plugin {
		presentAsPlugin(s, root)
	}
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}
