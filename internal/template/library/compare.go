package library

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
)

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
