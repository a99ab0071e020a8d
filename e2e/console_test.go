//go:build e2e

package e2e

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/tsbup/tsbup/e2e/harness"
)

func TestConsoleOrdersBindsAndDeprovisionsPostgreSQL(t *testing.T) {
	c := harness.Shared(t)
	p := openConsole(t, c)

	p.press("#trait-cache")
	await[bool](p, `document.querySelector('.card[href$="/redis"]') && !document.querySelector('.card[href$="/postgresql"]') || null`)
	p.press("#trait-cache")
	p.choose("#broker", "template-service-broker")
	p.see(".card", "PostgreSQL")
	p.typeInto("#search", "PostgreSQL")
	await[bool](p, `!document.querySelector('.card[href$="/redis"]') || null`)
	p.press(`.card[href$="/postgresql"]`)
	p.typeInto("#name", "Not a name")
	p.see("#name-problem", "lower-case")
	p.typeInto("#name", "db")
	p.typeInto("#parameter-DATABASE", "shop")
	p.see("#command", "-p DATABASE=shop")
	p.see("#manifest", "DATABASE: shop")
	if command := p.copy("command"); !strings.HasPrefix(command, "tsbup provision db ") || !strings.Contains(command, "-p DATABASE=shop") {
		t.Errorf("the copied command is %q", command)
	}
	expect(t, strings.TrimSpace(p.copy("manifest")), strings.TrimSpace(p.text("#manifest")))
	p.press("#order")

	p.see("#state", "Ready")
	p.see(`.node[data-state="Ready"]`, "StatefulSet")
	p.press("#bind")
	p.see(".credentials", "password")
	password := c.Kubectl(t, "get", "secret", "db", "-o", "go-template={{.data.password | base64decode}}")
	expect(t, p.copy("password of db"), password)
	if strings.Contains(await[string](p, "document.documentElement.outerHTML"), password) {
		t.Error("the password is in the page before it is asked for")
	}
	p.press("#reveal-db")
	expect(t, p.text(`[data-key="password"] code`), password)
	expect(t, p.text(`[data-key="database"] code`), "shop")

	// The token has left the address bar, and the page still works without it.
	expect(t, await[string](p, "location.search"), "")
	p.do(chromedp.Reload())
	p.press("#unbind-db")
	p.press("#confirm")
	p.see("main", "Bind the instance")
	harness.Eventually(t, func() error {
		if left := c.Kubectl(t, "get", "servicebinding/db", "secret/db", "--ignore-not-found", "-o", "name"); left != "" {
			return errors.New("unbinding left " + left)
		}
		return nil
	})

	// The picker gives way to the list, since another namespace has other instances.
	p.choose("#namespace", "kube-public")
	p.see("main", "Nothing has been ordered here yet")
	p.choose("#namespace", c.Namespace)
	p.press("#instance-db")
	p.press("#bind")
	p.see(".credentials", "password")
	p.press("#deprovision")
	p.press("#confirm")
	p.see("main", "Nothing has been ordered here yet")
	expect(t, c.Kubectl(t, "get", "serviceinstances,servicebindings", "-o", "name"), "")

	p.press(`nav [href="#/cluster"]`)
	p.see("main tr", "service-catalog\tReady")
}

func TestConsoleShowsMarkupAsText(t *testing.T) {
	c := harness.Shared(t)
	c.Kubectl(t, "apply", "-n", "templates", "-f", harness.Path("e2e", "testdata", "markup.yaml"))
	t.Cleanup(func() { c.Kubectl(t, "delete", "-n", "templates", "template", "markup") })
	p := openConsole(t, c)
	seeOnlyText := func(texts ...string) {
		t.Helper()
		for _, text := range texts {
			p.see("main", text)
		}
		expect(t, await[string](p, `document.querySelector('.injected, [href^="javascript"]')?.outerHTML ?? ""`), "")
	}
	const value = `"><b class="injected">value</b>`

	seeOnlyText(">title</b>", `')">description`, ">tag</u>")
	p.press(`.card[href$="/markup"]`)
	seeOnlyText("</script>long", "javascript:console", ">label</b>", ">help</a>")
	expect(t, await[string](p, `document.querySelector("#parameter-GREETING")?.value`), value)
	p.typeInto("#bind", " ")
	p.press("#order")
	p.press("#reveal-markup")
	seeOnlyText(">title</b>", value)
}

func TestConsoleOpensAWebService(t *testing.T) {
	c := harness.Shared(t)
	c.Tsbup(t, "provision", "site", "--class", "static-site")
	p := openConsole(t, c)

	p.press(`nav [href="#/instances"]`)
	p.press("#instance-site")
	opened := chromedp.WaitNewTarget(p.ctx, func(tab *target.Info) bool { return strings.HasPrefix(tab.URL, "http://localhost:") })
	p.press(`[id^="open-"]`)
	var tab target.ID
	harness.Eventually(t, func() error {
		select {
		case tab = <-opened:
			return nil
		default:
			return errors.New("no tab has opened")
		}
	})
	ctx, closeTab := chromedp.NewContext(p.ctx, chromedp.WithTargetID(tab))
	defer closeTab()
	await[bool](page{t, ctx}, `performance.getEntriesByType("navigation")[0]?.responseStatus === 200 || null`)
}

// "make screenshot" takes the picture in the README with this.
func TestScreenshot(t *testing.T) {
	path := cmp.Or(os.Getenv("TSBUP_SCREENSHOT"), filepath.Join(t.TempDir(), "console.png"))
	c := harness.SharedAlone(t)
	c.Namespace = "shop"
	c.Kubectl(t, "create", "namespace", c.Namespace)
	c.Tsbup(t, "provision", "db", "--class", "postgresql", "--bind")
	p := openConsole(t, c)
	p.press(`nav [href="#/instances"]`)
	p.press("#instance-db")
	p.see(".credentials", "password")

	picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(path, picture, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}
