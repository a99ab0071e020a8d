package console

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube"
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

// message is one state of a topic, or why there is none.
type message struct {
	Data    any      `json:"data"`
	Problem *problem `json:"problem,omitempty"`
}

// stream sends what read returns, as JSON, and again whenever a change
// to an object of one of the kinds makes it differ. It outlasts an outage.
func (s *Server) stream(read endpoint, kinds []client.ObjectList) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		push(w, r, func(ctx context.Context, write func([]byte)) {
			var sent []byte
			send := func(m message) {
				if encoded, _ := json.Marshal(m); !bytes.Equal(encoded, sent) {
					sent = encoded
					write(encoded)
				}
			}
			wait.UntilWithContext(ctx, func(ctx context.Context) {
				err := follow(ctx, s.request(r), read, kinds, send)
				if ctx.Err() == nil {
					send(message{Problem: problemOf(err)})
					s.reconnect()
				}
			}, retry)
		})
	})
}

// follow reads and sends until a read fails.
func follow(ctx context.Context, r request, read endpoint, kinds []client.ObjectList, send func(message)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// A kind that is not installed, or not this user's to see, is rarely worth asking for again soon.
	changed := kube.Changes(ctx, r.client.Kube, r.client.Namespace, refresh, kinds...)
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
