package catalog

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/session"
)

// NewPlan returns the plan command.
func NewPlan(s *session.Session) *cobra.Command {
	return session.Group("plan", "Copy a plan, or set its defaults", createPlan(s), setPlan(s))
}

func createPlan(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:   "create NAME --class CLASS [--from PLAN]",
		Short: "Make a plan of your own from another",
		Example: `  tsbup plan create large --class postgresql --from default -p VOLUME_CAPACITY=20Gi
  tsbup provision db --class postgresql --plan large`,
		Args:              needs("plan's name"),
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	class := c.addClassFlag("the class that gets the plan")
	from := c.Flags().String("from", "", "the plan to copy (default: the class's only or default plan)")
	c.MarkFlagsOneRequired("class", "from")
	c.completeFlag("from", planNames)
	flags := c.addSettingsFlags("plan")
	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		settings, err := flags.read()
		if err != nil {
			return err
		}
		class, from := splitPlan(*class, *from)
		plan, err := client.CreatePlan(ctx, class, args[0], from, settings)
		if err != nil {
			return err
		}
		return c.say(plan, "plan "+plan.Name+" of class "+plan.Class+" is created")
	})
}

func setPlan(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:   "set PLAN [--class CLASS]",
		Short: "Set the defaults of a plan",
		Long:  "Set what new instances and bindings of a plan get by default, over its class's defaults. Existing ones stay as they are.",
		Example: `  tsbup plan set large --class postgresql -p MEMORY_LIMIT=2Gi
  tsbup plan set postgresql/default --default    # taken when no plan is named`,
		Args: needs("plan's name"),
	})
	class := c.addClassFlag("the plan's class, which CLASS/PLAN also gives")
	c.completeArg(planNames)
	flags := c.addSettingsFlags("plan")
	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		settings, err := flags.readChange()
		if err != nil {
			return err
		}
		class, name := splitPlan(*class, args[0])
		plan, err := client.SetPlan(ctx, class, name, settings)
		if err != nil {
			return err
		}
		return c.say(plan, "plan "+plan.Name+" of class "+plan.Class+" is updated")
	})
}

// splitPlan reads a plan's name as CLASS/PLAN, unless the class was given.
func splitPlan(class, plan string) (string, string) {
	if before, after, found := strings.Cut(plan, "/"); found && class == "" {
		return before, after
	}
	return class, plan
}
