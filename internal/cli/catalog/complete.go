package catalog

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/interrupt"
)

// completionTimeout keeps a cluster that does not answer from freezing the shell.
const completionTimeout = 3 * time.Second

// completer lists live names, each perhaps with a tab and a description.
type completer func(ctx context.Context, c *command, client *services.Client, args []string) []cobra.Completion

// completeArg offers names for the command's first argument.
func (c *command) completeArg(names completer) {
	c.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return c.completion(names)(cmd, args, typed)
	}
}

func (c *command) completeFlag(flag string, names completer) {
	cobra.CheckErr(c.RegisterFlagCompletionFunc(flag, c.completion(names)))
}

func (c *command) completion(names completer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		directive := cobra.ShellCompDirectiveNoFileComp
		if c.session.Prepare(c.Command) != nil {
			return nil, directive
		}
		client, err := c.connect()
		if err != nil {
			return nil, directive
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		// Discovery takes no context, so the wait for it is cut short from outside.
		offers, _ := interrupt.Call(ctx, func() ([]cobra.Completion, error) { return names(ctx, c, client, args), nil }, nil)

		offers = slices.DeleteFunc(offers, func(offer string) bool { return !strings.HasPrefix(offer, typed) })
		slices.Sort(offers)
		if len(offers) > 0 && strings.Contains(offers[0], "=\t") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		return slices.Compact(offers), directive
	}
}

// offer turns a list, which on an error is empty, into completions.
func offer[T any](items []T, describe func(T) (name, about string)) []cobra.Completion {
	offers := make([]cobra.Completion, len(items))
	for i, item := range items {
		name, about := describe(item)
		offers[i] = cobra.CompletionWithDesc(output.Line(name), brief(about))
	}
	return offers
}

func instanceNames(ctx context.Context, _ *command, client *services.Client, _ []string) []cobra.Completion {
	instances, _ := client.Instances(ctx)
	return offer(instances, func(i services.Instance) (string, string) { return i.Name, i.Class })
}

func bindingNames(ctx context.Context, _ *command, client *services.Client, _ []string) []cobra.Completion {
	bindings, _ := client.Bindings(ctx)
	return offer(bindings, func(b services.Binding) (string, string) { return b.Name, "to " + b.Instance })
}

func brokerNames(ctx context.Context, _ *command, client *services.Client, _ []string) []cobra.Completion {
	brokers, _ := client.Brokers(ctx)
	return offer(brokers, func(b services.Broker) (string, string) { return b.Name, b.URL })
}

func classNames(ctx context.Context, _ *command, client *services.Client, _ []string) []cobra.Completion {
	classes, _ := client.Catalog(ctx, services.Filter{})
	return offer(classes, func(c services.Class) (string, string) { return c.Name, c.Description })
}

func traitNames(ctx context.Context, _ *command, client *services.Client, _ []string) []cobra.Completion {
	classes, _ := client.Catalog(ctx, services.Filter{})
	var traits []string
	for _, class := range classes {
		traits = append(traits, class.Traits...)
	}
	return offer(traits, func(trait string) (string, string) { return trait, "" })
}

func planNames(ctx context.Context, c *command, client *services.Client, args []string) []cobra.Completion {
	return offer(c.relevantPlans(ctx, client, args), func(p services.Plan) (string, string) { return p.Name, p.Description })
}

func parameterNames(ctx context.Context, c *command, client *services.Client, args []string) []cobra.Completion {
	var parameters []services.Parameter
	for _, plan := range c.relevantPlans(ctx, client, args) {
		parameters = append(parameters, plan.Parameters...)
	}
	return offer(parameters, func(p services.Parameter) (string, string) { return p.Name + "=", p.Description })
}

// relevantPlans returns the plans of the class in --class or, on a command
// without that flag, of the instance that is its argument.
func (c *command) relevantPlans(ctx context.Context, client *services.Client, args []string) []services.Plan {
	class, err := c.Flags().GetString("class")
	if err != nil && len(args) > 0 {
		instance, _ := client.Instance(ctx, args[0])
		class = instance.Class
	}
	plans, _ := listPlans(ctx, client, class)
	return plans
}
