package templates

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/library"
)

type processOptions struct {
	inputs

	sources   []string
	pick      string
	translate bool
	format    output.Format
}

func newProcess(s *session.Session) *cobra.Command {
	var o processOptions
	cmd := &cobra.Command{
		Use:   "process FILE [STREAMS...]",
		Short: "Fill in a template's parameters and print its objects",
		Long: `Fill in a template's parameters and print its objects as a List, in JSON unless -o says yaml.
FILE may be a URL, or - for standard input. Further files or folders supply image streams.
Of a Compose file it prints the objects of every service, or of the one that --template names.
No cluster is needed.`,
		Example: `  tsbup template process postgresql.json -p POSTGRESQL_DATABASE=shop
  tsbup template process app.yaml --translate --map-image app:latest=app:dev | kubectl apply -f -`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.sources = args
			return o.run(cmd.Context(), s)
		},
	}
	o.addFlags(cmd)
	o.format.AddFlag(cmd)
	cmd.Flags().BoolVar(&o.translate, "translate", false, "turn OpenShift's kinds into plain Kubernetes, as the broker does")
	cmd.Flags().StringVar(&o.pick, "template", "", "`NAME` of the template to process, if there are several (default: the first)")
	return cmd
}

func (o *processOptions) run(ctx context.Context, s *session.Session) error {
	if slices.Contains(o.sources, "-") && slices.Contains(o.files, "-") {
		return failure.Usagef("standard input can hold the template or the parameters, not both")
	}
	if i := slices.IndexFunc(o.sources[1:], func(arg string) bool { return strings.Contains(arg, "=") }); i >= 0 {
		// oc takes parameters as arguments too.
		o.sources, o.parameters = o.sources[:i+1], append(o.parameters, o.sources[i+1:]...)
	}
	options, err := o.options(s)
	if err != nil {
		return err
	}
	bundle, err := library.Load(ctx, o.sources, s.In)
	composed, err := loadCompose(ctx, err)
	if err != nil {
		return err
	} else if len(composed) > 0 {
		return o.processCompose(ctx, s, composed, options)
	}
	warnSkipped(s, bundle)
	t, err := o.choose(s, bundle.Templates)
	if err != nil {
		return err
	}

	process := template.Process
	if o.translate {
		process, options.Streams = template.Render, bundle.Streams
	} else if len(o.images) > 0 {
		remark(s, "warning", "--map-image has no effect without --translate")
	}
	result, err := process(t, options)
	if err != nil {
		return bundle.Locate(t, err)
	}
	for _, note := range result.Notes {
		remark(s, "note", note)
	}
	if message := strings.TrimSpace(result.Message); message != "" {
		fmt.Fprintln(s.Err, output.Clean(message))
	}
	return cmp.Or(o.format, output.JSON).Print(s.Out, newObjectList(result.Objects), nil)
}

func (o *processOptions) choose(s *session.Session, templates []*templatev1.Template) (*templatev1.Template, error) {
	names := make([]string, len(templates))
	for i, t := range templates {
		names[i] = t.Name
	}
	switch i := slices.Index(names, o.pick); {
	case len(templates) == 0:
		return nil, failure.Usagef("%s: expected a Template, found only image streams", o.sources[0])
	case o.pick != "" && i < 0:
		return nil, failure.Usagef("there is no template %q, only %s", o.pick, strings.Join(names, ", "))
	case o.pick != "":
		return templates[i], nil
	case len(templates) > 1:
		remark(s, "warning", fmt.Sprintf("processing only the first template, %s; choose one of %s with --template", names[0], strings.Join(names[1:], ", ")))
	}
	return templates[0], nil
}

// objectList is a v1 List.
type objectList struct {
	Kind       string           `json:"kind"`
	APIVersion string           `json:"apiVersion"`
	Metadata   struct{}         `json:"metadata"`
	Items      []map[string]any `json:"items"`
}

func newObjectList(objects []*unstructured.Unstructured) objectList {
	list := objectList{Kind: "List", APIVersion: "v1", Items: make([]map[string]any, len(objects))}
	for i, object := range objects {
		list.Items[i] = object.Object
	}
	return list
}
