package console

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/services"
)

const (
	// settle gathers a burst of changes into one message.
	settle = 100 * time.Millisecond
	// retry is the pause after a failure.
	retry = time.Second
	// refresh catches up with whatever no watch covers, or the user may not watch.
	refresh = 30 * time.Second
	// readTimeout turns a cluster that has frozen into an outage.
	readTimeout = 15 * time.Second
)

// message is one line of a stream.
type message struct {
	Data    any      `json:"data"`
	Problem *problem `json:"problem,omitempty"`
}

// stream sends what read returns, as a line of JSON, and again whenever a change
// to an object of one of the kinds makes it differ. It outlasts an outage.
func (s *Server) stream(read endpoint, kinds func() []schema.GroupVersionKind) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/x-ndjson")
		var sent []byte
		send := func(m message) {
			if line, _ := json.Marshal(m); !bytes.Equal(line, sent) {
				sent = line
				_, _ = w.Write(append(line, '\n')) // A browser that has left ends the request's context.
				_ = http.NewResponseController(w).Flush()
			}
		}
		wait.UntilWithContext(r.Context(), func(ctx context.Context) {
			err := follow(ctx, s.request(r), read, kinds(), send)
			if ctx.Err() == nil {
				send(message{Problem: problemOf(err)})
				s.reconnect()
			}
		}, retry)
	})
}

// follow reads and sends until a read fails.
func follow(ctx context.Context, r request, read endpoint, kinds []schema.GroupVersionKind, send func(message)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := make(chan struct{}, 1)
	for _, kind := range kinds {
		go wait.UntilWithContext(ctx, func(ctx context.Context) { signalChanges(ctx, r.client, kind, changed) }, retry)
	}
	for {
		readCtx, cancel := context.WithTimeout(ctx, readTimeout)
		data, err := read(readCtx, r)
		cancel()
		if err != nil {
			return err
		}
		send(message{Data: data})

		select {
		case <-time.After(settle):
		case <-ctx.Done():
		}
		select {
		case <-changed:
		case <-time.After(refresh):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// signalChanges watches a kind until the watch breaks, which may be the start of an outage and so is news too.
func signalChanges(ctx context.Context, c *services.Client, kind schema.GroupVersionKind, changed chan<- struct{}) {
	signal := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	watcher, err := c.Kube.Watch(ctx, list, client.InNamespace(c.Namespace))
	if err != nil {
		// The kind is not installed, or not this user's to see. It is rarely worth asking again soon.
		select {
		case <-time.After(refresh):
		case <-ctx.Done():
		}
		return
	}
	defer signal()
	defer context.AfterFunc(ctx, watcher.Stop)()
	for range watcher.ResultChan() {
		signal()
	}
}
