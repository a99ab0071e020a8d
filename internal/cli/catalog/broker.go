package catalog

import (
	"context"
	"crypto/x509"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// NewBroker returns the broker command.
func NewBroker(s *session.Session) *cobra.Command {
	return session.Group("broker", "Register any Open Service Broker with the catalog", registerBroker(s), deregisterBroker(s), syncBroker(s))
}

func registerBroker(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:   "register NAME --url URL",
		Short: "Add a broker, and wait until its classes are listed",
		Long:  "Add a broker, and wait until its classes are listed. Registering a name again replaces its settings.",
		Example: `  tsbup broker register mine --url http://my-broker.default.svc:8080
  tsbup broker register cloud --url https://broker.example.com --basic-secret cloud-login --ca ca.pem
  tsbup broker register cloud --url https://broker.example.com --plan-restrictions spec.free=true`,
		Args:              needs("broker's name"),
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	var (
		r              services.Registration
		relist, update choice
	)
	flags := c.Flags()
	flags.StringVar(&r.URL, "url", "", "the broker's address, as the cluster reaches it")
	flags.StringVar(&r.BasicSecret, "basic-secret", "", "a Secret in the namespace, with the keys username and password")
	flags.StringVar(&r.BearerSecret, "bearer-secret", "", "a Secret in the namespace, with the key token")
	caFile := flags.String("ca", "", "a `FILE` of PEM certificates to check the broker's against")
	flags.BoolVar(&r.SkipTLS, "skip-tls", false, "accept any certificate from the broker")
	flags.StringArrayVar(&r.ClassRestrictions, "class-restrictions", nil, "list only classes that meet this `SELECTOR`, such as 'spec.externalName in (a, b)'")
	flags.StringArrayVar(&r.PlanRestrictions, "plan-restrictions", nil, "list only plans that meet this `SELECTOR`, such as spec.free=true")
	c.addChoiceFlag(&relist, "relist-behavior", "when to fetch the catalog again", "duration", "manual")
	flags.DurationVar(&r.RelistInterval, "relist-duration", 0, "the time between fetches (default: the controller's)")
	c.addChoiceFlag(&update, "update-parameters", "which of an instance's parameters an update sends", "all", "changed")
	c.addChoiceFlag(&c.scope, "scope", "whom the broker serves", "cluster", "namespace")
	c.addWaitFlags()
	cobra.CheckErr(c.MarkFlagRequired("url"))
	c.MarkFlagsMutuallyExclusive("basic-secret", "bearer-secret")
	c.MarkFlagsMutuallyExclusive("ca", "skip-tls")

	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		r.Name, r.ManualRelist, r.ChangedParametersOnly = args[0], relist.value == "manual", update.value == "changed"
		if r.ManualRelist && r.RelistInterval != 0 {
			return failure.Usagef("--relist-duration contradicts --relist-behavior manual")
		}
		if *caFile != "" {
			file, err := yamlfile.Open(*caFile, s.In)
			if err != nil {
				return err
			}
			if r.CABundle = []byte(file.Text); !x509.NewCertPool().AppendCertsFromPEM(r.CABundle) {
				return failure.Usagef("%s holds no PEM certificate", *caFile)
			}
		}
		broker, err := client.Register(ctx, r)
		if err != nil {
			return err
		}
		return c.say(broker, brokerOutcome(broker))
	})
}

func deregisterBroker(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:     "deregister NAME",
		Short:   "Remove a broker and its classes",
		Long:    "Remove a broker and its classes. A broker that still has instances is refused.",
		Example: "  tsbup broker deregister mine",
		Args:    needs("broker's name"),
	})
	c.addScopeFlag()
	c.addWaitFlags()
	c.completeArg(brokerNames)
	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		if err := client.Deregister(ctx, args[0]); err != nil {
			return err
		}
		return c.printRemoved(client, "broker", args[0])
	})
}

func syncBroker(s *session.Session) *cobra.Command {
	c := newCommand(s, &cobra.Command{
		Use:     "sync NAME",
		Aliases: []string{"relist"},
		Short:   "Fetch a broker's catalog now",
		Example: "  tsbup broker sync mine",
		Args:    needs("broker's name"),
	})
	c.addScopeFlag()
	c.addWaitFlags()
	c.completeArg(brokerNames)
	return c.does(func(ctx context.Context, client *services.Client, args []string) error {
		broker, err := client.Sync(ctx, args[0])
		if err != nil {
			return err
		}
		return c.say(broker, brokerOutcome(broker))
	})
}

func brokerOutcome(broker services.BrokerDetail) string {
	switch {
	case !broker.Status.Ready:
		return fmt.Sprintf("broker %s was accepted; follow it with: tsbup describe broker %[1]s", broker.Name)
	case len(broker.Classes) == 0:
		return fmt.Sprintf("broker %s is ready, and offers no class", broker.Name)
	}
	return fmt.Sprintf("broker %s is ready, and offers: %s", broker.Name, strings.Join(broker.Classes, ", "))
}
