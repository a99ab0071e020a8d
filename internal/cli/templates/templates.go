// Package templates is the "tsbup template" commands.
package templates

import (
	"fmt"
	"maps"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// New returns the template command.
func New(s *session.Session) *cobra.Command {
	return session.Group("template", "Add, check and process OpenShift templates",
		newAdd(s), newRemove(s), newList(s), session.Standalone(newProcess(s)), session.Standalone(newCheck(s)))
}

// inputs is the flags that say what a template is processed with.
type inputs struct {
	parameters, files, images []string
	ignoreUnknown             bool
}

func (in *inputs) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&in.parameters, "param", "p", nil, "set a parameter, as `KEY=VALUE` (repeatable)")
	flags.StringArrayVar(&in.files, "param-file", nil, "read parameters from a `FILE` of KEY=VALUE lines; -p and earlier files win (repeatable)")
	flags.BoolVar(&in.ignoreUnknown, "ignore-unknown-parameters", false, "allow parameters that the template does not declare")
	addImageFlag(cmd, &in.images)
}

func addImageFlag(cmd *cobra.Command, images *[]string) {
	cmd.Flags().StringArrayVar(images, "map-image", nil, "use an image of your own for a stream tag, as `STREAM:TAG=IMAGE` (repeatable)")
}

func (in *inputs) options(s *session.Session) (template.Options, error) {
	options := template.Options{Parameters: map[string]string{}, IgnoreUnknown: in.ignoreUnknown, Namespace: s.Namespace()}
	for i, argument := range in.parameters {
		key, value, ok := yamlfile.CutParameter(argument)
		if !ok {
			return options, failure.Usagef("parameter %d is not of the form KEY=VALUE", i+1)
		}
		if _, repeated := options.Parameters[key]; repeated {
			return options, failure.Usagef("parameter %s is given twice", key)
		}
		options.Parameters[key] = value
	}
	for _, path := range in.files {
		file, err := yamlfile.Open(path, s.In)
		if err != nil {
			return options, err
		}
		values, err := file.Parameters()
		if err != nil {
			return options, err
		}
		maps.Copy(values, options.Parameters)
		options.Parameters = values
	}
	var err error
	options.ImageMap, err = template.ParseImageMap(in.images)
	return options, err
}

// inCluster calls run with a client, and the template namespace if -n names one.
// The namespace of the context or the project is where instances go, so it plays no part.
func inCluster(s *session.Session, cmd *cobra.Command, run func(c client.Client, namespace string) error) error {
	target, err := s.Target()
	if err != nil {
		return err
	}
	c, err := kube.NewClient(target.Config)
	if err == nil {
		err = run(c, cmd.Flag("namespace").Value.String())
	}
	return services.Explain(err)
}

// remark writes a line to standard error.
func remark(s *session.Session, level string, text any) {
	fmt.Fprintf(s.Err, "%s: %s\n", level, output.Line(fmt.Sprint(text)))
}

func warnSkipped(s *session.Session, bundle *template.Bundle) {
	for _, skipped := range bundle.Skipped {
		remark(s, "warning", skipped)
	}
}
