package template

import (
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template/expose"
	"github.com/tsbup/tsbup/internal/template/translate"
)

// Verdict says whether a template can run on plain Kubernetes, and what it takes.
type Verdict struct {
	Runnable bool `json:"runnable"`
	Bindable bool `json:"bindable"`
	// Required lists the parameters that the user has yet to give.
	Required []string `json:"required,omitempty"`
	// Images are those that it runs. ImageParameters holds the parameters whose value is one of them.
	Images          []string          `json:"images,omitempty"`
	ImageParameters map[string]string `json:"imageParameters,omitempty"`

	Problems []Note `json:"problems,omitempty"`
	Notes    []Note `json:"notes,omitempty"`
}

// Check renders t on trial, taking it that required parameters will be given,
// and says whether the broker can run it. The same input always gets the same verdict.
func Check(t *templatev1.Template, options Options) Verdict {
	var verdict Verdict
	given := map[string]string{}
	maps.Copy(given, options.Parameters)
	for _, p := range t.Parameters {
		if _, ok := given[p.Name]; !ok && p.Required && p.Value == "" && p.Generate == "" {
			verdict.Required = append(verdict.Required, p.Name)
			given[p.Name] = "${" + p.Name + "}"
		}
	}
	pending := func(text string) bool {
		return strings.Contains(text, "${") && slices.ContainsFunc(verdict.Required, func(name string) bool { return strings.Contains(text, given[name]) })
	}

	options.Parameters = given
	processed, err := process(t, options, fixedRandom(), true)
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			verdict.Problems = append(verdict.Problems, Note{Message: line})
		}
		return verdict
	}
	translation := translated(t, processed, options, translate.Options{Confined: true, Pending: pending})
	verdict.Runnable = len(translation.Problems) == 0
	verdict.Images, verdict.Problems, verdict.Notes = translation.Images, translation.Problems, translation.Notes
	for name, value := range processed.Values {
		if slices.Contains(verdict.Images, value) {
			if verdict.ImageParameters == nil {
				verdict.ImageParameters = map[string]string{}
			}
			verdict.ImageParameters[name] = value
		}
	}

	verdict.Bindable = AllowsBindings(t) && slices.ContainsFunc(translation.Objects, Exposes)
	_, err = Credentials(translation.Objects)
	if path, ok := errors.AsType[*expose.PathError](err); verdict.Bindable && ok && path.Certain && !pending(err.Error()) {
		verdict.Runnable = false
		verdict.Problems = append(verdict.Problems, Note{Message: err.Error()})
	} else if verdict.Bindable && err != nil {
		verdict.Notes = append(verdict.Notes, Note{Message: "a binding may fail: " + err.Error()})
	}
	return verdict
}

// fixedRandom generates the values of a trial, which reach no cluster.
func fixedRandom() io.Reader { return rand.NewChaCha8([32]byte{}) }

// Texts returns each of notes as a line.
func Texts(notes []Note) []string {
	var texts []string
	for _, note := range notes {
		texts = append(texts, note.String())
	}
	return texts
}
