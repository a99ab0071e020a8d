//go:build integration

package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/templatebroker/config"
	"github.com/tsbup/tsbup/internal/templatebroker/offering"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

type params = map[string]any

// platform plays the catalog for one instance. It is a value: a copy with
// another field is the same platform acting otherwise.
type platform struct {
	t                      *testing.T
	namespace, id, service string
	user                   string
	// unapproved is as in [osb.Context].
	unapproved bool
	// pod answers every request. Without one, the two pods take turns.
	pod http.Handler
}

var turn atomic.Int32

// newPlatform gives the test a namespace with an editor in it, and runs it in parallel.
func newPlatform(t *testing.T, template string) platform {
	t.Parallel()
	p := platform{t: t, namespace: env.Namespace(t), user: "editor"}.another(template)
	env.Grant(t, p.namespace, p.user, "edit")
	return p
}

func (p platform) another(template string) platform {
	p.id, p.service = uuid.NewString(), offering.ServiceID(client.ObjectKey{Namespace: "templates", Name: template})
	return p
}

func (p platform) as(user string) platform {
	p.user = user
	return p
}

// asUserWho acts as a new user who has only the given verbs on core resources.
func (p platform) asUserWho(verbs string, resources ...string) platform {
	role := &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "limited-"},
		Rules:      []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: resources, Verbs: strings.Fields(verbs)}},
	}
	must(p.t, env.Client.Create(p.t.Context(), role))
	env.Grant(p.t, p.namespace, role.Name, role.Name)
	return p.as(role.Name)
}

// answer has the fields of every kind of response.
type answer struct {
	t      *testing.T
	status int
	header http.Header

	Error, Description, Operation string
	State                         osb.State
	Credentials, Parameters       map[string]string
	Services                      []osb.Service
}

// is fails the test unless the answer has the status, and a description with each of the words.
func (a answer) is(status int, words ...string) answer {
	a.t.Helper()
	if a.status != status || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(a.Description, word) }) {
		a.t.Fatalf("got %d %s %q, want %d with %q", a.status, a.State, a.Description, status, words)
	}
	return a
}

// These tell a wait why an answer is not yet the one that it wants.

func (a answer) inProgress() error       { return a.errorIf(a.State == osb.StateInProgress) }
func (a answer) refused() error          { return a.errorIf(a.status >= http.StatusBadRequest) }
func (a answer) says(words string) error { return a.errorIf(!strings.Contains(a.Description, words)) }

func (a answer) errorIf(unwanted bool) error {
	if unwanted {
		return fmt.Errorf("got %d %s %q", a.status, a.State, a.Description)
	}
	return nil
}

func (p platform) request(method, path string, body any) *http.Request {
	data, _ := json.Marshal(body)
	r := httptest.NewRequestWithContext(p.t.Context(), method, config.BasePath+"/v2"+path, bytes.NewReader(data))
	r.Header.Set("Authorization", "Bearer "+platformToken)
	r.Header.Set(osb.HeaderVersion, osb.Version)
	if p.user != "" {
		r.Header.Set(osb.HeaderOriginatingIdentity, osb.Identity{
			Username: p.user, UID: "1", Extra: map[string][]string{"authentication.kubernetes.io/credential-id": {"X509SHA256=00"}},
		}.Header())
	}
	return r
}

func (p platform) send(r *http.Request) answer {
	p.t.Helper()
	pod := p.pod
	if pod == nil {
		pod = pods[turn.Add(1)%2]
	}
	recorder := httptest.NewRecorder()
	pod.ServeHTTP(recorder, r)
	a := answer{t: p.t, status: recorder.Code, header: recorder.Header()}
	if err := json.Unmarshal(recorder.Body.Bytes(), &a); err != nil {
		p.t.Errorf("%s %s: %v in %q", r.Method, r.URL, err, recorder.Body)
	}
	return a
}

// call sends a request for the instance, or for what is at suffix below it.
func (p platform) call(method, suffix string, body any) answer {
	return p.send(p.request(method, p.path(suffix), body))
}

func (p platform) path(suffix string) string {
	return fmt.Sprintf("/service_instances/%s%s?accepts_incomplete=true&service_id=%s&plan_id=%s", url.PathEscape(p.id), suffix, p.service, offering.PlanID(p.service))
}

func (p platform) body(parameters params) osb.ProvisionRequest {
	return osb.ProvisionRequest{
		ServiceID:  p.service,
		PlanID:     offering.PlanID(p.service),
		Context:    osb.Context{Platform: osb.PlatformKubernetes, Namespace: p.namespace, ClusterID: "cluster", InstanceName: "mine", UnapprovedParameters: p.unapproved},
		Parameters: parameters,
	}
}

func (p platform) provision(values params) answer { return p.call(http.MethodPut, "", p.body(values)) }
func (p platform) update(values params) answer    { return p.call(http.MethodPatch, "", p.body(values)) }
func (p platform) deprovision() answer            { return p.call(http.MethodDelete, "", nil) }
func (p platform) bind() answer                   { return p.call(http.MethodPut, "/service_bindings/b", p.body(nil)) }

func (p platform) poll(started answer) answer {
	return p.send(p.request(http.MethodGet, p.path("/last_operation")+"&operation="+url.QueryEscape(started.Operation), nil))
}

// await polls an accepted operation to its end.
func (p platform) await(started answer) answer {
	p.t.Helper()
	started.is(http.StatusAccepted)
	var last answer
	testenv.Eventually(p.t, func(context.Context) error {
		last = p.poll(started)
		return last.inProgress()
	})
	return last
}

func (p platform) succeeds(started answer) {
	p.t.Helper()
	if last := p.await(started); last.State != osb.StateSucceeded {
		p.t.Fatalf("got %d %s %q, want success", last.status, last.State, last.Description)
	}
}

func (p platform) fails(started answer, words ...string) {
	p.t.Helper()
	equal(p.t, p.await(started).is(http.StatusOK, words...).State, osb.StateFailed)
}

// deprovisions also wants nothing to be left at the moment that the broker says so.
func (p platform) deprovisions() {
	p.t.Helper()
	p.await(p.deprovision()).is(http.StatusGone)
	equal(p.t, p.contents(), "")
}

// contents names what instances may have made in the namespace. It gives the
// broker's own objects only by kind, since their names are random.
func (p platform) contents() string {
	var names []string
	for _, kind := range []string{
		"ConfigMap.v1.", "Secret.v1.", "Service.v1.", "ServiceAccount.v1.", "PersistentVolumeClaim.v1.",
		"Deployment.v1.apps", "Job.v1.batch", "TemplateInstance.v1.template.openshift.io",
	} {
		gvk, _ := schema.ParseKindArg(kind)
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(*gvk)
		must(p.t, env.Client.List(p.t.Context(), list, client.InNamespace(p.namespace)))
		for _, item := range list.Items {
			switch {
			case gvk.Kind == "TemplateInstance" || gvk.Kind == "Secret" && len(item.OwnerReferences) > 0 && strings.HasPrefix(item.Name, item.OwnerReferences[0].Name):
				names = append(names, gvk.Kind)
			case item.Name != "default":
				names = append(names, gvk.Kind+"/"+item.Name)
			}
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// eventuallyHolds waits for the garbage collector to leave just these contents.
func (p platform) eventuallyHolds(want string) {
	p.t.Helper()
	testenv.Eventually(p.t, func(context.Context) error {
		if got := p.contents(); got != want {
			return fmt.Errorf("the namespace holds %q, want %q", got, want)
		}
		return nil
	})
}

func (p platform) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: p.namespace, Name: name}
}

func get[T any, P interface {
	*T
	client.Object
}](p platform, name string) P {
	p.t.Helper()
	obj := P(new(T))
	must(p.t, env.Client.Get(p.t.Context(), client.ObjectKey{Namespace: p.namespace, Name: name}, obj))
	return obj
}

// rollOut does for a Deployment what the controllers and a kubelet would.
func (p platform) rollOut(name string) {
	d := get[appsv1.Deployment](p, name)
	d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1}
	must(p.t, env.Client.Status().Update(p.t.Context(), d))
}

// startPod gives the Deployment db a pod whose container is in the given state.
func (p platform) startPod(status corev1.ContainerStatus) {
	template := get[appsv1.Deployment](p, "db").Spec.Template
	pod := &corev1.Pod{ObjectMeta: p.named("db-1"), Spec: template.Spec}
	pod.Labels = template.Labels
	// The namespace's default account may not be there yet.
	testenv.Eventually(p.t, func(ctx context.Context) error { return env.Client.Create(ctx, pod) })
	status.Name = "server"
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{status}
	must(p.t, env.Client.Status().Update(p.t.Context(), pod))
}

func waiting(reason, message string) corev1.ContainerStatus {
	return corev1.ContainerStatus{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %#v, want %#v", got, want)
	}
}
