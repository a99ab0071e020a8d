//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tsbup/tsbup/e2e/harness"
)

// page is a console, open in headless Chromium. An error in the browser's log fails the test.
type page struct {
	t   *testing.T
	ctx context.Context
}

func openConsole(t *testing.T, c harness.Cluster) page {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium does not start as root otherwise.
	}
	address := serveConsole(t, c)
	browser, quit := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(quit)
	ctx, closeTab := chromedp.NewContext(browser)
	p := page{t, ctx}
	p.do(chromedp.EmulateViewport(1360, 860))

	var logging sync.WaitGroup
	log := chromedp.Console(ctx)
	logging.Go(func() {
		for message, err := range log {
			if err == nil && (message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException) {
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

// serveConsole runs tsbup console until the test ends, and returns its address.
func serveConsole(t *testing.T, c harness.Cluster) string {
	t.Helper()
	cmd := c.Command("tsbup", "console", "--no-browser")
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if err := cmd.Wait(); err != nil {
			t.Errorf("tsbup console: %v", err)
		}
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("read the console's address: %v", err)
	}
	return strings.TrimSpace(address)
}

func (p page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

// await evaluates a JavaScript expression until it is neither null nor undefined.
func await[T any](p page, format string, args ...any) T {
	p.t.Helper()
	var result T
	expression := fmt.Sprintf(format, args...)
	harness.Eventually(p.t, func() error {
		values, err := chromedp.Run(p.ctx, chromedp.Evaluate[[]T]("["+expression+"].filter((value) => value != null)"))
		if len(values) > 0 {
			result = values[0]
			return nil
		}
		text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		return fmt.Errorf("%s gives nothing (error: %w) on this page:\n%s", expression, err, text)
	})
	return result
}

// text returns what the first element that selector finds says, once there is one.
func (p page) text(selector string) string {
	p.t.Helper()
	return await[string](p, "document.querySelector(%q)?.innerText", selector)
}

// see waits until an element that selector finds has text in it.
func (p page) see(selector, text string) {
	p.t.Helper()
	await[bool](p, "[...document.querySelectorAll(%q)].some((element) => element.innerText.includes(%q)) || null", selector, text)
}

// press works a link or a button from the keyboard, which unlike a click cannot miss while the page changes.
func (p page) press(selector string) {
	p.t.Helper()
	p.typeInto(selector, "\r")
}

// typeInto replaces what a field holds.
func (p page) typeInto(selector, keys string) {
	p.t.Helper()
	await[bool](p, "[document.querySelector(%q)].map((element) => (element?.focus(), element?.select?.(), element === document.activeElement))[0] || null", selector)
	p.do(chromedp.KeyEvent(keys))
}

// choose picks an option of a list, once it has that one.
func (p page) choose(selector, option string) {
	p.t.Helper()
	await[bool](p, `[document.querySelector(%q)].map((list) => list && (list.value = %[2]q, list.value === %[2]q) && list.dispatchEvent(new Event("change")))[0] || null`, selector, option)
}

// copy presses the button that copies what, and returns the text that it gives the clipboard.
// The clipboard is a stand-in, since the real one depends on which window has the focus.
func (p page) copy(what string) string {
	p.t.Helper()
	await[bool](p, "(window.copied = null, navigator.clipboard.writeText = async (text) => { window.copied = text; }, true)")
	p.press(fmt.Sprintf(`[aria-label="Copy %s"]`, what))
	return await[string](p, "window.copied")
}
