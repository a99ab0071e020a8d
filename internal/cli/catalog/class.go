package catalog

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/session"
)

// NewClass returns the class command.
func NewClass(s *session.Session) *cobra.Command {
	return session.Group("class", "Copy a class, or set its defaults", createClass(s), setClass(s))
}

func createClass(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:   "create NAME --from CLASS",
		Short: "Make a class of your own from another",
		Long:  "Make a class of your own from another, with defaults of its own. It offers the original's plans until it is given one with: tsbup plan create",
		Example: `  tsbup class create shop-db --from postgresql -p DATABASE=shop --rename-key uri=DATABASE_URL
  tsbup provision db --class shop-db --bind`,
		Args:              needs("class's name"),
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	from := c.Flags().String("from", "", "the class to copy")
	cobra.CheckErr(c.MarkFlagRequired("from"))
	c.completeFlag("from", classNames)
	flags := c.addSettingsFlags("class")
	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		settings, err := flags.read()
		if err != nil {
			return err
		}
		class, err := client.CreateClass(ctx, args[0], *from, settings)
		if err != nil {
			return err
		}
		return c.say(class, "class "+class.Name+" is created")
	})
}

func setClass(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:   "set CLASS",
		Short: "Set the defaults of a class",
		Long:  "Set what new instances and bindings of a class get by default. Existing ones stay as they are. Secret transforms, if any are given, replace the class's.",
		Example: `  tsbup class set postgresql -p VOLUME_CAPACITY=5Gi
  tsbup class set postgresql --default    # wins when --traits matches several`,
		Args: needs("class's name"),
	})
	c.completeArg(classNames)
	flags := c.addSettingsFlags("class")
	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		settings, err := flags.readChange()
		if err != nil {
			return err
		}
		class, err := client.SetClass(ctx, args[0], settings)
		if err != nil {
			return err
		}
		return c.say(class, "class "+class.Name+" is updated")
	})
}
