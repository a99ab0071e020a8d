package catalog

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/project"
)

// NewDeprovision returns the deprovision command.
func NewDeprovision(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:   "deprovision INSTANCE",
		Short: "Delete an instance and its data",
		Long:  "Delete an instance and its data, and wait until it is gone. An instance that has bindings is refused, unless --unbind is given.",
		Example: `  tsbup deprovision db --unbind
  tsbup deprovision queue --abandon    # its broker is gone for good`,
		Args: needs("instance's name"),
	})
	removal := c.addRemovalFlags("instance, and its bindings,")
	c.Flags().BoolVar(&removal.Unbind, "unbind", false, "unbind its bindings first")
	c.completeArg(instanceNames)

	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		if err := c.confirm(removal, "instance "+args[0]); err != nil {
			return err
		}
		hadPorts := len(ports.OfInstance(ctx, client.Kube, client.Namespace, args[0])) > 0
		instance, _ := client.Instance(ctx, args[0]) // The removal says what is wrong with the name.
		if err := client.Deprovision(ctx, args[0], removal.Removal); err != nil {
			return err
		}
		if err := project.RemoveContainerClass(ctx, client.Kube, client.Namespace, args[0], instance.Class); err != nil {
			c.warn(err.Error())
		}
		if hadPorts {
			c.closePorts(ctx, client, args[0])
		}
		return c.printRemoved(client, "instance", args[0])
	})
}
