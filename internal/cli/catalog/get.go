package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
)

// NewGet returns the get command.
func NewGet(s *session.Session) *cobra.Command {
	cmd := session.Group("get", "List instances, bindings, brokers, classes or plans",
		getInstances(s), getBindings(s), getBrokers(s), getClasses(s), getPlans(s))
	cmd.Example = `  tsbup get instances
  tsbup get bindings --all-namespaces -o json
  tsbup get plans --class postgresql`
	return cmd
}

func newGetCommand(s *session.Session, plural string, names completer, aliases ...string) *command {
	c := newCommand(s, &cobra.Command{Use: plural + " [NAME]", Aliases: aliases, Short: "List " + plural, Args: needs("[name]")})
	c.completeArg(names)
	return c
}

// listOrOne returns the items to show, and the result for -o: the list, or the one item that args name.
func listOrOne[T any](args []string, list func() ([]T, error), one func(name string) (T, error)) ([]T, any, error) {
	if len(args) == 0 {
		items, err := list()
		return items, items, err
	}
	item, err := one(args[0])
	return []T{item}, item, err
}

func (c *command) addAllNamespacesFlag() {
	c.Flags().BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "list those of every namespace")
	c.Args = cobra.MatchAll(c.Args, func(cmd *cobra.Command, args []string) error {
		if c.allNamespaces {
			return needs()(cmd, args)
		}
		return nil
	})
}

// printNamespaced prints rows that start with a namespace, which only --all-namespaces shows.
func (c *command) printNamespaced(client *services.Client, result any, header []string, rows [][]string) error {
	if c.allNamespaces {
		return c.printTable(result, append([]string{"NAMESPACE"}, header...), rows, "No "+c.Name()+" in any namespace.")
	}
	return c.printTable(result, header, output.Rows(rows, func(row []string) []string { return row[1:] }), "No "+c.Name()+" in namespace "+client.Namespace+".")
}

func getInstances(s *session.Session) *cobra.Command {
	c := newGetCommand(s, "instances", instanceNames, "instance", "inst")
	c.addAllNamespacesFlag()
	class := c.Flags().StringP("class", "c", "", "only instances of this class")
	plan := c.Flags().StringP("plan", "p", "", "only instances of this plan")
	c.completeFlag("class", classNames)
	c.completeFlag("plan", planNames)
	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		instances, result, err := listOrOne(args, func() ([]services.Instance, error) {
			all, err := client.Instances(ctx)
			return slices.DeleteFunc(all, func(i services.Instance) bool {
				return i.Class != cmp.Or(*class, i.Class) || i.Plan != cmp.Or(*plan, i.Plan)
			}), err
		}, func(name string) (services.Instance, error) {
			detail, err := client.Instance(ctx, name)
			return detail.Instance, err
		})
		if err != nil {
			return err
		}
		return c.printNamespaced(client, result, []string{"NAME", "CLASS", "PLAN", "STATUS", "AGE", "HEALTH"}, output.Rows(instances, func(i services.Instance) []string {
			return []string{i.Namespace, i.Name, i.Class, i.Plan, statusCell(i.Status), age(i.Created), healthCell(i.Health)}
		}))
	})
}

func getBindings(s *session.Session) *cobra.Command {
	c := newGetCommand(s, "bindings", bindingNames, "binding", "bnd")
	c.addAllNamespacesFlag()
	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		bindings, result, err := listOrOne(args, func() ([]services.Binding, error) { return client.Bindings(ctx) },
			func(name string) (services.Binding, error) {
				detail, err := client.Binding(ctx, name)
				return detail.Binding, err
			})
		if err != nil {
			return err
		}
		return c.printNamespaced(client, result, []string{"NAME", "INSTANCE", "SECRET", "STATUS", "AGE"}, output.Rows(bindings, func(b services.Binding) []string {
			return []string{b.Namespace, b.Name, b.Instance, b.Secret, statusCell(b.Status), age(b.Created)}
		}))
	})
}

func getBrokers(s *session.Session) *cobra.Command {
	c := newGetCommand(s, "brokers", brokerNames, "broker", "brk")
	c.addScopeFlag()
	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		brokers, result, err := listOrOne(args, func() ([]services.Broker, error) { return client.Brokers(ctx) },
			func(name string) (services.Broker, error) {
				detail, err := client.Broker(ctx, name)
				return detail.Broker, err
			})
		if err != nil {
			return err
		}
		return c.printTable(result, []string{"NAME", "SCOPE", "URL", "STATUS", "AGE"}, output.Rows(brokers, func(b services.Broker) []string {
			return []string{b.Name, scopeText(b.Namespace), b.URL, statusCell(b.Status), age(b.Created)}
		}), "No brokers. Add one with: tsbup broker register")
	})
}

func scopeText(namespace string) string {
	if namespace == "" {
		return "cluster"
	}
	return "namespace " + namespace
}

func getClasses(s *session.Session) *cobra.Command {
	c := newGetCommand(s, "classes", classNames, "class", "cl")
	filter := services.Filter{Removed: true}
	c.addFilterFlags(&filter)
	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		classes, result, err := listOrOne(args, func() ([]services.Class, error) { return client.Catalog(ctx, filter) },
			func(name string) (services.Class, error) { return client.Class(ctx, name) })
		if err != nil {
			return err
		}
		return c.printClasses(result, classes, whyNoClasses(ctx, client, filter))
	})
}

func getPlans(s *session.Session) *cobra.Command {
	c := newGetCommand(s, "plans", planNames, "plan", "pl")
	class := c.addClassFlag("only plans of this class")
	c.addScopeFlag()
	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		plans, result, err := listOrOne(args, func() ([]services.Plan, error) { return listPlans(ctx, client, *class) },
			func(name string) (services.Plan, error) {
				class, name := splitPlan(*class, name)
				return client.Plan(ctx, class, name)
			})
		if err != nil {
			return err
		}
		return c.printTable(result, []string{"CLASS", "PLAN", "FREE", "DESCRIPTION"}, output.Rows(plans, func(p services.Plan) []string {
			return append([]string{p.Class}, planRow(p)...)
		}), "No plans.")
	})
}

// listPlans returns the plans of the named class, or of all if the name is empty.
func listPlans(ctx context.Context, client *services.Client, name string) ([]services.Plan, error) {
	if name != "" {
		class, err := client.Class(ctx, name)
		return class.Plans, err
	}
	classes, err := client.Catalog(ctx, services.Filter{})
	plans := []services.Plan{}
	for _, class := range classes {
		plans = append(plans, class.Plans...)
	}
	return plans, err
}
