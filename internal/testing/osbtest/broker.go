// Package osbtest is a service broker for tests. Left alone, it keeps
// instances and bindings as the specification says; a test can script any
// other answer, and look at the requests afterwards.
package osbtest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tsbup/tsbup/internal/osb"
)

// Call is a kind of request, as a pattern of [http.ServeMux].
type Call string

// The calls of the protocol.
const (
	Catalog       Call = "GET /v2/catalog"
	Provision     Call = "PUT /v2/service_instances/{instance}"
	Update        Call = "PATCH /v2/service_instances/{instance}"
	Deprovision   Call = "DELETE /v2/service_instances/{instance}"
	FetchInstance Call = "GET /v2/service_instances/{instance}"
	PollInstance  Call = "GET /v2/service_instances/{instance}/last_operation"
	Bind          Call = "PUT /v2/service_instances/{instance}/service_bindings/{binding}"
	FetchBinding  Call = "GET /v2/service_instances/{instance}/service_bindings/{binding}"
	Unbind        Call = "DELETE /v2/service_instances/{instance}/service_bindings/{binding}"
	PollBinding   Call = "GET /v2/service_instances/{instance}/service_bindings/{binding}/last_operation"
)

// Request is a request that the broker received.
type Request struct {
	Call                  Call
	InstanceID, BindingID string
	Header                http.Header
	Query                 url.Values
	Body                  []byte
}

// BasicAuth returns the request's username and password, if it has them.
func (r Request) BasicAuth() (username, password string, ok bool) {
	return (&http.Request{Header: r.Header}).BasicAuth()
}

// Reply is a scripted answer. The zero Reply is the broker's ordinary one.
type Reply struct {
	Status int
	// Body is sent as it is if a string, and otherwise as JSON. Nil is {}.
	Body   any
	Header http.Header
	// Hang withholds the answer until the caller gives up.
	Hang bool
	// Drop breaks the connection in place of an answer.
	Drop bool
}

// Refusal is an error with the broker's explanation.
func Refusal(status int, code, description string) Reply {
	return Reply{Status: status, Body: osb.ErrorResponse{Code: code, Description: description}}
}

// Accepted is the start of an asynchronous operation.
func Accepted(operation string) Reply {
	return Reply{Status: http.StatusAccepted, Body: osb.OperationResponse{Operation: operation}}
}

// Progress is an answer to a poll.
func Progress(state osb.State, description string) Reply {
	return Reply{Status: http.StatusOK, Body: osb.LastOperation{State: state, Description: description}}
}

// Broker is a broker on a loopback port. Its methods are safe for concurrent use.
type Broker struct {
	// URL is where the broker listens.
	URL string

	mu       sync.Mutex
	state    state
	next     map[Call][]Reply
	handlers map[Call]func(Request) Reply
	requests []Request
}

// New starts a broker that offers services until the test ends.
func New(t testing.TB, services ...osb.Service) *Broker {
	b := &Broker{state: newState(services), next: map[Call][]Reply{}, handlers: map[Call]func(Request) Reply{}}
	server := httptest.NewServer(b.Handler())
	t.Cleanup(func() {
		server.Config.Close() // Ends the requests that hang.
		server.Close()
	})
	b.URL = server.URL
	return b
}

// Handler serves the same broker, for a test that brings its own server.
func (b *Broker) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, call := range []Call{Catalog, Provision, Update, Deprovision, FetchInstance, PollInstance, Bind, FetchBinding, Unbind, PollBinding} {
		mux.HandleFunc(string(call), func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			b.answer(Request{call, r.PathValue("instance"), r.PathValue("binding"), r.Header, r.URL.Query(), body}).write(w, r)
		})
	}
	return mux
}

// Next gives the coming calls of a kind these replies, one each.
func (b *Broker) Next(call Call, replies ...Reply) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.next[call] = append(b.next[call], replies...)
}

// Always gives this reply to every call of a kind that [Broker.Next] does not cover.
func (b *Broker) Always(call Call, reply Reply) {
	b.Handle(call, func(Request) Reply { return reply })
}

// Handle is [Broker.Always] with a reply that depends on the request. The handler may block.
func (b *Broker) Handle(call Call, handler func(Request) Reply) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.handlers[call] = handler
}

// Requests returns, in order, the requests so far that are of the given kinds.
func (b *Broker) Requests(calls ...Call) []Request {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.requests), func(r Request) bool { return !slices.Contains(calls, r.Call) })
}

func (b *Broker) answer(r Request) Reply {
	reply := b.receive(r)(r)
	b.mu.Lock()
	defer b.mu.Unlock()
	if reply.Status == 0 && !reply.Hang && !reply.Drop {
		reply = b.state.answer(r)
	}
	b.state.apply(r, reply)
	return reply
}

// receive records a request and returns its script.
func (b *Broker) receive(r Request) func(Request) Reply {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.requests = append(b.requests, r)
	var reply Reply
	if next := b.next[r.Call]; len(next) > 0 {
		reply, b.next[r.Call] = next[0], next[1:]
	} else if handler := b.handlers[r.Call]; handler != nil {
		return handler
	}
	return func(Request) Reply { return reply }
}

func (reply Reply) write(w http.ResponseWriter, r *http.Request) {
	if reply.Hang {
		<-r.Context().Done()
		return
	}
	if reply.Drop {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	for key, values := range reply.Header {
		w.Header().Set(key, strings.Join(values, ", "))
	}
	w.WriteHeader(reply.Status)
	switch body := reply.Body.(type) {
	case nil:
		_, _ = io.WriteString(w, "{}")
	case string:
		_, _ = io.WriteString(w, body)
	default:
		_ = json.NewEncoder(w).Encode(body)
	}
}
