package templates

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/library"
)

type checkOptions struct {
	inputs

	format output.Format
}

// checked is the verdict on a template, or the error of a file that cannot be read.
type checked struct {
	File  string `json:"file"`
	Name  string `json:"name,omitempty"`
	Error string `json:"error,omitempty"`

	template.Verdict
}

func newCheck(s *session.Session) *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check FILE|DIR|URL...",
		Short: "Tell whether templates can run on plain Kubernetes",
		Long: `Tell whether templates can run on plain Kubernetes, using any image streams among the files.
A required parameter counts as given. Each service of a Compose file counts as a template.
No cluster is needed.

The exit status is 0 if all can run, 1 if one cannot, and 2 if a file cannot be read.`,
		Example: "  tsbup template check templates/ imagestreams/",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), s, args) },
	}
	o.addFlags(cmd)
	o.format.AddFlag(cmd)
	return cmd
}

func (o *checkOptions) run(ctx context.Context, s *session.Session, sources []string) error {
	options, err := o.options(s)
	if err != nil {
		return err
	}
	bundle, loadErr := library.Load(ctx, sources, s.In)
	warnSkipped(s, bundle)
	composed, loadErr := loadCompose(ctx, loadErr)
	if loadErr == nil && !o.ignoreUnknown {
		if err := checkDeclared(bundle, options.Parameters); err != nil {
			return err
		}
	}

	options.Streams, options.IgnoreUnknown = bundle.Streams, true
	results := []checked{}
	for _, t := range bundle.Templates {
		verdict := template.Check(t, options)
		if template.TooLarge(t) {
			verdict.Runnable, verdict.Problems = false, append(verdict.Problems, template.Note{Message: template.ErrTooLarge.Error()})
		}
		results = append(results, checked{File: bundle.File(t), Name: t.Name, Verdict: verdict})
	}
	for _, file := range composed {
		results = append(results, checkCompose(s, file)...)
	}
	verdicts := results
	unreadable, _ := errors.AsType[library.LoadError](loadErr)
	for _, file := range unreadable {
		results = append(results, checked{File: file.File, Error: file.Err.Error()})
	}
	if err := o.format.Print(s.Out, results, func(w io.Writer) error { return printVerdicts(w, verdicts) }); err != nil {
		return err
	}
	if loadErr == nil && slices.ContainsFunc(verdicts, func(c checked) bool { return !c.Runnable }) {
		return failure.Exit(failure.StatusFailed)
	}
	return failure.Usage(loadErr)
}

// checkDeclared refuses a parameter that none of the templates has. Each takes those that it knows.
func checkDeclared(bundle *template.Bundle, given map[string]string) error {
	var declared []string
	for _, t := range bundle.Templates {
		for _, p := range t.Parameters {
			declared = append(declared, p.Name)
		}
	}
	slices.Sort(declared)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(declared, name) {
			return template.UnknownParameter(name, slices.Compact(declared))
		}
	}
	return nil
}

func printVerdicts(w io.Writer, results []checked) error {
	runnable := 0
	for _, result := range results {
		if result.Runnable {
			runnable++
		}
		fmt.Fprintln(w, output.Line(fmt.Sprintf("%s: %s %s", result.File, result.Name, status(result.Verdict))))
		printDetails(w, result.Verdict)
	}
	if len(results) > 1 {
		fmt.Fprintf(w, "\n%d of %d templates can run\n", runnable, len(results))
	}
	return nil
}

func status(verdict template.Verdict) string {
	if verdict.Runnable {
		return "can run"
	}
	return "cannot run"
}

func printDetails(w io.Writer, verdict template.Verdict) {
	for _, problem := range verdict.Problems {
		fmt.Fprintln(w, "  problem:", output.Line(problem.String()))
	}
	if len(verdict.Required) > 0 {
		fmt.Fprintln(w, "  needs parameters:", output.Line(strings.Join(verdict.Required, ", ")))
	}
	for _, note := range verdict.Notes {
		fmt.Fprintln(w, "  note:", output.Line(note.String()))
	}
}
