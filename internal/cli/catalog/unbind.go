package catalog

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/failure"
)

// NewUnbind returns the unbind command.
func NewUnbind(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:   "unbind NAME",
		Short: "Revoke a binding and delete its Secret",
		Long:  "Revoke the binding NAME and delete its Secret. If no binding has that name, or with --all, NAME is an instance, and all its bindings go.",
		Example: `  tsbup unbind db
  tsbup unbind db --all`,
		Args: needs("binding's name"),
	})
	all := c.Flags().Bool("all", false, "take NAME as an instance, and unbind all its bindings")
	removal := c.addRemovalFlags("binding")
	c.completeArg(bindingNames)

	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		names, err := bindingsToDelete(ctx, client, args[0], *all)
		if err != nil {
			return err
		}
		if err := c.confirm(removal, "the credentials of "+args[0]); err != nil {
			return err
		}
		for _, name := range names {
			if err := client.Unbind(ctx, name, removal.Removal); failure.IgnoreNotFound(err) != nil {
				return err
			}
		}
		return c.printRemoved(client, "binding", names...)
	})
}

func bindingsToDelete(ctx context.Context, client *services.Client, name string, isInstance bool) ([]string, error) {
	bindings, err := client.Bindings(ctx)
	if err != nil {
		return nil, err
	}
	if !isInstance && slices.ContainsFunc(bindings, func(b services.Binding) bool { return b.Name == name }) {
		return []string{name}, nil
	}
	var names []string
	for _, binding := range bindings {
		if binding.Instance == name {
			names = append(names, binding.Name)
		}
	}
	if len(names) > 0 {
		return names, nil
	}
	_, err = client.Instance(ctx, name)
	if failure.IsNotFound(err) && !isInstance {
		_, err = client.Binding(ctx, name)
	}
	return nil, err
}
