package template

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template/imagestream"
	"github.com/tsbup/tsbup/internal/template/translate"
)

// Problems is the error of a template that cannot run on plain Kubernetes.
type Problems []Note

func (p Problems) Error() string {
	return strings.Join(append([]string{"the template cannot run:"}, Texts(p)...), "\n  ")
}

// Render processes t and translates its objects to plain Kubernetes, in the
// order to create them in. If they cannot run, the error is [Problems].
func Render(t *templatev1.Template, options Options) (*Result, error) {
	result, err := process(t, options, rand.Reader, true)
	if err != nil {
		return nil, err
	}
	translation := translated(t, result, options, translate.Options{})
	if len(translation.Problems) > 0 {
		return nil, Problems(translation.Problems)
	}
	result.Objects, result.Notes, result.Images = translation.Objects, translation.Notes, translation.Images
	return result, nil
}

// translated translates with how, filled in from t and options.
func translated(t *templatev1.Template, processed *Result, options Options, how translate.Options) translate.Result {
	imageMap, err := ImageMap(t)
	if err != nil {
		return translate.Result{Problems: []Note{{Message: err.Error()}}}
	}
	maps.Copy(imageMap, options.ImageMap)
	how.Namespace, how.Instance = options.Namespace, options.InstanceName
	how.Streams, how.ImageMap = options.Streams, tagged(imageMap)
	translation := translate.Objects(processed.Objects, how)
	translation.Notes = append(processed.Notes, translation.Notes...)
	return translation
}

// ImageMap returns the images that t's [AnnotationImageMap] gives.
func ImageMap(t *templatev1.Template) (map[string]string, error) {
	var images map[string]string
	if text := t.Annotations[AnnotationImageMap]; text != "" && json.Unmarshal([]byte(text), &images) != nil {
		return nil, fmt.Errorf("annotation %s must be a JSON object of STREAM:TAG and image", AnnotationImageMap)
	}
	return tagged(images), nil
}

// ParseImageMap reads arguments of the form STREAM:TAG=IMAGE.
func ParseImageMap(arguments []string) (map[string]string, error) {
	images := map[string]string{}
	for _, argument := range arguments {
		ref, image, _ := strings.Cut(argument, "=")
		if ref == "" || image == "" || strings.ContainsAny(argument, " \t\n") {
			return nil, failure.Usagef("--map-image %q: expected STREAM:TAG=IMAGE", argument)
		}
		images[imagestream.Tagged(ref)] = image
	}
	return images, nil
}

func tagged(images map[string]string) map[string]string {
	result := make(map[string]string, len(images))
	for ref, image := range images {
		result[imagestream.Tagged(ref)] = image
	}
	return result
}
