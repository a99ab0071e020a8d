package catalog

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/session"
)

// NewDescribe returns the describe command.
func NewDescribe(s *session.Session) *cobra.Command {
	cmd := session.Group("describe", "Show a class, plan, instance, binding or broker in full",
		describeClass(s), describePlan(s), describeInstance(s), describeBinding(s), describeBroker(s))
	cmd.Example = `  tsbup describe class postgresql
  tsbup describe instance db
  tsbup describe binding db --show-secrets`
	return cmd
}

func newDescribeCommand(s *session.Session, kind, short string, names completer, aliases ...string) *command {
	c := newCommand(s, &cobra.Command{Use: kind + " NAME", Aliases: aliases, Short: short, Args: needs(kind + "'s name")})
	c.completeArg(names)
	return c
}

// describes makes the command's work to fetch what its argument names, and to lay that out.
func describes[T any](c *command, fetch func(*services.Client, context.Context, string) (T, error), layout func(*page, T)) *cobra.Command {
	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		result, err := fetch(client, ctx, args[0])
		if err != nil {
			return err
		}
		var p page
		layout(&p, result)
		return c.print(result, p.write)
	})
}

func describeClass(s *session.Session) *cobra.Command {
	c := newDescribeCommand(s, "class", "Show a class, its plans and their parameters", classNames, "classes", "cl")
	c.addScopeFlag()
	c.addShowSecretsFlag()
	return describes(c, (*services.Client).Class, (*page).class)
}

func describePlan(s *session.Session) *cobra.Command {
	c := newDescribeCommand(s, "plan", "Show a plan and its parameters", planNames, "plans", "pl")
	class := c.addClassFlag("the plan's class, which CLASS/NAME also gives")
	c.addScopeFlag()
	c.addShowSecretsFlag()
	return describes(c, func(client *services.Client, ctx context.Context, name string) (services.Plan, error) {
		class, name := splitPlan(*class, name)
		return client.Plan(ctx, class, name)
	}, (*page).plan)
}

func describeInstance(s *session.Session) *cobra.Command {
	c := newDescribeCommand(s, "instance", "Show an instance, its bindings and its events", instanceNames, "instances", "inst")
	c.addShowSecretsFlag()
	return describes(c, readInstance, (*page).instanceWithPorts)
}

func describeBinding(s *session.Session) *cobra.Command {
	c := newDescribeCommand(s, "binding", "Show a binding and the keys of its Secret", bindingNames, "bindings", "bnd")
	c.addShowSecretsFlag()
	return describes(c, (*services.Client).Binding, (*page).binding)
}

func describeBroker(s *session.Session) *cobra.Command {
	c := newDescribeCommand(s, "broker", "Show a broker and its classes", brokerNames, "brokers", "brk")
	c.addScopeFlag()
	return describes(c, (*services.Client).Broker, (*page).broker)
}
