package session

import (
	"context"
	"net/http"
)

// interruptibleDiscovery ends with the command a discovery that is under way, since client-go gives
// those requests no context. One that begins after the interruption is for cleaning up, and is left alone.
type interruptibleDiscovery struct {
	next    http.RoundTripper
	command context.Context
}

// WrappedRoundTripper lets client-go find the TLS configuration and idle connections below.
func (t interruptibleDiscovery) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t interruptibleDiscovery) RoundTrip(request *http.Request) (*http.Response, error) {
	if path := request.URL.Path; (path == "/api" || path == "/apis") && request.Context().Done() == nil && t.command.Err() == nil {
		request = request.WithContext(t.command)
	}
	return t.next.RoundTrip(request)
}
