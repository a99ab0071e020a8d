package templates

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster/image"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/compose"
	"github.com/tsbup/tsbup/internal/template/library"
)

type composeFile struct {
	*compose.Project

	name string
}

// loadCompose reads the Compose files among those that [library.Load] has refused, and returns what is left of its error.
func loadCompose(ctx context.Context, loadErr error) ([]composeFile, error) {
	refused, ok := errors.AsType[library.LoadError](loadErr)
	if !ok {
		return nil, loadErr
	}
	var files []composeFile
	var left library.LoadError
	for _, unreadable := range refused {
		var project *compose.Project
		switch file, isCompose := errors.AsType[library.ComposeFile](unreadable.Err); {
		case !isCompose:
		case !file.Local:
			project, unreadable.Err = compose.Parse(ctx, file.File, os.Environ())
		case compose.IsOverride(file.Name) && len(refused) > 1:
			continue
		default:
			project, unreadable.Err = compose.Load(ctx, compose.Source{Files: []string{file.Name}, Environ: os.Environ()})
		}
		if unreadable.Err != nil {
			left = append(left, unreadable)
		} else {
			files = append(files, composeFile{project, unreadable.File})
		}
	}
	if len(left) > 0 {
		return files, left
	}
	return files, nil
}

// checkCompose gives a verdict on each service. It looks at no image, and reads no mounted folder.
func checkCompose(s *session.Session, file composeFile) []checked {
	for _, note := range file.Notes {
		remark(s, "warning", note)
	}
	var results []checked
	for _, service := range file.Translate(compose.Options{Namespace: metav1.NamespaceDefault, InitImage: image.LocalRepository}) {
		results = append(results, checked{File: file.name, Name: service.Source, Verdict: template.Verdict{
			Runnable: len(service.Problems) == 0,
			Bindable: true,
			Images:   []string{service.Image},
			Problems: asNotes(service.Problems),
			Notes:    asNotes(slices.Concat(service.Missing, service.Notes)),
		}})
	}
	return results
}

func asNotes(notes []compose.Note) []template.Note {
	var converted []template.Note
	for _, note := range notes {
		converted = append(converted, template.Note{Object: note.Subject(), Message: note.Message, Hint: note.Hint})
	}
	return converted
}

// processCompose prints the objects of the services that can run, and fails if there is another.
func (o *processOptions) processCompose(ctx context.Context, s *session.Session, files []composeFile, given template.Options) error {
	if len(files) > 1 || len(given.Parameters) > 0 && !o.ignoreUnknown {
		return failure.Hint(failure.Usagef("a Compose file is processed alone, and has no parameters"), "give its variables in the environment, or in .env")
	}
	options := compose.Options{Namespace: cmp.Or(given.Namespace, metav1.NamespaceDefault), InitImage: image.LocalRepository}
	if image.IsRunning(runtime.GOARCH) {
		own, err := image.New(ctx, runtime.GOARCH)
		if err != nil {
			return err
		}
		options.InitImage = own.Reference(image.LocalRepository)
	}
	options.Files = files[0].Pack(options)

	var objects []*unstructured.Unstructured
	var names []string
	var problems []compose.Note
	notes := files[0].Notes
	for _, service := range files[0].Translate(options) {
		if names = append(names, service.Source); o.pick != "" && o.pick != service.Source {
			continue
		}
		if problems = append(problems, service.Problems...); len(service.Problems) > 0 {
			continue
		}
		rendered, err := service.Render()
		if err != nil {
			return err
		}
		// Services share some.
		rendered = slices.DeleteFunc(rendered, func(a *unstructured.Unstructured) bool {
			return slices.ContainsFunc(objects, func(b *unstructured.Unstructured) bool {
				return a.GetKind() == b.GetKind() && a.GetName() == b.GetName()
			})
		})
		objects, notes = append(objects, rendered...), slices.Concat(notes, service.Missing, service.Notes)
	}
	if o.pick != "" && !slices.Contains(names, o.pick) {
		return failure.Usagef("there is no service %q, only %s", o.pick, strings.Join(names, ", "))
	}
	for _, note := range notes {
		remark(s, "note", note)
	}
	for _, problem := range problems {
		remark(s, "problem", problem)
	}
	if err := cmp.Or(o.format, output.JSON).Print(s.Out, newObjectList(objects), nil); err != nil || len(problems) == 0 {
		return err
	}
	return failure.Exit(failure.StatusFailed)
}
