package console

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/failure"
)

// maxBody is the most bytes in a request's body.
const maxBody = 1 << 20

// request is a call to the API.
type request struct {
	*http.Request
	// client is in the namespace that the page shows. It does not wait: the page watches.
	client *services.Client
}

// endpoint returns what the page is sent, as JSON.
type endpoint func(ctx context.Context, r request) (any, error)

func (s *Server) request(r *http.Request) request {
	home := s.connection().Client
	client := home.In(cmp.Or(r.URL.Query().Get("namespace"), home.Namespace))
	client.NoWait = true
	return request{r, client}
}

func (r request) decode(body any) error {
	if err := json.NewDecoder(r.Body).Decode(body); err != nil {
		return failure.Usagef("read the request: %w", err)
	}
	return nil
}

func (s *Server) answer(handle endpoint) http.Handler {
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		result, err := handle(r.Context(), s.request(r))
		if err == nil {
			writeJSON(w, http.StatusOK, result)
			return
		}
		refusal, status := problemOf(err), http.StatusBadGateway
		if failure.Status(err) == failure.StatusUsage {
			status = http.StatusBadRequest
		}
		if fields := (&mistakes{}); fields.blame(err) {
			refusal.Mistakes = fields
		}
		writeJSON(w, status, refusal)
	}), maxBody)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails when the browser has left.
}
