package osb

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// MaxRetryAfter caps the wait that a broker can ask for.
const MaxRetryAfter = time.Hour

type response struct {
	status     int
	body       []byte
	limit      int
	retryAfter time.Duration
}

// decode reads the body into v. Its errors never quote the body: it may hold
// credentials, or come from a server that is no broker at all.
func (r *response) decode(v any) error {
	body := bytes.TrimSpace(bytes.TrimPrefix(r.body, []byte("\ufeff")))
	switch {
	case len(r.body) > r.limit:
		return r.malformed(fmt.Errorf("it is larger than the limit of %d MiB", r.limit>>20))
	case bytes.HasPrefix(body, []byte("<")):
		return r.malformed(errors.New("it is HTML, not JSON"))
	case !json.Valid(body):
		return r.malformed(errors.New("it is not valid JSON"))
	case body[0] != '{':
		return r.malformed(errors.New("it is not a JSON object"))
	}
	if err := unmarshal(body, v); err != nil {
		return r.malformed(err)
	}
	return nil
}

// unmarshal keeps numbers as they were written.
func unmarshal(data []byte, v any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(v)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("field %q has the wrong type", mistyped.Field)
	}
	return err
}

func (r *response) malformed(why error) *Error {
	return &Error{Fault: Malformed, Status: r.status, RetryAfter: r.retryAfter, cause: why}
}

// refusal is the error for a status that means no success.
func (r *response) refusal() *Error {
	refusal := &Error{Fault: Answered, Status: r.status, RetryAfter: r.retryAfter}
	// The status decides; a body that cannot be read only costs the explanation.
	_ = r.decode(&refusal.ErrorResponse)
	return refusal
}

// parseRetryAfter reads a number of seconds or a date. It returns 0 for anything
// else, so "at once" is the shortest wait that is not 0.
func parseRetryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(max(time.Duration(seconds)*time.Second, time.Nanosecond), MaxRetryAfter)
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(max(date.Sub(now), time.Nanosecond), MaxRetryAfter)
	}
	return 0
}
