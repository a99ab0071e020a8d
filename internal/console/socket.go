package console

import (
	"context"
	"net/http"
	"strings"

	"github.com/gorilla/websocket"
)

// protocol is the WebSocket subprotocol. A page can set no header on a socket,
// so it offers the token as a second protocol, which is never the one chosen.
const (
	protocol    = "tsbup"
	tokenPrefix = "token."
)

// tokenOf returns the token that a call to the API comes with.
func tokenOf(r *http.Request) string {
	for _, offered := range websocket.Subprotocols(r) {
		if token, ok := strings.CutPrefix(offered, tokenPrefix); ok {
			return token
		}
	}
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		return token
	}
	return ""
}

// push runs produce until the client leaves, and sends it each message: on a
// WebSocket if it asks for one, as the page does, and else as a line of the response.
func push(w http.ResponseWriter, r *http.Request, produce func(ctx context.Context, send func([]byte))) {
	if !websocket.IsWebSocketUpgrade(r) {
		w.Header().Set("Content-Type", "application/x-ndjson")
		produce(r.Context(), func(message []byte) {
			_, _ = w.Write(append(message, '\n')) // A client that has left ends the request's context.
			_ = http.NewResponseController(w).Flush()
		})
		return
	}
	socket, err := (&websocket.Upgrader{Subprotocols: []string{protocol}}).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered.
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	go func() {
		defer cancel()
		_, _, _ = socket.NextReader() // The page sends nothing, so this returns when it leaves.
	}()
	produce(ctx, func(message []byte) { _ = socket.WriteMessage(websocket.TextMessage, message) })
}
