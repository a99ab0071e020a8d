package translate

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/tsbup/tsbup/internal/template/kinds"
)

// review looks at the translated objects as a whole, for what would keep them from running.
func (t *translator) review(objects []source) {
	made := map[string]bool{}
	for _, s := range objects {
		t.current = s.label
		kind := s.GetObjectKind().GroupVersionKind().Kind
		key := s.GetNamespace() + "/" + kind + "/" + s.GetName()
		if made[key] {
			t.problem(fmt.Sprintf("the template has two of %s/%s", kind, s.GetName()), "rename or remove one")
		}
		made[key] = true

		t.reviewName(kind, s.GetName())
		if kinds.ClusterScoped(s.GetObjectKind().GroupVersionKind().GroupKind()) {
			t.reviewClusterScoped()
		}
		for annotation := range s.GetAnnotations() {
			if strings.HasPrefix(annotation, "serviceaccounts.openshift.io/oauth-") {
				t.advise("logging in through OpenShift's OAuth server will not work", "turn it off, if the template has a parameter for that")
			}
		}
		if p := podOf(s.object); p != nil {
			t.reviewReferences(p)
		}
	}
	t.current = ""
	for _, s := range objects {
		if namespace := t.namespaceOf(s); namespace != t.Namespace && !t.pending(namespace) {
			t.advise("has objects in namespace "+namespace+", and the broker makes them only in the instance's",
				"provision it there, or give the instance's namespace as the parameter")
		}
	}
	if len(objects) == 0 && len(t.named) > 0 && len(t.Problems) == 0 {
		t.problem("nothing is left to create: the template only holds builds or other OpenShift objects", "build its images yourself")
	}
}

func (t *translator) reviewClusterScoped() {
	const message = "is cluster-scoped, and an instance may only have objects in its own namespace"
	if t.Confined {
		t.problem(message, "take it out of the template and create it yourself, or apply the output of tsbup template process --translate")
	} else {
		t.advise(message, "kubectl can create it, but the broker will not")
	}
}

func (t *translator) reviewName(kind, name string) {
	var faults []string
	switch {
	case t.pending(name):
	case name == "":
		faults = []string{"it is empty"}
	case kind == "Service":
		faults = validation.IsDNS1035Label(name)
	case !strings.Contains(kind, "Role"):
		faults = validation.IsDNS1123Subdomain(name)
	}
	if len(faults) > 0 {
		t.problem("the name is not valid: "+faults[0], "")
	}
}

// reviewReferences names what p cannot start without, and the template does not make.
func (t *translator) reviewReferences(p *pod) {
	need := func(kind, name string, optional *bool) {
		if name != "" && !ptr.Deref(optional, false) && t.named[kind+"/"+name] == nil {
			t.advise(fmt.Sprintf("needs %s/%s, which the template does not make", kind, name), "create it first")
		}
	}
	if account := cmp.Or(p.ServiceAccountName, p.DeprecatedServiceAccount); account != "default" {
		need("ServiceAccount", account, nil)
	}
	for _, volume := range p.Volumes {
		switch {
		case volume.Secret != nil:
			need("Secret", volume.Secret.SecretName, volume.Secret.Optional)
		case volume.ConfigMap != nil:
			need("ConfigMap", volume.ConfigMap.Name, volume.ConfigMap.Optional)
		case volume.PersistentVolumeClaim != nil:
			need("PersistentVolumeClaim", volume.PersistentVolumeClaim.ClaimName, nil)
		}
	}
	for _, container := range p.containers() {
		for _, from := range container.EnvFrom {
			if ref := from.SecretRef; ref != nil {
				need("Secret", ref.Name, ref.Optional)
			}
			if ref := from.ConfigMapRef; ref != nil {
				need("ConfigMap", ref.Name, ref.Optional)
			}
		}
		for _, variable := range container.Env {
			from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
			if ref := from.SecretKeyRef; ref != nil {
				need("Secret", ref.Name, ref.Optional)
			}
			if ref := from.ConfigMapKeyRef; ref != nil {
				need("ConfigMap", ref.Name, ref.Optional)
			}
		}
	}
}
