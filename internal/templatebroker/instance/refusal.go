package instance

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
)

// Cause is why a request is refused.
type Cause int

const (
	// Invalid is a request that cannot be met as it stands.
	Invalid Cause = iota
	// Denied is a request that the cluster does not allow this user.
	Denied
	// Absent is a request for an instance or a binding that does not exist.
	Absent
	// Taken is a provision with an ID that a different instance has.
	Taken
	// Busy is a request that has to wait for another operation.
	Busy
)

// Refusal is an error that is the request's or the user's, and not a fault of
// the broker or the cluster. Its message is for the user.
type Refusal struct {
	Cause   Cause
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Is reports whether err is a refusal with the given cause.
func Is(err error, cause Cause) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Cause == cause
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[*Refusal](err)
	return ok
}

func refuse(cause Cause, format string, args ...any) error {
	return &Refusal{cause, fmt.Sprintf(format, args...)}
}

// userError describes the failure of a call that was made as the user. It is a
// refusal if trying again would not help.
func userError(err error, verb string, object id) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsForbidden(err):
		return refuse(Denied, "%s %s: %v", verb, object, err)
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsNotFound(err), apierrors.IsMethodNotSupported(err),
		apierrors.IsRequestEntityTooLargeError(err), meta.IsNoMatchError(err):
		return refuse(Invalid, "%s %s: %v", verb, object, err)
	}
	return fmt.Errorf("%s %s: %w", verb, object, err)
}
