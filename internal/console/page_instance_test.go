//go:build integration

package console

import (
	"io"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/browser"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

func TestAFailedInstanceIsNotBoundButRetriedAndEdited(t *testing.T) {
	f := newFixture(t)
	f.broker.Next(osbtest.Provision, osbtest.Refusal(http.StatusBadRequest, "", "no quota"))
	f.NoWait = true
	f.provision(services.Order{Name: "site", Class: "site", Parameters: map[string]any{"page": "old", "password": "kept", "workers": 2}})
	p := f.open("instances/site")
	p.See("#bindings", "failed, so it cannot be bound")
	p.Lacks("#bind")
	p.Press("#retry")
	p.See("#state", "Ready")

	p.Press("#edit")
	p.Holds("#parameter-page", "old")
	p.Type("#parameter-page", "\b")
	p.Type("#parameter-volume", "lots")
	p.Press("#save")
	p.See("#parameter-volume-problem", "must be a quantity")
	p.Type("#parameter-volume", "2Gi")
	p.Press("#save")
	p.See("td", "2Gi")
	expect(t, f.parameters("site"), `{"password":"kept","volume":"2Gi","workers":2}`)
}

func TestBindHasAFormAndKeepsTheFocus(t *testing.T) {
	f := newFixture(t)
	f.provision(services.Order{Name: "queue", Class: "queue", Plan: "small"})
	p := f.open("instances/queue")
	p.Press("#bind")
	p.See("#bind-parameter-topic-problem", "topic is required")
	p.Type("#bind-parameter-topic", "news")
	p.Type("#binding", "reader")
	p.Press("#bind")
	p.See(".credentials", "password")
	const focused = `document.querySelector("#bindings").contains(document.activeElement)`
	p.Until(focused)
	if sent := string(f.broker.Requests(osbtest.Bind)[0].Body); !strings.Contains(sent, `"topic":"news"`) {
		t.Errorf("the broker was sent %s", sent)
	}
	p.Press("#unbind-reader")
	p.See("dialog", "This deletes the Secret reader")
	p.Press("#confirm")
	p.See("#bindings", "Bind the instance")
	p.Until(focused)

	// Other clients can still make a binding whose Secret is someone else's.
	named := metav1.ObjectMeta{Namespace: f.Namespace, Name: "theirs"}
	binding := &v1beta1.ServiceBinding{ObjectMeta: named}
	binding.Spec.InstanceRef.Name = "queue"
	f.must(env.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: named}))
	f.must(env.Client.Create(t.Context(), binding))
	p.Press("#unbind-theirs")
	p.See("dialog", "has made no Secret")
}

func TestRevealWorksInTenWindowsAndFollowsTheSecret(t *testing.T) {
	f := newFixture(t)
	f.provision(services.Order{Name: "site", Class: "site", Bind: true})
	p := f.open("instances/site")
	p.See("#state", "Ready")
	address := browser.Await[string](p, "location.href")
	for range 9 {
		p = p.Window(address)
		p.See("#state", "Ready")
	}
	p.Press("#reveal-site")
	p.See(`[data-key="password"]`, osbtest.Password)

	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace, Name: "site"}}
	f.must(env.Client.Patch(t.Context(), secret, client.RawPatch(types.MergePatchType, []byte(`{"stringData": {"password": "rotated"}}`))))
	p.See(`[data-key="password"]`, "rotated")
}

func TestWhatIsStuckSaysSo(t *testing.T) {
	f := newFixture(t)
	f.broker.Always(osbtest.Provision, osbtest.Accepted("work"))
	f.broker.Always(osbtest.PollInstance, osbtest.Progress(osb.StateInProgress, "pod site-0: ImagePullBackOff"))
	f.broker.Always(osbtest.Deprovision, osbtest.Refusal(http.StatusInternalServerError, "", "gone for good"))
	f.NoWait = true
	f.provision(services.Order{Name: "site", Class: "site"})
	p := f.open("instances")
	p.See(`td [data-state="Stuck"]`, "Stuck")
	p.Press("#instance-site")
	p.See("#state", "Stuck")
	p.Press("#deprovision")
	p.Press("#confirm")
	p.See(".notice", "tsbup deprovision site --abandon -n "+f.Namespace)
}

func TestOpenRefusesAServiceThatHasNoReadyPod(t *testing.T) {
	f := newFixture(t)
	f.must(env.Client.Create(t.Context(), &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace, Name: "site"},
		Spec:       corev1.ServiceSpec{Selector: map[string]string{"app": "site"}, Ports: []corev1.ServicePort{{Port: 80}}},
	}))
	response := call(t, f.serve(env.Config), http.MethodPost, "/api/forwards", `{"service": "site", "port": 80}`)
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), "cannot open site: none of the Service's 0 pods is ready") {
		t.Errorf("got %s: %s", response.Status, body)
	}
}
