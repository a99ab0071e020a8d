package osb

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Fault is the way in which a call failed.
type Fault int

const (
	// Answered means that the status is not one of the call's successes.
	Answered Fault = iota
	// Malformed means that the status is a success, but the body is unusable.
	Malformed
	// Unreachable means that the request never left.
	Unreachable
	// TimedOut means that the request may have arrived, and no answer came in time.
	TimedOut
	// Interrupted means that the request may have arrived, and the connection broke.
	Interrupted
)

// Error is a failed call to a broker.
type Error struct {
	Fault Fault
	// Status is the HTTP status, or 0 if there was no answer.
	Status int
	ErrorResponse
	// RetryAfter is how long the broker asked to be left alone, if it did.
	RetryAfter time.Duration

	cause error
}

func (e *Error) Unwrap() error { return e.cause }

func (e *Error) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("%d %s", e.Status, http.StatusText(e.Status)))
	switch e.Fault {
	case Unreachable:
		return fmt.Sprintf("the broker cannot be reached: %v", e.cause)
	case TimedOut:
		return fmt.Sprintf("the call to the broker timed out: %v", e.cause)
	case Interrupted:
		return fmt.Sprintf("the connection to the broker broke: %v", e.cause)
	case Malformed:
		return fmt.Sprintf("the broker answered %s with an unusable body: %v", status, e.cause)
	}
	text := "the broker answered " + status
	if e.Status/100 == 3 {
		text += ", and redirects are not followed"
	}
	if e.Code != "" {
		text += " (" + e.Code + ")"
	}
	if e.Description != "" {
		text += ": " + e.Description
	}
	return text
}

// Harmless reports whether the call is known to have left the broker unchanged.
func (e *Error) Harmless() bool {
	return e.Fault == Unreachable || e.Fault == Answered && e.Status >= 300 && e.Status < 500
}

// LeavesOrphan reports whether a provision or bind that failed in this way
// calls for orphan mitigation, by the specification's table.
func (e *Error) LeavesOrphan() bool {
	switch e.Fault {
	case TimedOut:
		return true
	case Malformed:
		return e.Status != http.StatusOK
	case Answered:
		return e.Status < 300 || e.Status >= 500
	}
	return false
}

// Final reports whether the broker turned down the request itself, so that
// there is no point in sending it again. A refusal of the platform's
// credentials or timing is not final.
func (e *Error) Final() bool {
	if e.UpdateRepeatable != nil && !*e.UpdateRepeatable {
		return true
	}
	if e.Fault == Malformed {
		return e.Status == http.StatusOK
	}
	switch e.Status {
	case http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusPreconditionFailed, http.StatusTooManyRequests:
		return false
	case http.StatusUnprocessableEntity:
		return e.Code != CodeConcurrencyError && e.Code != CodeMaintenanceInfoConflict
	}
	return e.Status/100 == 4
}
