package catalog

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/failure"
)

// NewProvision returns the provision command.
func NewProvision(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:   "provision NAME (--class CLASS | --image IMAGE [-- COMMAND...])",
		Short: "Order an instance of a service",
		Long: `Order an instance of a service, and wait until it is ready.

The same order can be placed again: it then waits for the instance that is there, and retries one that failed.

With --image, a class is made for the instance, as for a service of a Compose file. The instance is
always bound, and an order that differs from the last one updates it and keeps its volumes.`,
		Example: `  tsbup provision db --class postgresql --bind
  tsbup provision db --class postgresql -p DATABASE=shop
  tsbup provision db --class postgresql --bind --port 5432
  tsbup provision pg --image postgres:17 -e POSTGRES_PASSWORD=secret -p ports=5432:5432
  tsbup provision cache --traits cache,redis
  tsbup provision db --class postgresql --dry-run > db.yaml`,
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	var (
		order      services.Order
		parameters parameterFlags
		image      imageFlags
	)
	flags := c.Flags()
	class := c.addClassFlag("the class to order")
	flags.StringVar(&order.Plan, "plan", "", "the plan (default: the class's only or default plan)")
	flags.StringSliceVar(&order.Traits, "traits", nil, "pick the class by these tags or KEY=VALUE labels")
	flags.StringSliceVar(&order.PlanTraits, "plan-traits", nil, "pick the plan by these KEY=VALUE labels")
	flags.BoolVar(&order.Bind, "bind", false, "also put credentials in a Secret with the instance's name")
	flags.StringVar(&order.BindingName, "binding-name", "", "bind as --bind does, but give the binding and its Secret this name")
	flags.StringVar(&order.ExternalID, "external-id", "", "the ID that the broker is given (default: a new one)")
	port := flags.StringSlice("port", nil, "keep the service open on this `port` of 127.0.0.1: a number, auto or none, as NAME=PORT for one of several")
	dryRun := flags.Bool("dry-run", false, "check the order and print its manifest, changing nothing")
	parameters.add(c.Command, "parameter")
	parameters.addSecrets(c.Command)
	c.addScopeFlag()
	c.addWaitFlags()
	c.addShowSecretsFlag()
	image.add(c.Command)
	c.Args = func(cmd *cobra.Command, args []string) error {
		args, _ = image.command(cmd, args)
		if err := needs("instance's name")(cmd, args); err != nil {
			return err
		}
		if *class == "" && len(order.Traits) == 0 && image.image == "" {
			return failure.Hint(errors.New("say what to order, with --class or --traits"), "list the classes with: tsbup catalog; or run any image with --image")
		}
		return image.check()
	}
	c.MarkFlagsMutuallyExclusive("class", "traits")
	c.MarkFlagsMutuallyExclusive("plan", "plan-traits")
	c.completeFlag("plan", planNames)
	c.completeFlag("traits", traitNames)
	c.completeFlag("param", parameterNames)

	return c.does(func(ctx context.Context, client *services.Client, args []string) (err error) {
		order.Name, order.Class = args[0], *class
		order.Bind = order.Bind || order.BindingName != ""
		if order.Parameters, order.ParametersFrom, err = parameters.all(s.In); err != nil {
			return err
		}
		if image.image != "" {
			_, command := image.command(c.Command, args)
			return c.provisionImage(ctx, client, order.Name, image, order.Parameters, command, *port)
		}
		if err := c.checkPorts(ctx, client, order.Name, *port); err != nil {
			return err
		}
		if *dryRun {
			return c.printManifest(ctx, client, order)
		}
		instance, err := client.Provision(ctx, order)
		if err != nil {
			return err
		}
		return c.openAndReport(ctx, client, instance, *port)
	})
}

func (c *command) openAndReport(ctx context.Context, client *services.Client, instance services.InstanceDetail, wanted []string) error {
	if err := c.openPorts(ctx, client, instance.Name, wanted); err != nil {
		return err
	}
	result, lines := instanceResult{instance, ports.OfInstance(ctx, client.Kube, client.Namespace, instance.Name)}, instanceOutcome(instance)
	for _, port := range result.Ports {
		if port.Message == "" {
			lines = append(lines, fmt.Sprintf("its port %d is open at %s", port.Port, port))
		}
	}
	return c.say(result, lines...)
}

func (c *command) addClassFlag(usage string) *string {
	class := c.Flags().StringP("class", "c", "", usage)
	c.completeFlag("class", classNames)
	return class
}

func (c *command) printManifest(ctx context.Context, client *services.Client, order services.Order) error {
	manifest, err := client.Manifest(ctx, order)
	if err != nil {
		return err
	}
	if strings.Contains(manifest.YAML(), services.Hidden) {
		fmt.Fprintln(c.session.Err, "warning: secret parameters are hidden; for a manifest to apply, add --show-secrets")
	}
	// The text is YAML already, and as documents it reads better than as a List.
	if c.format == output.YAML {
		c.format = output.Text
	}
	c.progress.Stop()
	return c.format.Printf(c.session.Out, manifest, "%s", manifest.YAML())
}

func instanceOutcome(instance services.InstanceDetail) []string {
	if !instance.Status.Ready {
		return []string{fmt.Sprintf("instance %s was accepted; follow it with: tsbup describe instance %[1]s", instance.Name)}
	}
	lines := []string{fmt.Sprintf("instance %s is ready (class %s, plan %s)", instance.Name, instance.Class, instance.Plan)}
	for _, binding := range instance.Bindings {
		if binding.Status.Ready {
			lines = append(lines, bindingOutcome(binding))
		}
	}
	return lines
}
