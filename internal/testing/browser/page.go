package browser

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"k8s.io/apimachinery/pkg/util/wait"
)

// waitTimeout is long enough for a pod to start on a busy machine.
const waitTimeout = 2 * time.Minute

// Page is a tab. Each of its methods waits for what it needs, and else fails the test.
type Page struct {
	t   *testing.T
	ctx context.Context
}

func (p Page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

// Await evaluates a JavaScript expression until it is neither null nor undefined.
func Await[T any](p Page, format string, args ...any) T {
	p.t.Helper()
	expression := fmt.Sprintf(format, args...)
	var (
		values []T
		last   error
	)
	err := wait.PollUntilContextTimeout(p.ctx, 50*time.Millisecond, waitTimeout, true, func(context.Context) (bool, error) {
		values, last = chromedp.Run(p.ctx, chromedp.Evaluate[[]T]("["+expression+"].filter((value) => value != null)"))
		return len(values) > 0, nil
	})
	if err != nil {
		text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		p.t.Fatalf("%s gives nothing (error: %v) on this page:\n%s", expression, last, text)
	}
	return values[0]
}

// Until evaluates a JavaScript expression until it is truthy.
func (p Page) Until(format string, args ...any) {
	p.t.Helper()
	Await[bool](p, "Boolean((%s)) || null", fmt.Sprintf(format, args...))
}

// Text returns what the first element that selector finds says.
func (p Page) Text(selector string) string {
	p.t.Helper()
	return Await[string](p, "document.querySelector(%q)?.innerText", selector)
}

// See waits until an element that selector finds has text in it.
func (p Page) See(selector, text string) {
	p.t.Helper()
	p.Until("[...document.querySelectorAll(%q)].some((element) => element.innerText.includes(%q))", selector, text)
}

// Holds waits until a field has value.
func (p Page) Holds(selector, value string) {
	p.t.Helper()
	p.Until("document.querySelector(%q)?.value === %q", selector, value)
}

// Lacks waits until selector finds nothing.
func (p Page) Lacks(selector string) {
	p.t.Helper()
	p.Until("!document.querySelector(%q)", selector)
}

// Press works a link or a button from the keyboard, which unlike a click cannot miss while the page changes.
func (p Page) Press(selector string) {
	p.t.Helper()
	p.Type(selector, "\r")
}

// Type replaces what a field holds, key by key.
func (p Page) Type(selector, keys string) {
	p.t.Helper()
	p.focus(selector)
	p.do(chromedp.KeyEvent(keys))
}

// Paste replaces what a field holds all at once, unless the page handles the paste itself.
func (p Page) Paste(selector, text string) {
	p.t.Helper()
	p.focus(selector)
	const paste = `((data) => (data.setData("text/plain", %q), document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData: data, bubbles: true, cancelable: true}))))(new DataTransfer())`
	if !Await[bool](p, paste, text) {
		return
	}
	if _, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		p.t.Fatal(err)
	}
}

func (p Page) focus(selector string) {
	p.t.Helper()
	p.Until("[document.querySelector(%q)].some((element) => (element?.focus(), element?.select?.(), element === document.activeElement))", selector)
}

// Choose picks an option of a list.
func (p Page) Choose(selector, option string) {
	p.t.Helper()
	p.Until(`[document.querySelector(%q)].some((list) => list && (list.value = %[2]q, list.value === %[2]q) &&
		["input", "change"].every((type) => list.dispatchEvent(new Event(type, {bubbles: true}))))`, selector, option)
}

// PressCopy presses the button that copies what. The clipboard is a stand-in,
// window.copied, since the real one depends on which window has the focus.
func (p Page) PressCopy(what string) {
	p.t.Helper()
	p.Until("window.copied = null, navigator.clipboard.writeText = async (text) => { window.copied = text; }")
	p.Press(fmt.Sprintf(`[aria-label="Copy %s"]`, what))
}

// Copy is [Page.PressCopy], and returns what the clipboard is given.
func (p Page) Copy(what string) string {
	p.t.Helper()
	p.PressCopy(what)
	return Await[string](p, "window.copied")
}

// Go changes the address's fragment.
func (p Page) Go(fragment string) {
	p.t.Helper()
	p.Until("location.hash = %q", fragment)
}

// Back presses the browser's Back button.
func (p Page) Back() {
	p.t.Helper()
	p.Until("history.back(), true")
}

// Reload loads the page again.
func (p Page) Reload() {
	p.t.Helper()
	p.do(chromedp.Reload())
}

// Resize sets the size of the window.
func (p Page) Resize(width, height int64) {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(width, height))
}

// Screenshot writes the whole page to a PNG file.
func (p Page) Screenshot(path string) {
	p.t.Helper()
	picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(path, picture, 0o644)
	}
	if err != nil {
		p.t.Fatal(err)
	}
}
