//go:build e2e

package e2e

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
	"github.com/tsbup/tsbup/internal/testing/browser"
)

func TestConsoleOrdersBindsAndDeprovisionsPostgreSQL(t *testing.T) {
	c := harness.Shared(t)
	p := openConsole(t, c)

	p.Press("#trait-cache")
	p.Until(`document.querySelector('.card[href$="/redis"]') && !document.querySelector('.card[href$="/postgresql"]')`)
	p.Press("#trait-cache")
	p.Choose("#broker", "template-service-broker")
	p.See(".card", "PostgreSQL")
	p.Type("#search", "PostgreSQL")
	p.Until(`!document.querySelector('.card[href$="/redis"]')`)
	p.Press(`.card[href$="/postgresql"]`)
	p.Type("#name", "Not a name")
	p.See("#name-problem", "lower-case")
	p.Type("#name", "db")
	p.Type("#parameter-DATABASE", "shop")
	p.Type("#parameter-VOLUME_CAPACITY", "5GB")
	p.Type("#parameter-MEMORY_LIMIT", "512")
	p.See("#parameter-VOLUME_CAPACITY-problem", "must be a quantity")
	p.See("#parameter-MEMORY_LIMIT-problem", "must be at least")
	p.Type("#parameter-VOLUME_CAPACITY", "\b")
	p.Type("#parameter-MEMORY_LIMIT", "\b")
	p.See("#command", "-p DATABASE=shop")
	p.See("#manifest", "DATABASE: shop")
	if command := p.Copy("command"); !strings.HasPrefix(command, "tsbup provision db ") || !strings.Contains(command, "-p DATABASE=shop") {
		t.Errorf("the copied command is %q", command)
	}
	expect(t, strings.TrimSpace(p.Copy("manifest")), strings.TrimSpace(p.Text("#manifest")))
	p.Press("#order")

	p.See("#state", "Ready")
	p.See(`.node[data-state="Ready"]`, "StatefulSet")
	p.Press("#bind")
	p.See(".credentials", "password")
	password := c.Kubectl(t, "get", "secret", "db", "-o", "go-template={{.data.password | base64decode}}")
	expect(t, p.Copy("password of db"), password)
	if strings.Contains(browser.Await[string](p, "document.documentElement.outerHTML"), password) {
		t.Error("the password is in the page before it is asked for")
	}
	p.Press("#reveal-db")
	expect(t, p.Text(`[data-key="password"] code`), password)
	expect(t, p.Text(`[data-key="database"] code`), "shop")

	// The token has left the address bar, and the page still works without it.
	expect(t, browser.Await[string](p, "location.search"), "")
	p.Reload()
	p.Press("#unbind-db")
	p.Press("#confirm")
	p.See("main", "Bind the instance")
	harness.Eventually(t, func() error {
		if left := c.Kubectl(t, "get", "servicebinding/db", "secret/db", "--ignore-not-found", "-o", "name"); left != "" {
			return errors.New("unbinding left " + left)
		}
		return nil
	})

	// The picker gives way to the list, since another namespace has other instances.
	p.Choose("#namespace", "kube-public")
	p.See("main", "Nothing has been ordered here yet")
	p.Choose("#namespace", c.Namespace)
	p.Press("#instance-db")
	p.Press("#bind")
	p.See(".credentials", "password")
	p.Press("#deprovision")
	p.Press("#confirm")
	p.See("main", "Nothing has been ordered here yet")
	expect(t, c.Kubectl(t, "get", "serviceinstances,servicebindings", "-o", "name"), "")

	p.Press(`nav [href$="/cluster"]`)
	p.See("main tr", "service-catalog\tReady")
}

func TestConsoleShowsMarkupAsText(t *testing.T) {
	c := harness.Shared(t)
	c.Kubectl(t, "apply", "-n", "templates", "-f", harness.Path("e2e", "testdata", "markup.yaml"))
	t.Cleanup(func() { c.Kubectl(t, "delete", "-n", "templates", "template", "markup") })
	p := openConsole(t, c)
	seeOnlyText := func(texts ...string) {
		t.Helper()
		for _, text := range texts {
			p.See("main", text)
		}
		expect(t, browser.Await[string](p, `document.querySelector('.injected, [href^="javascript"]')?.outerHTML ?? ""`), "")
	}
	const value = `"><b class="injected">value</b>`

	seeOnlyText(">title</b>", `')">description`, ">tag</u>")
	p.Press(`.card[href$="/markup"]`)
	seeOnlyText("</script>long", "javascript:console", ">label</b>", ">help</a>")
	expect(t, browser.Await[string](p, `document.querySelector("#parameter-GREETING")?.value`), value)
	p.Type("#bind", " ")
	p.Press("#order")
	p.Press("#reveal-markup")
	seeOnlyText(">title</b>", value)
}

func TestConsoleOpensAWebServiceUnlessItIsDown(t *testing.T) {
	c := harness.Shared(t)
	c.Tsbup(t, "provision", "site", "--class", "static-site")
	p := openConsole(t, c)

	p.Press(`nav [href$="/instances"]`)
	p.Press("#instance-site")
	tab := p.Opens(func() { p.Press(`[id^="open-"]`) }, func(address string) bool { return strings.HasPrefix(address, "http://localhost:") })
	tab.Until(`performance.getEntriesByType("navigation")[0]?.responseStatus === 200`)

	p = p.Window(browser.Await[string](p, "location.href"))
	p.See("#state", "Ready")
	c.Kubectl(t, "scale", "deployment/site", "--replicas=0")
	p.See("#state", "Down")
	p.See(".notice", "scaled to 0")
	p.Lacks(`[id^="open-"]`)
	p.Press(".back")
	p.See("td", "scaled to 0")
	c.Kubectl(t, "scale", "deployment/site", "--replicas=1")
	p.See("td", "Ready")
}

// "make screenshot" takes the picture in the README with this.
func TestScreenshot(t *testing.T) {
	path := cmp.Or(os.Getenv("TSBUP_SCREENSHOT"), filepath.Join(t.TempDir(), "console.png"))
	c := harness.SharedAlone(t)
	c.Namespace = "shop"
	c.Kubectl(t, "create", "namespace", c.Namespace)
	c.Tsbup(t, "provision", "db", "--class", "postgresql", "--bind")
	p := openConsole(t, c)
	p.Press(`nav [href$="/instances"]`)
	p.Press("#instance-db")
	p.See(".credentials", "password")
	p.Screenshot(path)
}
