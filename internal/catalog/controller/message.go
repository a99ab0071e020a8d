package controller

import (
	"fmt"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/controller/operation"
)

// recordEvent records an event, once for each reason however often a request is retried.
func (c *catalog) recordEvent(obj client.Object, state *retryState, event operation.Event) {
	const maxNote = 1024 // The API's limit.
	if event.Reason == "" || state.recorded.Has(event.Reason) {
		return
	}
	state.recorded.Insert(event.Reason)
	kind := corev1.EventTypeNormal
	if event.Warning {
		kind = corev1.EventTypeWarning
	}
	c.events.Eventf(obj, nil, kind, event.Reason, "Reconcile", "%s", printable(event.Message, maxNote))
}

// maxMessage limits the bytes of a condition's message.
const maxMessage = 4096

// printable makes a broker's text fit for kubectl, which prints it as it is.
func printable(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("...")], "") + "..."
}

// firstFew lists the first few of names.
func firstFew(names []string, separator string) string {
	const most = 10
	if len(names) <= most {
		return strings.Join(names, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(names[:most], separator), separator, len(names)-most)
}
