// Package template reads OpenShift templates, fills in their parameters, and
// renders them as plain Kubernetes objects. It needs no cluster: the CLI and
// the broker call the same functions.
package template

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template/expose"
	"github.com/tsbup/tsbup/internal/template/imagestream"
	"github.com/tsbup/tsbup/internal/template/translate"
)

// The annotations of a template.
const (
	AnnotationDescription      = "description"
	AnnotationTags             = "tags"
	AnnotationIconClass        = "iconClass"
	AnnotationDisplayName      = "openshift.io/display-name"
	AnnotationLongDescription  = "openshift.io/long-description"
	AnnotationProvider         = "openshift.io/provider-display-name"
	AnnotationDocumentationURL = "openshift.io/documentation-url"
	AnnotationSupportURL       = "openshift.io/support-url"
	AnnotationBindable         = "template.openshift.io/bindable"

	// AnnotationInstanceName names the parameter that defaults to the instance's name.
	AnnotationInstanceName = "tsbup.dev/instance-name-parameter"
	// AnnotationFixedParameters lists, with commas, the parameters that an update may not change.
	AnnotationFixedParameters = "tsbup.dev/fixed-parameters"
	// AnnotationRenewableParameters lists, with commas, the generated parameters whose value the server takes
	// at every start. If one is lost with the instance's Secrets, an update generates another.
	AnnotationRenewableParameters = "tsbup.dev/renewable-parameters"
	// AnnotationFallback, if "true", makes a template's class give way to any other that has the same name or traits.
	AnnotationFallback = "tsbup.dev/fallback"
	// AnnotationImageMap is a JSON object that gives the image of each STREAM:TAG.
	AnnotationImageMap = "tsbup.dev/image-map"
)

// The limits on a template. Those on its file are in package yamlfile.
const (
	MaxObjects    = 500
	MaxParameters = 500
	MaxLabels     = 100
	// MaxParameterSize bounds one value, and MaxExpansion all that parameters and labels put into the objects.
	MaxParameterSize = 256 << 10
	MaxExpansion     = 8 << 20
)

// Options is what a template is processed with.
type Options struct {
	// Parameters are the user's values. Even an empty one replaces the default and the generator.
	Parameters map[string]string
	// IgnoreUnknown lets Parameters have names that the template does not declare.
	IgnoreUnknown bool
	// Generated is an earlier [Result.Generated], whose values are kept.
	Generated map[string]string

	// InstanceName and Namespace say whose objects these will be. Both are optional.
	InstanceName string
	Namespace    string

	// Streams are the image streams that the user added.
	Streams imagestream.Set
	// ImageMap gives the image of a STREAM:TAG, on top of the template's [AnnotationImageMap].
	ImageMap map[string]string
}

// Result is a processed template.
type Result struct {
	Objects []*unstructured.Unstructured
	// Values holds every parameter. Generated holds those that were made and not given, to pass to a later update.
	Values, Generated map[string]string
	// Message is the template's text for the user. It may hold passwords.
	Message string
	Notes   []Note
	// Images are those that the objects run. Only [Render] finds them.
	Images []string
}

// Note is a remark on an object of a template.
type Note = translate.Note

// InstanceNameParameter returns the parameter of t that defaults to the instance's name, if any.
func InstanceNameParameter(t *templatev1.Template) string {
	return t.Annotations[AnnotationInstanceName]
}

// MayRunImages reports whether t can have a container, whose image may come from a stream.
func MayRunImages(t *templatev1.Template) bool {
	return slices.ContainsFunc(t.Objects, func(object runtime.RawExtension) bool {
		return bytes.Contains(object.Raw, []byte("containers")) || bytes.Contains(object.Raw, []byte("${{"))
	})
}

// AllowsBindings reports whether t has bindings, if any of its objects [Exposes] something.
func AllowsBindings(t *templatev1.Template) bool {
	return !strings.EqualFold(t.Annotations[AnnotationBindable], "false")
}

// Exposes reports whether [Credentials] needs object.
func Exposes(object *unstructured.Unstructured) bool { return expose.Contributes(object) }

// Credentials returns a binding's keys and values, given the live objects of its instance.
func Credentials(live []*unstructured.Unstructured) (map[string]string, error) {
	return expose.Credentials(live)
}

// Awaited reports whether an instance is ready only once object is.
func Awaited(object *unstructured.Unstructured) bool {
	return !strings.EqualFold(object.GetAnnotations()[translate.AnnotationWaitForReady], "false")
}

// CreateOnly reports whether an update never patches object.
func CreateOnly(object *unstructured.Unstructured) bool {
	return object.GroupVersionKind().GroupKind().String() == "Job.batch" || object.GetAnnotations()[translate.AnnotationCreateOnly] == "true"
}

// AfterReady reports whether object is best created once the others are ready.
func AfterReady(object *unstructured.Unstructured) bool {
	return object.GetAnnotations()[translate.AnnotationAfterReady] == "true"
}

// IsFallback reports whether a template has [AnnotationFallback].
func IsFallback(t interface{ GetAnnotations() map[string]string }) bool {
	return t.GetAnnotations()[AnnotationFallback] == "true"
}

// MaxStoredSize is the largest object that etcd takes by default, less room for what the API server adds.
const MaxStoredSize = 1536<<10 - 2<<10

// ErrTooLarge is the error of a template that a cluster cannot store.
var ErrTooLarge = errors.New("the template is larger than the limit of 1.5 MiB, which is the most that etcd stores by default")

// TooLarge reports whether t is past [MaxStoredSize]. It can still be processed.
func TooLarge(t *templatev1.Template) bool {
	data, _ := json.Marshal(t) // What cannot be encoded has other problems.
	return len(data) > MaxStoredSize
}

// How the broker marks the objects of an instance.
const (
	// LabelOwner has the UID of the TemplateInstance that an object belongs to.
	LabelOwner = "template.openshift.io/template-instance-owner"
	// FieldManager is the manager of the fields that come from the template.
	FieldManager = "template-service-broker"
)

// InstanceObjectName returns the name of the TemplateInstance for an instance's
// ID: the ID itself if that is a valid name. No two IDs get the same.
func InstanceObjectName(id string) string {
	const hashed = "id-"
	if len(validation.IsDNS1123Label(id)) == 0 && !strings.HasPrefix(id, hashed) {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s%x", hashed, sum[:20])
}
