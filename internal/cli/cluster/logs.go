package cluster

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster/diagnostics"
	"github.com/tsbup/tsbup/internal/failure"
)

func newLogs(s *session.Session) *cobra.Command {
	var options corev1.PodLogOptions
	var tail int64
	var export string
	cmd := &cobra.Command{
		Use:   "logs [COMPONENT|INSTANCE|WORKLOAD]",
		Short: "Print the logs of the components, an instance or a workload, or export diagnostics",
		Long: "Print the logs of an instance, of a workload or a Job, of a component or one of\nits servers, or of all components. A workload whose name is taken is KIND/NAME.\nThe names that mean neither an instance nor a workload are:\n\n  " +
			strings.Join(diagnostics.Sources(), ", "),
		Example: `  tsbup logs db --follow
  tsbup logs job/migrate
  tsbup logs controller --tail 20
  tsbup logs --export ./diagnostics`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(diagnostics.Sources(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			source := strings.Join(args, "")
			if export == "" {
				if tail >= 0 {
					options.TailLines = &tail
				}
				return printLogs(cmd.Context(), s, source, options)
			}
			if source != "" {
				return failure.Usagef("--export saves everything, and takes no argument")
			}
			if err := diagnostics.Export(cmd.Context(), picked(s), export); err != nil {
				return err
			}
			_, err := fmt.Fprintln(s.Out, "Diagnostics are in", export)
			return err
		},
	}
	cmd.Flags().BoolVar(&options.Follow, "follow", false, "go on printing new lines")
	cmd.Flags().BoolVarP(&options.Previous, "previous", "p", false, "print the logs from before the last restart")
	cmd.Flags().Int64Var(&tail, "tail", -1, "print only the last `number` of lines of each container")
	cmd.Flags().StringVar(&export, "export", "", "save logs, events and objects, without Secrets, in a `folder`")
	cmd.MarkFlagsMutuallyExclusive("export", "follow")
	return cmd
}

func printLogs(ctx context.Context, s *session.Session, source string, options corev1.PodLogOptions) error {
	target, err := s.Target()
	if err != nil {
		return err
	}
	pods, err := diagnostics.Pods(ctx, target.Config, target.Namespace, source)
	if err != nil {
		return err
	}
	if len(pods) == 0 {
		return failure.Hint(fmt.Errorf("%s has no pod in the cluster", cmp.Or(source, "tsbup")), "see its state with tsbup status, or tsbup describe instance NAME")
	}
	return diagnostics.Stream(ctx, target.Config, pods, options, output.Safe(s.Out))
}
