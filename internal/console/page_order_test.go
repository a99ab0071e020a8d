//go:build integration

package console

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/internal/catalog/services"
)

func TestAMistakeIsMarkedAndNeitherOrderedNorCopied(t *testing.T) {
	f := newFixture(t)
	p := f.open("catalog/site/namespace")
	p.Type("#name", "\b")
	p.See("#name-problem", "A name is required")
	p.Paste("#name", strings.Repeat("a", 254))
	p.See("#name-problem", "at most 253 characters")
	p.Type("#name", "site")
	p.Type("#parameter-workers", "99")
	p.See("#parameter-workers-problem", "workers must be at most 10")
	p.Type("#parameter-workers", "2")

	p.Type("#parameter-volume", "5GB")
	p.Press("#order")
	p.See("#parameter-volume-problem", "volume must be a quantity")
	p.Until(`document.activeElement.id === "parameter-volume"`)
	p.PressCopy("manifest")
	p.See("#toasts", "volume must be a quantity")
	p.Until("window.copied === null")

	p.Go("#/catalog/broken/namespace")
	p.Type("#parameter-colour", "red")
	p.See("#command", "colour=red")
	p.Press("#order")
	p.See("footer", "cannot run: it needs a build")
	f.wantInstances(0)
}

func TestTextArrivesAsItWasTypedWhateverChangesMeanwhile(t *testing.T) {
	first, second := newFixture(t), newFixture(t)
	p := first.open("catalog/site/namespace")
	p.Type("#name", "mine")
	p.Paste("#parameter-password", "BEGIN\nkey\nEND\n")
	p.Paste("#parameter-page", "<h1>\n  Hello\n</h1>")
	p.Choose("#namespace", second.Namespace)
	p.See("#name-help", second.Namespace)
	p.Holds("#parameter-page", "<h1>\n  Hello\n</h1>")

	p.Type("#parameter-page", "one\r two")
	second.catalog.Services[0].Description = "Serves it faster"
	second.broker.SetServices(second.catalog.Services...)
	_, err := second.Sync(t.Context(), "fake")
	second.must(err)
	p.See(".heading", "Serves it faster")
	p.Until(`document.activeElement.id === "parameter-page"`)
	second.wantInstances(0)

	p.Press("#order")
	p.See("#state", "Ready")
	expect(t, second.parameters("mine"), `{"page":"one\n two","password":"BEGIN\nkey\nEND\n"}`)
}

func TestAPlanThatLacksTheChosenOptionShowsItsDefault(t *testing.T) {
	p := newFixture(t).open("catalog/queue/namespace")
	p.Type("#plan-large", " ")
	p.Choose("#parameter-zone", "east")
	p.See("#command", "zone=east")
	p.Type("#plan-small", " ")
	p.Holds("#parameter-zone", "south")
	p.Type("#bind", " ")
	p.See("footer", "needs parameters: topic")
}

func TestABindingsNameIsCheckedBeforeAnythingIsMade(t *testing.T) {
	f := newFixture(t)
	f.must(env.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace, Name: "site"}}))
	f.provision(services.Order{Name: "other", Class: "site", Bind: true, BindingName: "taken"})
	p := f.open("catalog/site/namespace")
	p.Type("#bind", " ")
	p.Press("#order")
	p.See("#binding-problem", "Secret site already exists")
	p.Until(`document.activeElement.id === "binding"`)
	p.Type("#binding", "taken")
	p.See("#binding-problem", "Binding taken already exists, to instance other")
	f.wantInstances(1)

	p.Type("#binding", "free")
	p.See("#command", "--binding-name free")
	p.Press("#order")
	p.See("#bindings", "Secret free")
}

func TestWordOfAnOutageEndsWithIt(t *testing.T) {
	f := newFixture(t)
	p := f.open("catalog/site/namespace")
	p.See("#manifest", "ServiceInstance")
	f.down.Store(true)
	p.PressCopy("manifest")
	p.See("#trouble", "The cluster does not answer")
	p.See("#toasts", "The cluster does not answer")
	f.down.Store(false)
	p.Until(`!document.body.innerText.includes("does not answer")`)
	p.See("#manifest", "ServiceInstance")
}
