package operator

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/kube"
)

func TestANewerOperatorReplacesOnlyTheStartersThatNobodyTouched(t *testing.T) {
	cluster := fake.NewClientBuilder().WithScheme(kube.Scheme()).Build()
	broker := &v1alpha1.TemplateBroker{}
	install := func(version string, names ...string) map[string]*templatev1.Template {
		r := &reconciler{live: cluster}
		for _, name := range names {
			r.starters = append(r.starters, &templatev1.Template{ObjectMeta: metav1.ObjectMeta{Name: name}, Message: version})
		}
		if _, err := r.ensureStarters(t.Context(), broker); err != nil {
			t.Fatal(err)
		}
		var list templatev1.TemplateList
		if err := cluster.List(t.Context(), &list); err != nil {
			t.Fatal(err)
		}
		installed := map[string]*templatev1.Template{}
		for _, template := range list.Items {
			installed[template.Name] = &template
		}
		return installed
	}

	old := install("old", "kept", "edited", "removed", "retired")
	old["edited"].Message = "mine"
	copied := old["kept"].DeepCopy()
	copied.Name, copied.ResourceVersion = "copied", ""
	for _, err := range []error{cluster.Update(t.Context(), old["edited"]), cluster.Delete(t.Context(), old["removed"]), cluster.Create(t.Context(), copied)} {
		if err != nil {
			t.Fatal(err)
		}
	}

	got := map[string]string{}
	for name, template := range install("new", "kept", "edited", "removed", "added") {
		got[name] = template.Message
	}
	if diff := cmp.Diff(map[string]string{"kept": "new", "added": "new", "edited": "mine", "copied": "old"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
