package library

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/imagestream"
)

// AddOptions says where and how to add templates.
type AddOptions struct {
	// Namespace is a template namespace. Empty means the first.
	Namespace string
	// ImageMap gives the image of a STREAM:TAG. It is stored with each template.
	ImageMap map[string]string
}

// Added is a template that [Add] stored, or found already there.
type Added struct {
	Entry

	Changed bool `json:"changed"`
}

// Add stores bundle's templates and streams, and waits until the catalog lists
// them. A template that is refused does not keep out the others: Add returns both.
func Add(ctx context.Context, c client.Client, bundle *template.Bundle, options AddOptions) ([]Added, error) {
	all, picked, err := Namespaces(ctx, c, options.Namespace)
	if err != nil {
		return nil, err
	}
	changed := false
	if len(bundle.Streams) > 0 {
		if changed, err = editStreams(ctx, c, picked[0], func(s imagestream.Set) { s.Merge(bundle.Streams) }); err != nil {
			return nil, err
		}
	}
	streams, err := Streams(ctx, c, all...)
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}

	added := []Added{}
	var errs []error
	files := map[string]string{}
	for _, t := range bundle.Templates {
		if first, repeated := files[t.Name]; repeated {
			errs = append(errs, failure.Usagef("%s: left out template %s, since %s has one of that name", bundle.File(t), t.Name, first))
			continue
		}
		files[t.Name] = bundle.File(t)
		live := &templatev1.Template{ObjectMeta: metav1.ObjectMeta{Name: t.Name, Namespace: picked[0]}}
		written, err := put(ctx, c, live, t, options.ImageMap)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: add template %s: %w", bundle.File(t), t.Name, err))
			continue
		}
		added = append(added, Added{Entry: newEntry(live, streams), Changed: written})
		changed = changed || written
	}
	return added, errors.Join(append(errs, awaitCatalog(ctx, c, changed))...)
}

// put makes live a copy of t, and reports whether that took a write.
func put(ctx context.Context, c client.Client, live, t *templatev1.Template, imageMap map[string]string) (bool, error) {
	if t.Name == "" {
		return false, failure.Usagef("it has no metadata.name")
	}
	images, err := template.ImageMap(t)
	if err != nil {
		return false, failure.Usage(err)
	}
	annotations := map[string]string{}
	maps.Copy(annotations, t.Annotations)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	if maps.Copy(images, imageMap); len(images) > 0 {
		text, _ := json.Marshal(images) // Strings always encode.
		annotations[template.AnnotationImageMap] = string(text)
	}

	written, err := save(ctx, c, live, func(live *templatev1.Template) error {
		live.Labels, live.Annotations = maps.Clone(t.Labels), maps.Clone(annotations)
		live.Message, live.Parameters, live.ObjectLabels = t.Message, slices.Clone(t.Parameters), maps.Clone(t.ObjectLabels)
		if template.Fingerprint(live.Objects) != template.Fingerprint(t.Objects) { // The API server respells numbers and escapes.
			live.Objects = t.DeepCopy().Objects
		}
		return nil
	})
	// The cluster is the judge, since its etcd may have been given more room.
	if err != nil && !apierrors.IsForbidden(err) && template.TooLarge(t) {
		return false, failure.Usage(template.ErrTooLarge)
	}
	if apierrors.IsInvalid(err) || apierrors.IsRequestEntityTooLargeError(err) {
		err = failure.Usage(err)
	}
	return written, err
}

// save creates or updates object as edit leaves it, and reports whether that took a write.
func save[T client.Object](ctx context.Context, c client.Client, object T, edit func(T) error) (written bool, err error) {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(retry.DefaultBackoff, raced, func() error {
		result, err := controllerutil.CreateOrUpdate(ctx, c, object, func() error { return edit(object) })
		written = result != controllerutil.OperationResultNone
		return err
	})
	return written, err
}

// Comparison is how a template stands to the stored one of its name.
type Comparison struct {
	// Namespace is where it is, or would be, stored.
	Namespace       string
	Exists, Differs bool
	// Digest is the [template.Digest] that it would have there.
	Digest string
}

// Compare tells, by name, what [Add] would do with bundle's templates. It changes nothing.
func Compare(ctx context.Context, c client.Client, bundle *template.Bundle, options AddOptions) (map[string]Comparison, error) {
	_, picked, err := Namespaces(ctx, c, options.Namespace)
	if err != nil {
		return nil, err
	}
	compared := map[string]Comparison{}
	for _, t := range bundle.Templates {
		if _, repeated := compared[t.Name]; repeated {
			continue
		}
		live := &templatev1.Template{ObjectMeta: metav1.ObjectMeta{Name: t.Name, Namespace: picked[0]}}
		// A refusal counts as a difference, for Add to report.
		differs, err := put(ctx, client.NewDryRunClient(c), live, t, options.ImageMap)
		compared[t.Name] = Comparison{picked[0], live.ResourceVersion != "", differs || err != nil, template.Digest(live)}
	}
	return compared, ctx.Err()
}
