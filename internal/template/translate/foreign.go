package translate

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template/kinds"
)

// foreign decides the fate of an object whose kind Kubernetes does not have built in.
func (t *translator) foreign(o *unstructured.Unstructured) []object {
	switch gvk := o.GroupVersionKind(); {
	case isBuild(o):
		// A workload that needs its image has its own problem, which names this build.
		t.note("left out: Kubernetes builds no images")
	case gvk.Kind == "SecurityContextConstraints", gvk.Kind == "PodSecurityPolicy":
		t.note("left out: pods may run as any user, unless their namespace has a Pod Security label")
	case gvk.Group == "console.openshift.io":
		t.note("left out: it is for OpenShift's web console")
	case gvk.Group == "monitoring.coreos.com" && (strings.HasSuffix(gvk.Kind, "Monitor") || gvk.Kind == "PrometheusRule"):
		t.advise("left out: it is for the Prometheus operator that comes with OpenShift", "if you run one, apply it from the output of tsbup template process")
	case gvk.Group == templatev1.GroupName, strings.HasSuffix(gvk.Group, ".k8s.io") && gvk.Version == "v1" && !scheme.Scheme.IsGroupRegistered(gvk.Group):
		return []object{o}
	case kinds.IsOpenShift(gvk):
		t.problem("this kind exists only in OpenShift", "remove it from the template")
	case scheme.Scheme.IsGroupRegistered(gvk.Group), gvk.Group == "apiextensions.k8s.io":
		t.problem(fmt.Sprintf("Kubernetes has no kind %s in %s", gvk.Kind, gvk.GroupVersion()), "correct its kind or apiVersion")
	default:
		t.note("needs the cluster to serve %s", gvk.GroupVersion())
		return []object{o}
	}
	return nil
}

func isBuild(o *unstructured.Unstructured) bool {
	return o.GroupVersionKind().Group == "build.openshift.io"
}
