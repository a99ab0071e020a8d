package catalog

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/failure"
)

// NewCatalog returns the catalog command.
func NewCatalog(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:     "catalog [WORD...]",
		Aliases: []string{"marketplace"},
		Short:   "List the services that can be ordered",
		Long:    "List the classes of service that can be ordered. Each WORD must occur in a class's name, description or traits.",
		Example: `  tsbup catalog
  tsbup catalog sql
  tsbup catalog --traits database`,
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	var filter services.Filter
	c.addFilterFlags(&filter)
	return c.does(func(ctx context.Context, client *services.Client, words []string) error {
		filter.Words = words
		classes, err := client.Catalog(ctx, filter)
		if err != nil {
			return err
		}
		return c.printClasses(classes, classes, whyNoClasses(ctx, client, filter))
	})
}

func (c *command) addFilterFlags(filter *services.Filter) {
	c.Flags().StringSliceVar(&filter.Traits, "traits", nil, "only classes with all these tags or KEY=VALUE labels")
	c.Flags().StringVarP(&filter.Broker, "broker", "b", "", "only classes of this broker")
	c.completeFlag("traits", traitNames)
	c.completeFlag("broker", brokerNames)
	c.addScopeFlag()
}

func (c *command) printClasses(result any, classes []services.Class, ifEmpty func() string) error {
	note := ""
	if len(classes) == 0 {
		note = ifEmpty()
	}
	return c.printTable(result, []string{"CLASS", "PLANS", "TRAITS", "BROKER", "DESCRIPTION"}, output.Rows(classes, classRow), note)
}

func classRow(class services.Class) []string {
	var plans []string
	for _, plan := range class.Plans {
		if !plan.Removed {
			plans = append(plans, plan.Name)
		}
	}
	description := class.Description
	switch {
	case class.Removed:
		description = "(removed) " + description
	case len(class.Problems) > 0:
		description = "(cannot run) " + description
	}
	return []string{class.Name, strings.Join(plans, ","), strings.Join(class.Traits, ","), class.Broker, brief(description)}
}

func whyNoClasses(ctx context.Context, client *services.Client, filter services.Filter) func() string {
	return func() string {
		all, _ := client.Catalog(ctx, services.Filter{})
		if len(all) == 0 {
			return "The catalog is empty. Add to it with: tsbup template add, or tsbup broker register"
		}
		var known []string
		for _, class := range all {
			known = append(append(known, class.Name, class.Broker), class.Traits...)
		}
		for _, word := range slices.Concat(filter.Words, filter.Traits, []string{filter.Broker}) {
			if nearest, ok := failure.Nearest(word, known); ok && nearest != word {
				return "No class matches. Did you mean " + strconv.Quote(nearest) + "?"
			}
		}
		return "No class matches."
	}
}
