package instance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
)

const (
	maxConcurrentDryRuns = 8

	// anyEditor is a user whom the chart gives the role edit, and as whom nothing but dry runs are made.
	anyEditor = "system:template-service-broker:any-editor"
)

// nameConflict is an object of the template whose name something else has.
type nameConflict struct{ id }

func (c nameConflict) Error() string {
	return fmt.Sprintf("%s already exists and does not belong to this instance", c.id)
}

// dryRun tries the operation without effect, so that what the cluster would
// refuse halfway is refused before anything has changed.
// Unapproved parameters must not borrow the requester's rights, so with
// them the operation has to be one that an editor could do as well.
func (m *Manager) dryRun(ctx context.Context, instance *templatev1.TemplateInstance, r *record, options template.Options, unapproved bool) error {
	if err := m.dryRunAs(ctx, instance.Spec.Requester, instance, r, options); err != nil || !unapproved {
		return err
	}
	err := m.dryRunAs(ctx, templatev1.Requester{Username: anyEditor}, instance, r, options)
	if Is(err, Denied) {
		return refuse(Denied, "%s has not approved what the parametersFrom Secrets now hold, and the change takes more than the role edit: "+
			"check them, then run `tsbup update %s -n %s` as someone who may make it (%v)", instance.Spec.Requester.Username, instance.Spec.InstanceName, instance.Namespace, err)
	}
	return err
}

func (m *Manager) dryRunAs(ctx context.Context, who templatev1.Requester, instance *templatev1.TemplateInstance, r *record, options template.Options) error {
	user, err := m.as(who)
	if err != nil {
		return err
	}
	w := writer{client.NewDryRunClient(user), instance, r}
	errs := make([]error, len(r.Objects))
	var group errgroup.Group
	group.SetLimit(maxConcurrentDryRuns)
	for i, obj := range r.Objects {
		group.Go(func() error {
			errs[i] = w.dryRun(ctx, obj)
			return nil
		})
	}
	_ = group.Wait()
	if err = w.prune(ctx); errors.As(err, &stillTerminating{}) {
		err = nil
	}
	err = cmp.Or(append(errs, err)...)

	if c, ok := errors.AsType[nameConflict](err); ok {
		advice := "the template has no parameter for its name, so use another namespace"
		if names := template.NameParameters(&instance.Spec.Template, options, c.Kind, c.name); len(names) > 0 {
			advice = "give another value for the parameter " + strings.Join(names, " or ")
		}
		err = refuse(Invalid, "%v: %s", c, advice)
	}
	return r.redactError(err)
}

func (w writer) dryRun(ctx context.Context, obj *unstructured.Unstructured) error {
	object := idOf(obj)
	_, err := w.put(ctx, obj)
	if errors.As(err, &stillTerminating{}) {
		// The API server validates an object before it finds the name taken.
		err = userError(client.IgnoreAlreadyExists(w.user.Create(ctx, obj.DeepCopy())), "create", object)
	}
	if isRefusal(err) && (object.is("RoleBinding") && w.willMake("Role") || object.is("Pod") && w.willMake("ServiceAccount")) {
		// It may lack nothing but what the real run makes before it.
		return nil
	}
	if err != nil || made(w.instance, object) {
		return err
	}
	for _, claim := range claimsOf(obj) {
		if _, err := fetch(ctx, w.user, claim); err == nil {
			return refuse(Invalid, "%s would take over %s, which already exists", object, idOfRef(claim))
		}
	}
	return nil
}

func (w writer) willMake(kind string) bool {
	return slices.ContainsFunc(w.record.Objects, func(obj *unstructured.Unstructured) bool {
		return idOf(obj).is(kind) && !made(w.instance, idOf(obj))
	})
}
