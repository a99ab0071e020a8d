package catalog

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/session"
)

// NewUpdate returns the update command.
func NewUpdate(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:   "update INSTANCE",
		Short: "Change an instance's plan or parameters",
		Long: `Change an instance's plan or parameters, and wait until it is ready again.

Parameters that are not mentioned keep their values. With no change at all, the instance is sent to its broker again.`,
		Example: `  tsbup update db -p MEMORY_LIMIT=1Gi
  tsbup update db --unset MEMORY_LIMIT
  tsbup update queue --plan large`,
		Args: needs("instance's name"),
	})
	var (
		change     services.Change
		parameters parameterFlags
	)
	c.Flags().StringVar(&change.Plan, "plan", "", "the plan to move to")
	c.Flags().StringSliceVar(&change.Unset, "unset", nil, "parameters to drop")
	parameters.add(c.Command, "parameter")
	parameters.addSecrets(c.Command)
	c.addWaitFlags()
	c.addShowSecretsFlag()
	c.completeArg(instanceNames)
	c.completeFlag("plan", planNames)
	c.completeFlag("param", parameterNames)

	return c.does(func(ctx context.Context, client *services.Client, args []string) (err error) {
		if change.Parameters, change.ParametersFrom, err = parameters.all(s.In); err != nil {
			return err
		}
		instance, err := client.Update(ctx, args[0], change)
		if err != nil {
			return err
		}
		return c.say(instance, instanceOutcome(instance)[0])
	})
}
