package compose

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/compose-spec/compose-go/v2/types"
	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/translate"
)

// LabelService is on a service's template, objects and pods, with the name of its instance.
const LabelService = "tsbup.dev/compose-service"

// Options is what translation knows of the world. Only Namespace and InitImage are needed.
type Options struct {
	// Namespace is where the instances will be. It is part of the name of each class.
	Namespace string
	// InitImage is tsbup's own image, which prepares volumes and files.
	InitImage string
	// Images holds, by name, the images that have been looked at.
	Images map[string]Image
	// Files is the result of [Project.Pack]. Without it, the pods lack their mounted files.
	Files Files
	// NodeMounts are the folders of this machine that the nodes have mounted.
	NodeMounts []NodeMount
	// HostAddress is where pods reach this machine, if they can.
	HostAddress string
	// InstanceIDs tell, by its name, an instance from an earlier one. A one-shot service runs again for a new dependency.
	InstanceIDs map[string]string
}

// Service is a Compose service as the catalog has it.
type Service struct {
	// Name is that of its instance, and Source its name in the file.
	Name, Source string
	Image        string

	// Template is its class. Every user of the cluster may read one, so variables and
	// commands, which hold passwords, are in Parameters.
	Template   *templatev1.Template
	Parameters map[string]string
	// Attachments are the objects that its pods need and that are not its instance's to make:
	// what other services may share, what outlives an edit, and what is too large for a template.
	Attachments []client.Object

	// Workload is the kind of the object, with its name, that runs it. Its pods have Revision as their [AnnotationRevision].
	Workload schema.GroupKind
	Revision string
	// Server is the type of a well-known server, such as postgresql, or empty.
	Server string

	Published []Published
	DependsOn []Dependency
	// HealthyWithin is how long its health check may fail after its start. It is 0 without one.
	HealthyWithin time.Duration

	// Problems keep it from running. Missing names absent files, which keep it from running here and now.
	Problems, Missing, Notes []Note
}

// Render returns the attachments, and then the objects that the broker makes of the template.
func (s Service) Render() ([]*unstructured.Unstructured, error) {
	result, err := template.Render(s.Template, template.Options{Parameters: s.Parameters})
	if err != nil {
		return nil, fmt.Errorf("service %s: %w", s.Source, err)
	}
	var objects []*unstructured.Unstructured
	for _, attachment := range s.Attachments {
		objects = append(objects, &unstructured.Unstructured{Object: contentOf(attachment)})
	}
	return append(objects, result.Objects...), nil
}

func contentOf(object client.Object) map[string]any {
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object) // Kubernetes' own types always convert.
	delete(content, "status")
	return content
}

// Published is a port of this machine that leads to the service.
type Published struct {
	Port     int32
	Protocol corev1.Protocol
	// Address is empty for loopback.
	Address string
	// HostPort is 0 for any.
	HostPort int
}

// Dependency is an instance that has to come first.
type Dependency struct {
	Name string
	// Ready is true if it must be ready, or have completed. Otherwise its start is enough.
	Ready bool
}

// translator holds the translation of one service.
type translator struct {
	*Project
	Options
	Service

	// peers are the translators of all services, by their names in the file.
	peers   map[string]*translator
	service types.ServiceConfig
	// image is empty unless it is known.
	image  Image
	known  bool
	server *server
	mounts []mount
}

// Translate returns the services, each after those that it depends on.
func (p *Project) Translate(options Options) []Service {
	var services []Service
	for _, t := range p.translators(options) {
		services = append(services, t.translate())
	}
	return services
}

// translators returns one for each service, after those of the services that it depends on.
func (p *Project) translators(options Options) []*translator {
	var ordered []*translator
	peers := map[string]*translator{}
	var visit func(name string)
	visit = func(name string) {
		service, ok := p.model.Services[name]
		if !ok || peers[name] != nil {
			return
		}
		t := &translator{Project: p, Options: options, peers: peers, service: service}
		t.Service = Service{Name: p.instances[name], Source: name, Image: p.imageOf(service), Parameters: map[string]string{}}
		t.image, t.known = options.Images[t.Image]
		t.server, peers[name] = t.findServer(), t
		for _, dependency := range slices.Sorted(maps.Keys(service.DependsOn)) {
			visit(dependency)
		}
		ordered = append(ordered, t)
	}
	for _, name := range p.model.ServiceNames() {
		visit(name)
	}
	return ordered
}

// Names returns the names of the services' instances, sorted.
func (p *Project) Names() []string { return slices.Sorted(maps.Values(p.instances)) }

// ClassName returns the name of the template and class of a service. An instance is known by
// its namespace and name, so no two projects' classes collide, and none is a starter's.
func ClassName(namespace, instance string) string {
	name := "compose." + namespace + "." + instance
	if len(name) > 63 {
		return "compose." + digest(namespace) + "." + instance
	}
	return name
}

func (t *translator) translate() Service {
	if _, err := reference.ParseDockerRef(t.Image); err != nil {
		t.refuse(at("image"), fmt.Sprintf("%q is not the name of an image: %v", t.Image, err), "")
	}
	t.reviewKeys()
	t.mounts = t.planMounts()
	t.DependsOn, t.Published = t.dependencies(), t.published()

	pod := t.pod()
	objects := slices.Concat(t.secrets(&pod.Spec.Containers[0]), t.services())
	t.Revision = digest(pod, objects, t.Parameters, t.image.ID, t.followed())
	pod.Annotations[AnnotationRevision] = t.Revision
	workload := t.workload(pod)
	t.Template, t.Workload = t.template(append(objects, workload)), workload.GetObjectKind().GroupVersionKind().GroupKind()
	if t.server != nil {
		t.Server = t.server.Type
	}

	if len(t.Problems) == 0 {
		for _, problem := range template.Check(t.Template, template.Options{Parameters: t.Parameters}).Problems {
			t.refuse(nil, problem.String(), "")
		}
	}
	return t.Service
}

func (t *translator) template(objects []client.Object) *templatev1.Template {
	result := &templatev1.Template{
		TypeMeta: metav1.TypeMeta{APIVersion: templatev1.GroupVersion.String(), Kind: "Template"},
		ObjectMeta: metav1.ObjectMeta{
			Name:   ClassName(t.Namespace, t.Name),
			Labels: t.selector(),
			Annotations: map[string]string{
				template.AnnotationDisplayName: t.Source,
				template.AnnotationDescription: fmt.Sprintf("%s, as service %s of namespace %s.", t.Image, t.Name, t.Namespace),
				// No other tag, or a trait that picks a starter would become ambiguous.
				template.AnnotationTags: "compose",
			},
		},
		ObjectLabels: t.selector(),
	}
	if t.server != nil {
		maps.Copy(result.Annotations, t.server.Annotations)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Parameters)) {
		result.Parameters = append(result.Parameters, templatev1.Parameter{Name: name, Required: true})
	}
	for _, object := range objects {
		raw, _ := json.Marshal(contentOf(object)) // It is plain data.
		result.Objects = append(result.Objects, runtime.RawExtension{Raw: raw})
	}
	return result
}

func (t *translator) selector() map[string]string { return map[string]string{LabelService: t.Name} }

// private returns a reference to a new parameter with the value. A parameter's value
// is never searched for further references, so this also keeps the user's text as it is.
func (t *translator) private(name, value string) string {
	if value == "" {
		return ""
	}
	name = strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(name))
	for t.Parameters[name] != "" {
		name += "_"
	}
	t.Parameters[name] = value
	return "${" + name + "}"
}

func (t *translator) privateWords(name string, words []string) []string {
	var references []string
	for i, word := range words {
		references = append(references, t.private(name+"_"+strconv.Itoa(i), word))
	}
	return references
}

// unexpanded keeps the kubelet from reading $(NAME) and $$ in words.
func unexpanded(words ...string) []string {
	escaped := make([]string, len(words))
	for i, word := range words {
		escaped[i] = strings.ReplaceAll(word, "$", "$$")
	}
	return escaped
}

// at is the path of a key within a service. Its first step is what a note calls the key.
func at(path ...string) []string { return path }

func (t *translator) note(path []string, message, hint string) Note {
	note := Note{Service: t.Source, Message: message, Hint: hint}
	if len(path) > 0 {
		note.Key, path = path[0], append(strings.Split(path[0], "."), path[1:]...)
	}
	note.Place = t.locate("services", t.Source, path...)
	return note
}

func (t *translator) warn(path []string, message, hint string) {
	if note := t.note(path, message, hint); !slices.Contains(t.Service.Notes, note) {
		t.Service.Notes = append(t.Service.Notes, note)
	}
}

func (t *translator) refuse(path []string, message, hint string) {
	t.Problems = append(t.Problems, t.note(path, message, hint))
}

func (t *translator) miss(path []string, message, hint string) {
	t.Missing = append(t.Missing, t.note(path, message, hint))
}

// objectName makes a valid name of any text.
func objectName(text string) string {
	return translate.Label(strings.ReplaceAll(text, "_", "-"), 63)
}

func digest(values ...any) string {
	data, _ := json.Marshal(values) // They are all plain data.
	return fmt.Sprintf("%.5x", sha256.Sum256(data))
}
