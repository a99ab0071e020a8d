package catalog

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/session"
)

// NewBind returns the bind command.
func NewBind(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:   "bind INSTANCE [NAME]",
		Short: "Put credentials to an instance in a Secret",
		Long:  "Put credentials to an instance in a Secret, and wait until it is there. The binding and its Secret are called NAME, or as the instance is.",
		Example: `  tsbup bind db
  tsbup bind db reports --rename-key uri=DATABASE_URL
  tsbup bind db --show-secrets`,
		Args: needs("instance's name", "[binding's name]"),
	})
	var (
		order      services.BindOrder
		parameters parameterFlags
	)
	c.Flags().StringVar(&order.Secret, "secret-name", "", "name of the Secret (default: the binding's)")
	c.Flags().StringVar(&order.ExternalID, "external-id", "", "the ID that the broker is given (default: a new one)")
	parameters.add(c.Command, "parameter")
	parameters.addSecrets(c.Command)
	addTransformFlags(c.Command, &order.Transforms)
	c.addWaitFlags()
	c.addShowSecretsFlag()
	c.completeArg(instanceNames)

	return c.does(func(ctx context.Context, client *services.Client, args []string) (err error) {
		order.Instance, order.Name = args[0], args[len(args)-1]
		if order.Parameters, order.ParametersFrom, err = parameters.all(s.In); err != nil {
			return err
		}
		binding, err := client.Bind(ctx, order)
		if err != nil {
			return err
		}
		return c.print(binding, func(w io.Writer) error {
			fmt.Fprintln(w, bindingOutcome(binding.Binding))
			var p page
			if c.showSecrets {
				p.table("Credentials", nil, pairs(binding.Credentials))
			}
			return p.write(w)
		})
	})
}

func bindingOutcome(binding services.Binding) string {
	if !binding.Status.Ready {
		return fmt.Sprintf("binding %s was accepted; follow it with: tsbup describe binding %[1]s", binding.Name)
	}
	return fmt.Sprintf("binding %s is ready: the credentials are in Secret %s", binding.Name, binding.Secret)
}
