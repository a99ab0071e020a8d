package services

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	tsbupv1alpha1 "github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/kube"
)

func TestAClassThatCannotRunIsRefusedUnlessAParameterMendsIt(t *testing.T) {
	stored := &templatev1.Template{
		ObjectMeta: metav1.ObjectMeta{Namespace: "templates", Name: "app"},
		Parameters: []templatev1.Parameter{{Name: "NAME", Value: "app"}, {Name: "IMAGE", Value: "docker-registry.default.svc/p/app:1"}},
		Objects:    []runtime.RawExtension{*raw(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "${NAME}"}, "spec": {"containers": [{"name": "a", "image": "${IMAGE}"}]}}`)},
	}
	broker := &tsbupv1alpha1.TemplateBroker{ObjectMeta: metav1.ObjectMeta{Name: tsbupv1alpha1.TemplateBrokerName}}
	broker.Spec.TemplateNamespaces = []string{"templates"}
	class := &v1beta1.ClusterServiceClass{}
	class.Spec.ExternalMetadata = raw(`{"tsbup.dev/template": "templates/app", "tsbup.dev/problems": ["no image"]}`)
	c := &Client{Kube: fake.NewClientBuilder().WithScheme(kube.Scheme()).WithObjects(stored, broker).Build()}

	for parameter, mends := range map[string]bool{"NAME": false, "IMAGE": true} {
		err := c.checkRunnable(t.Context(), "app", offer{class, &v1beta1.ClusterServicePlan{}}, Order{Parameters: map[string]any{parameter: "nginx"}})
		if (err == nil) != mends {
			t.Errorf("with another %s: got %v", parameter, err)
		}
	}
}
