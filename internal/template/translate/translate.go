// Package translate turns the objects of a processed template into objects
// that plain Kubernetes runs, and says what it changed, left out or cannot do.
//
// Each object is first read into a Go type, which repairs what older servers
// tolerated. Then OpenShift's kinds become Kubernetes', and pods and Services
// get what OpenShift would have supplied.
package translate

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tsbup/tsbup/internal/kube/pki"
	"github.com/tsbup/tsbup/internal/template/imagestream"
	"github.com/tsbup/tsbup/internal/template/kinds"
)

// The annotations by which translation tells the broker how to treat an object.
const (
	AnnotationWaitForReady = "template.alpha.openshift.io/wait-for-ready"
	AnnotationCreateOnly   = "tsbup.dev/create-only"
	AnnotationAfterReady   = "tsbup.dev/after-ready"
)

// AnnotationKeepOwners is "true" on a pod that is spared the fsGroup that a pod with a claim gets.
const AnnotationKeepOwners = "tsbup.dev/keep-volume-owners"

// ReadsJSON reports whether translation parses the text of an annotation as a JSON list.
func ReadsJSON(annotation string) bool {
	return annotation == annotationTriggers || annotation == annotationBetaInit || annotation == annotationAlphaInit
}

// Options is what translation knows of the world.
type Options struct {
	// Namespace is where the objects will be. It appears in host names and certificates.
	Namespace string
	// Instance tells apart the names made for objects that have only a generateName.
	Instance string
	// Streams are consulted after the template's own.
	Streams imagestream.Set
	// ImageMap gives the image of a STREAM:TAG, before any stream does.
	ImageMap map[string]string
	// Confined makes a problem of a cluster-scoped object, which the broker does not create.
	Confined bool
	// Pending reports whether text holds the stand-in for a value that is yet to be given. It may be nil.
	Pending func(text string) bool
}

// Result is a translation. Its objects are fit to create only if it has no problems.
type Result struct {
	Objects  []*unstructured.Unstructured
	Images   []string
	Notes    []Note
	Problems []Note
}

// object is a Kubernetes object of any Go type.
type object interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

// source is an object of the template.
type source struct {
	object
	label string // Kind/name, as the template has it.
}

type translator struct {
	Options
	Result

	// current is the label of the object that notes are about.
	current string
	// named holds the template's objects by Kind/name.
	named        map[string]object
	streams      streams
	authority    *pki.Authority
	authorityPEM []byte
	reported     map[Note]bool
	// values counts those that were read into Go types.
	values int
}

// Objects translates objects, whose content it may change.
func Objects(objects []*unstructured.Unstructured, options Options) Result {
	options.Namespace = cmp.Or(options.Namespace, metav1.NamespaceDefault)
	t := &translator{Options: options, named: map[string]object{}, streams: newStreams(), reported: map[Note]bool{}}

	var sources []source
	for _, raw := range objects {
		t.current = raw.GetKind() + "/" + cmp.Or(raw.GetName(), raw.GetGenerateName())
		decoded := t.decode(raw)
		if t.values > maxValues {
			t.problem(fmt.Sprintf("is past the limit of %d values in a template, with parameters filled in", maxValues), "")
			return t.Result
		}
		if decoded != nil {
			sources = append(sources, source{decoded, t.current})
			t.named[t.current] = decoded
			t.streams.learn(decoded, t.current)
		}
	}

	var translated []source
	for _, s := range sources {
		t.current = s.label
		for _, o := range t.translate(s.object) {
			translated = append(translated, source{o, s.label})
		}
	}
	t.review(translated)

	// Pods come last: they learn of Services through variables that are set when they start.
	for _, workloads := range []bool{false, true} {
		for _, s := range translated {
			if t.current = s.label; (podOf(s.object) != nil) == workloads {
				t.emit(s.object)
			}
		}
	}
	slices.Sort(t.Images)
	t.Images = slices.Compact(t.Images)
	return t.Result
}

// translate returns the objects that take the place of o.
func (t *translator) translate(o object) []object {
	switch o := o.(type) {
	case *kinds.DeploymentConfig:
		return t.deployment(o)
	case *kinds.Route:
		return t.route(o)
	case *kinds.RoleBinding:
		return t.roleBinding(o)
	case *kinds.ImageStream, *kinds.ImageStreamTag:
		t.note("left out: containers name their images directly")
		return nil
	case *unstructured.Unstructured:
		return t.foreign(o)
	case *corev1.Service:
		return t.service(o)
	case *corev1.ConfigMap:
		t.injectAuthority(o)
	case *corev1.PersistentVolumeClaim:
		t.claim(o)
	case *rbacv1.Role:
		defaultGroups(o.Rules)
	case *rbacv1.ClusterRole:
		defaultGroups(o.Rules)
	default:
		t.workload(o, nil)
	}
	return []object{o}
}

// emit adds o to the result, without the fields that are the server's to fill in.
func (t *translator) emit(o object) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(o)
	if err != nil {
		t.problem(fmt.Sprint("cannot be encoded: ", err), "")
		return
	}
	delete(content, "status")
	t.Objects = append(t.Objects, &unstructured.Unstructured{Object: content})
}

func (t *translator) pending(text string) bool { return t.Pending != nil && t.Pending(text) }

func (t *translator) namespaceOf(o metav1.Object) string {
	return cmp.Or(o.GetNamespace(), t.Namespace)
}

func typeMeta(version schema.GroupVersion, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: version.String(), Kind: kind}
}
