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

// problem is an error, for the page.
type problem struct {
	Message string   `json:"message"`
	Hints   []string `json:"hints,omitempty"`
}

func problemOf(err error) *problem {
	err = services.Explain(err)
	return &problem{err.Error(), failure.Hints(err)}
}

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
		switch result, err := handle(r.Context(), s.request(r)); {
		case err == nil:
			writeJSON(w, http.StatusOK, result)
		case failure.Status(err) == failure.StatusUsage:
			writeJSON(w, http.StatusBadRequest, problemOf(err))
		default:
			writeJSON(w, http.StatusBadGateway, problemOf(err))
		}
	}), maxBody)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails when the browser has left.
}
