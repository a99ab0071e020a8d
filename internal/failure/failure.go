// Package failure attaches to an error what the CLI needs in order to report
// it: the user's next step, and the exit status. Both survive wrapping.
package failure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The exit statuses of every command.
const (
	StatusFailed      = 1
	StatusUsage       = 2
	StatusInterrupted = 130
)

type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// Hint adds the user's next step to err. It returns nil if err is nil.
func Hint(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return hinted{err, fmt.Sprintf(format, args...)}
}

// Hints returns the distinct hints on err and on all that it wraps or joins,
// innermost first. A full disk can strike anywhere, and has one hint in place
// of theirs, which would be about other causes.
func Hints(err error) []string {
	var hints []string
	var visit func(error)
	visit = func(err error) {
		switch e := err.(type) { //nolint:errorlint // This is the walk that errors.As would do.
		case interface{ Unwrap() error }:
			visit(e.Unwrap())
		case interface{ Unwrap() []error }:
			for _, inner := range e.Unwrap() {
				visit(inner)
			}
		}
		if h, ok := err.(hinted); ok && !slices.Contains(hints, h.hint) { //nolint:errorlint // As above.
			hints = append(hints, h.hint)
		}
	}
	visit(err)
	if err != nil && isDiskFull(err) {
		return []string{"a disk is full: free some space (docker system prune frees the engine's), and run this again"}
	}
	return hints
}

// isDiskFull goes by the text, since the error may be a node's or the engine's.
func isDiskFull(err error) bool {
	text := strings.ToLower(err.Error())
	return slices.ContainsFunc([]string{"no space left on device", "disk quota exceeded", "disc quota exceeded", "not enough space on the disk"},
		func(symptom string) bool { return strings.Contains(text, symptom) })
}

type usage struct{ error }

func (u usage) Unwrap() error { return u.error }

// Usage marks err as caused by wrong usage or input. It returns nil if err is nil.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usage{err}
}

// Usagef is [fmt.Errorf] for an error caused by wrong usage or input.
func Usagef(format string, args ...any) error {
	return usage{fmt.Errorf(format, args...)}
}

type notFound struct{ error }

func (n notFound) Unwrap() error { return n.error }

// NotFoundf is [Usagef] for a name that nothing has.
func NotFoundf(format string, args ...any) error {
	return notFound{Usagef(format, args...)}
}

// IsNotFound reports whether err comes from [NotFoundf].
func IsNotFound(err error) bool { return errors.As(err, &notFound{}) }

// IgnoreNotFound is for removing what was listed earlier, and may have gone since.
func IgnoreNotFound(err error) error {
	if IsNotFound(err) {
		return nil
	}
	return err
}

// Exit ends a command with the given status and no message: the command, or
// a child whose status it passes on, has already said what there is to say.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Status returns the exit status that err calls for.
func Status(err error) int {
	var exit Exit
	switch {
	case err == nil:
		return 0
	case errors.As(err, &exit):
		return int(exit)
	case errors.Is(err, context.Canceled):
		return StatusInterrupted
	case errors.As(err, &usage{}):
		return StatusUsage
	default:
		return StatusFailed
	}
}
