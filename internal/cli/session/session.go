// Package session holds what every command shares: its streams, and the global
// flags that say which cluster and namespace it acts on.
package session

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/interrupt"
	"github.com/tsbup/tsbup/internal/kube"
)

// Session is one invocation of the CLI.
type Session struct {
	In  io.Reader
	Out io.Writer // Results.
	Err io.Writer // Progress, warnings and errors.

	// Plugin is set when running as a kubectl plugin, which follows kubectl's current context.
	Plugin bool

	// Kubeconfig and Context are the flags of those names; empty when not given.
	Kubeconfig, Context string

	name, namespace, file string

	project *config.Environment
	// command ends when the user interrupts. It is nil until [Session.Prepare].
	command context.Context
}

// AddFlags registers the global flags.
func (s *Session) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.name, "name", "", `name of the cluster (default "`+config.DefaultName+`")`)
	flags.StringVar(&s.Kubeconfig, "kubeconfig", "", "path to the kubeconfig file")
	flags.StringVar(&s.Context, "context", "", "act on this kubeconfig context instead of a cluster made by tsbup")
	flags.StringVarP(&s.namespace, "namespace", "n", "", "namespace to act in (default: the context's)")
	flags.StringVarP(&s.file, "file", "f", "", "project file (default: the "+config.FileName+" in this folder or above)")
}

// Name returns the name of the cluster to act on.
func (s *Session) Name() string {
	return cmp.Or(s.name, os.Getenv("TSBUP_NAME"), s.Project().Name, config.DefaultName)
}

// Namespace returns the namespace that the user picked, or "" for the context's.
func (s *Session) Namespace() string {
	return cmp.Or(s.namespace, os.Getenv("TSBUP_NAMESPACE"), s.Project().Namespace)
}

// Target is a cluster to talk to, and the namespace to act in.
type Target struct {
	Config    *rest.Config
	Context   string
	Namespace string
	// Kubeconfig is the whole of the file that Context is in.
	Kubeconfig *clientcmdapi.Config
}

// Target finds the picked cluster in the user's kubeconfig. It never falls
// back to the current context, except as a kubectl plugin.
func (s *Session) Target() (Target, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = s.Kubeconfig
	file, err := rules.Load()
	if err != nil {
		return Target{}, failure.Usagef("read kubeconfig: %w", err)
	}

	name := s.Context
	switch {
	case name != "":
	case s.Plugin && s.name == "":
		name = file.CurrentContext
	default:
		name = kube.KindContext(s.Name())
	}
	if file.Contexts[name] == nil {
		if s.Context != "" || s.Plugin {
			return Target{}, failure.Hint(failure.Usagef("the kubeconfig has no context %q", name), "list the contexts with: kubectl config get-contexts")
		}
		return Target{}, failure.Hint(fmt.Errorf("there is no cluster %q: the kubeconfig has no context %s", s.Name(), name), "create it with: tsbup start --name %s", s.Name())
	}

	config, err := clientcmd.NewNonInteractiveClientConfig(*file, name, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if err != nil {
		return Target{}, fmt.Errorf("use context %s: %w", name, err)
	}
	if kindCluster, isKind := kube.KindCluster(name); isKind {
		cluster.RetryAfterBoot(config, kindCluster, func() { fmt.Fprintf(s.Err, "waiting for cluster %s, which is starting\n", kindCluster) })
	}
	if s.command != nil {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return interruptibleDiscovery{next, s.command} })
	}
	return Target{
		Config:     kube.Tune(config),
		Context:    name,
		Namespace:  cmp.Or(s.Namespace(), file.Contexts[name].Namespace, "default"),
		Kubeconfig: file,
	}, nil
}

// IsTerminal reports whether stream, one of a session's, is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// PluginCommand is what a user types to run tsbup as a kubectl plugin.
const PluginCommand = "kubectl service-catalog"

// AsInvoked rewrites the commands that text suggests for a user of the kubectl
// plugin, for whom a plain tsbup would act on another cluster.
func (s *Session) AsInvoked(text string) string {
	if !s.Plugin {
		return text
	}
	return strings.NewReplacer(": tsbup ", ": "+PluginCommand+" ", "  tsbup ", "  "+PluginCommand+" ").Replace(text)
}

// Confirm asks a question to which anything but yes means no.
func (s *Session) Confirm(ctx context.Context, question string) (bool, error) {
	fmt.Fprintf(s.Err, "%s [y/N] ", question)
	return interrupt.Call(ctx, func() (bool, error) {
		answer, _ := bufio.NewReader(s.In).ReadString('\n')
		answer = strings.ToLower(strings.TrimSpace(answer))
		return answer == "y" || answer == "yes", nil
	}, nil)
}

// Warn writes a warning, on one line.
func (s *Session) Warn(message string) { fmt.Fprintln(s.Err, "warning:", output.Line(message)) }
