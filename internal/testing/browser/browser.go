// Package browser drives a page in headless Chrome or Chromium, for tests.
package browser

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// refusal is how the browser logs a request that the console has turned down, which the page then shows.
var refusal = regexp.MustCompile(`^Failed to load resource: the server responded with a status of (400|502) `)

// Open starts a browser on address until the test ends. An error in its log fails the test.
func Open(t *testing.T, address string) Page {
	t.Helper()
	return open(launch(t), t, address)
}

// Visit is [Open] for someone else's page, whose log is no concern of the test.
func Visit(t *testing.T, address string) Page {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(launch(t))
	t.Cleanup(closeTab)
	p := Page{t, ctx}
	p.do(chromedp.Navigate(address))
	return p
}

func launch(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	// chromedp would take Chromium first, whose sandbox Ubuntu's AppArmor blocks.
	for _, name := range []string{"google-chrome", "google-chrome-stable"} {
		if path, err := exec.LookPath(name); err == nil {
			options = append(options, chromedp.ExecPath(path))
			break
		}
	}
	// The sandbox does not start as root, nor on a runner that has only Chromium.
	if os.Geteuid() == 0 || os.Getenv("CI") != "" {
		options = append(options, chromedp.NoSandbox)
	}
	browser, quit := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(quit)
	return browser
}

// Window opens address in another window of the same browser.
func (p Page) Window(address string) Page {
	p.t.Helper()
	return open(p.ctx, p.t, address, chromedp.WithNewWindow(true))
}

// Opens runs act, and returns the tab that it opens on an address that matches.
func (p Page) Opens(act func(), matches func(address string) bool) Page {
	p.t.Helper()
	opened := chromedp.WaitNewTarget(p.ctx, func(tab *target.Info) bool { return matches(tab.URL) })
	act()
	bounded, cancel := context.WithTimeout(p.ctx, waitTimeout)
	defer cancel()
	var tab target.ID
	select {
	case tab = <-opened:
	case <-bounded.Done():
		p.t.Fatalf("no tab has opened from this page:\n%s", p.Text("body"))
	}
	ctx, closeTab := chromedp.NewContext(p.ctx, chromedp.WithTargetID(tab))
	p.t.Cleanup(closeTab)
	return Page{p.t, ctx}
}

func open(parent context.Context, t *testing.T, address string, options ...chromedp.ContextOption) Page {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(parent, options...)
	p := Page{t, ctx}
	p.Resize(1360, 860)

	var logging sync.WaitGroup
	log := chromedp.Console(ctx)
	logging.Go(func() {
		for message, err := range log {
			if err == nil && (message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException) && !refusal.MatchString(message.Text) {
				t.Errorf("in the browser's log: %s", message.Text)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		logging.Wait()
	})
	p.do(chromedp.Navigate(address))
	return p
}
