// Package interrupt ends the wait for a call that takes no context, or ignores its own.
package interrupt

import "context"

// Call returns what call does, or ctx's error if that ends first. The call then goes
// on, and if it succeeds its value goes to discard, which may be nil.
func Call[T any](ctx context.Context, call func() (T, error), discard func(T)) (none T, _ error) {
	type result struct {
		value T
		err   error
	}
	ended := make(chan result)
	go func() {
		value, err := call()
		select {
		case ended <- result{value, err}:
		case <-ctx.Done():
			if err == nil && discard != nil {
				discard(value)
			}
		}
	}()
	select {
	case r := <-ended:
		return r.value, r.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
