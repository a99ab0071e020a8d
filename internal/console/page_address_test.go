//go:build integration

package console

import (
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/testing/browser"
)

func TestANewTabAndBackStayInTheNamespaceThatWasShown(t *testing.T) {
	first, second := newFixture(t), newFixture(t)
	first.provision(services.Order{Name: "site", Class: "site"})
	second.provision(services.Order{Name: "site", Class: "site"})
	p := first.open("instances")
	p.See("h1", first.Namespace)
	p.Choose("#namespace", second.Namespace)
	p.See("h1", second.Namespace)
	link := browser.Await[string](p, `document.querySelector("#instance-site")?.href`)

	p.Press("#instance-site")
	p.Press("#deprovision")
	p.See("#question", second.Namespace)
	p.Back()
	p.Lacks("dialog")

	p.Press("#instance-site")
	p.See("#state", "site")
	p.Choose("#namespace", first.Namespace)
	p.See("h1", first.Namespace)
	p.Back()
	p.See(".heading", "Namespace "+second.Namespace)
	p.Holds("#namespace", second.Namespace)

	tab := p.Window(link)
	tab.See(".heading", "Namespace "+second.Namespace)
	tab.Press("#deprovision")
	tab.See("#question", "Deprovision site in namespace "+second.Namespace)
	tab.Press("#confirm")
	tab.See("main", "Nothing has been ordered here yet")
	first.wantInstances(1)
	second.wantInstances(0)
}

func TestAnOrderGoesToTheNamespaceInWhichItWasPlaced(t *testing.T) {
	first, second := newFixture(t), newFixture(t)
	p := first.open("catalog/site/namespace")
	p.Until(`document.querySelector("#order") && [...document.querySelector("#namespace").options].some((option) => option.value === %q)`, second.Namespace)
	p.Until(`document.querySelector("#order").click(), [document.querySelector("#namespace")].some((list) => (list.value = %q, list.dispatchEvent(new Event("change"))))`, second.Namespace)
	p.See("#toasts", "site is ordered in namespace "+first.Namespace)
	first.wantInstances(1)
	second.wantInstances(0)
}

func TestFiltersSurviveBackAndOddAddressesLeadSomewhere(t *testing.T) {
	f := newFixture(t)
	p := f.open("catalog")
	p.Type("#search", "page")
	p.Press("#trait-web")
	p.Choose("#broker", "fake")
	p.Press(".card")
	p.See("#command", "--class site")
	p.Back()
	p.Holds("#search", "page")
	p.Holds("#broker", "fake")
	p.Until(`document.querySelector("#trait-web")?.ariaPressed === "true" && document.querySelectorAll(".card").length === 1`)

	p.Go("#/instances/")
	p.See("h1", "Instances in "+f.Namespace)
	for _, name := range []string{"100%", ".."} {
		p.Go("#/instances/" + name)
		p.See("main", "There is no instance called "+name)
	}
	expect(t, p.Text("#outage"), "")
}

func TestTheListFitsAPhoneAndALongName(t *testing.T) {
	f := newFixture(t)
	f.provision(services.Order{Name: strings.Repeat("long", 50), Class: "site", Bind: true})
	p := f.open("instances")
	p.See("td", "Ready")
	for _, width := range []int64{380, 800, 1360} {
		p.Resize(width, 800)
		p.Until(`innerWidth === %d && [document.documentElement, document.querySelector(".panel")].every((box) => box.scrollWidth <= box.clientWidth)`, width)
	}
}

func TestAUserSeesAndDoesWhatTheirRightsAllow(t *testing.T) {
	f := newFixture(t)
	env.Grant(t, f.Namespace, "editor", "edit")
	env.Grant(t, f.Namespace, "viewer", "view")

	editor := f.openAs(env.User("editor"), "catalog")
	editor.Press(`.card[href$="/site/namespace"]`)
	editor.Type("#bind", " ")
	editor.See("#manifest", "serviceClassExternalName: site")
	editor.Press("#order")
	editor.Press("#reveal-site")
	editor.See(".credentials code", "correct-horse")
	expect(t, editor.Text("#namespace"), f.Namespace)
	editor.Go("#/namespaces/default/instances")
	editor.See("#outage", "forbidden")

	viewer := f.openAs(env.User("viewer"), "instances/site")
	viewer.See(".picture", "Not readable")
	viewer.Lacks("#reveal-site")
	viewer.Press("#deprovision")
	viewer.Press("#confirm")
	viewer.See("#toasts", "forbidden")
	f.wantInstances(1)
}
