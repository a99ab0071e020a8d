package cluster

import (
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/failure"
)

// StartFlags are the flags that describe a cluster. Each may also be given as
// a variable: --kind-config is TSBUP_KIND_CONFIG.
type StartFlags struct {
	flags   *pflag.FlagSet
	options cluster.Options
}

func newStartFlags() *StartFlags {
	f := &StartFlags{flags: pflag.NewFlagSet("", pflag.ContinueOnError)}
	o, flags := &f.options, f.flags
	flags.StringSliceVar(&o.With, "with", nil, "provision and bind a `class`, under its own name")
	flags.StringArrayVar(&o.ComposeFiles, "compose", nil, "run the services of a Compose `file`; several are merged in order")
	flags.StringArrayVar(&o.Templates, "templates", nil, "add the templates at a `path` or URL to the catalog")
	flags.StringArrayVar((*[]string)(&o.MapImages), "map-image", nil, "run an image for a template's stream, as `STREAM:TAG=IMAGE`")
	flags.StringSliceVar(&o.Enable, "enable", nil, "add a `component` and what it needs; also takes * and -NAME")
	flags.StringSliceVar(&o.Disable, "disable", nil, "remove a `component` and what depends on it")
	flags.StringArrayVar((*[]string)(&o.Set), "set", nil, "set a chart value, as `COMPONENT.KEY=VALUE`; null unsets it")
	flags.StringVar(&o.NodeImage, "image", "", "the nodes' `image`, which sets the Kubernetes version (default kindest/node)")
	o.Workers = flags.Int("workers", 0, "`number` of nodes beside the control plane")
	flags.StringSliceVar(&o.Publish, "publish", nil, "open a node's port on this machine, as `[ADDRESS:]HOST:NODE[/PROTOCOL]`")
	flags.StringArrayVar(&o.Mounts, "mount", nil, "show a path of this machine in the nodes, as `HOST:NODE[:ro]`")
	flags.StringVar(&o.KindConfig, "kind-config", "", "build on the kind configuration in a `file`")
	flags.StringSliceVar((*[]string)(&o.RegistryMirrors), "registry-mirror", nil, "have the nodes pull through a mirror, as `[REGISTRY=]URL`")
	flags.StringArrayVar(&o.CACerts, "ca-cert", nil, "have the nodes trust the authorities in a PEM `file`")
	o.Ephemeral = flags.Bool("ephemeral", false, "write without fsync: faster, but a crash of the machine may destroy the cluster")
	flags.StringSliceVar(&o.Skip, "skip", nil, "leave out a `part` of the project: manifests, with the charts and the images")
	flags.BoolVar(&o.Retain, "retain", false, "keep a new cluster if it fails or is interrupted")
	addTimeout(flags, &o.Timeout)
	return f
}

// AddStartFlags registers them all on cmd.
func AddStartFlags(cmd *cobra.Command) *StartFlags {
	f := newStartFlags()
	cmd.Flags().AddFlagSet(f.flags)
	for _, name := range []string{"enable", "disable"} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, completeComponents))
	}
	return f
}

// expose registers one of them on a command that only looks ahead to a start. The variables of the others still count.
func (f *StartFlags) expose(cmd *cobra.Command, name, usage string) {
	f.flags.Lookup(name).Usage = usage
	cmd.Flags().AddFlag(f.flags.Lookup(name))
}

// addLasting adds the flags that make sense only for a cluster that outlives the command.
func (f *StartFlags) addLasting(cmd *cobra.Command) {
	o, flags := &f.options, f.flags
	flags.StringVar(&o.Registry, "registry", "", "with --context, push tsbup's image to `HOST/REPO`")
	flags.BoolVar(&o.Prune, "prune", false, "deprovision the services that have left the project file")
	flags.BoolVar(&o.PruneAll, "prune-all", false, "as --prune, and also remove the objects and templates that have left it")
	flags.BoolVar(&o.KeepContext, "keep-context", false, "leave kubectl's current context alone")
	cmd.Flags().AddFlagSet(flags)
	addForce(cmd, &o.Force)
}

// Options returns what the flags and their variables ask of the session's cluster.
func (f *StartFlags) Options(s *session.Session) (cluster.Options, error) {
	// The two are one setting, or a variable could contradict a flag.
	toggled := f.flags.Changed("enable") || f.flags.Changed("disable")
	var errs []error
	f.flags.VisitAll(func(flag *pflag.Flag) {
		overruled := toggled && (flag.Name == "enable" || flag.Name == "disable")
		if !flag.Changed && !overruled && (flag.Name != "registry" || s.Context != "") {
			errs = append(errs, readVariable(f.flags, flag))
		}
	})

	o := f.options
	o.Name, o.Kubeconfig, o.Context, o.Namespace, o.File = s.Name(), s.Kubeconfig, s.Context, s.Namespace(), s.Project().Path
	if !f.flags.Changed("workers") {
		o.Workers = nil
	}
	if !f.flags.Changed("ephemeral") {
		o.Ephemeral = nil
	}
	return o, errors.Join(errs...)
}

func readVariable(flags *pflag.FlagSet, flag *pflag.Flag) error {
	name := "TSBUP_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
	values := []string{os.Getenv(name)}
	if values[0] == "" {
		return nil
	}
	if flag.Value.Type() == "stringArray" && flag.Name != "set" { // Which has its own rules for commas.
		values = strings.Split(values[0], ",")
	}
	for _, value := range values {
		if err := flags.Set(flag.Name, value); err != nil {
			return failure.Usagef("%s: %w", name, err)
		}
	}
	return nil
}

func addTimeout(flags *pflag.FlagSet, timeout *time.Duration) {
	flags.DurationVar(timeout, "timeout", 0, "give up after this long, not counting the node image's download (default 5m)")
}

// addForce has no variable: it deletes data, and should be typed each time.
func addForce(cmd *cobra.Command, force *bool) {
	cmd.Flags().BoolVar(force, "force", false, "deprovision the instances that depend on a disabled component")
}

func completeComponents(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return component.Names(component.All()), cobra.ShellCompDirectiveNoFileComp
}

// addOwnTimeout adds --timeout, with its variable, to a command that takes none of the other settings.
func addOwnTimeout(cmd *cobra.Command, timeout *time.Duration) {
	addTimeout(cmd.Flags(), timeout)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if flag := cmd.Flag("timeout"); !flag.Changed {
			return readVariable(cmd.Flags(), flag)
		}
		return nil
	}
}
