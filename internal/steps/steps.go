// Package steps runs a graph of named steps side by side, and reports their progress as events.
package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tsbup/tsbup/internal/failure"
)

// Step is a piece of work in a graph.
type Step struct {
	Name string
	// After names the steps that it waits for.
	After []string
	// Title says what it does. A step without one reports nothing.
	Title string
	// When, if set, tells after that wait whether there is anything to do.
	When func() bool
	Run  func(context.Context, Reporter) error
}

// Runner runs steps.
type Runner struct {
	// OnEvent, if set, gets their events, one at a time.
	OnEvent func(Event)
	mu      sync.Mutex
}

// Reporter hears how a piece of work is going.
type Reporter interface {
	Progress(message string)
	Warning(message string)
}

// Reporter returns one that speaks for the named step.
func (e *Runner) Reporter(step string) Reporter { return reporter{e, step} }

type reporter struct {
	runner *Runner
	step   string
}

func (r reporter) Progress(message string) { r.send(Progress, message) }
func (r reporter) Warning(message string)  { r.send(Warning, message) }

func (r reporter) send(what EventType, message string) {
	if r.runner.OnEvent == nil {
		return
	}
	r.runner.mu.Lock()
	defer r.runner.mu.Unlock()
	r.runner.OnEvent(Event{Time: time.Now(), Step: r.step, Type: what, Message: message})
}

// Do runs one step now.
func (e *Runner) Do(ctx context.Context, s Step) error {
	if s.When != nil && !s.When() {
		return nil
	}
	r := reporter{e, s.Name}
	if s.Title == "" {
		return s.Run(ctx, r)
	}
	r.send(Started, s.Title)
	err := s.Run(ctx, r)
	switch {
	case err == nil:
		r.send(Done, s.Title)
	case errors.Is(ctx.Err(), context.Canceled):
		r.send(Cancelled, s.Title)
	default:
		r.send(Failed, err.Error())
	}
	return err
}

// Run runs each step as soon as those before it are done. The first failure ends
// them all. At a deadline, every step that was at work says what it was waiting for.
func (e *Runner) Run(parent context.Context, steps ...Step) error {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	done := map[string]chan struct{}{}
	for _, s := range steps {
		for _, name := range s.After {
			if done[name] == nil {
				panic("step " + s.Name + " is listed before " + name) // So there can be no cycle.
			}
		}
		done[s.Name] = make(chan struct{})
	}

	errs := make([]error, len(steps))
	var first sync.Once
	var group sync.WaitGroup
	for i, s := range steps {
		group.Go(func() {
			defer close(done[s.Name])
			for _, name := range s.After {
				<-done[name]
			}
			if ctx.Err() != nil {
				return
			}
			switch err := e.Do(ctx, s); {
			case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
				errs[i] = timedOut(s, err)
			case err != nil:
				first.Do(func() { errs[i] = err })
				cancel()
			}
		})
	}
	group.Wait()

	if errors.Is(parent.Err(), context.Canceled) || !slices.ContainsFunc(errs, func(err error) bool { return err != nil }) {
		return parent.Err()
	}
	return errors.Join(errs...)
}

// timeoutError marks a timeout that names its step, so that an enclosing step leaves it as it is.
type timeoutError struct{ error }

func (e timeoutError) Unwrap() error { return e.error }

func timedOut(s Step, err error) error {
	if errors.As(err, &timeoutError{}) {
		return err
	}
	if !strings.HasPrefix(err.Error(), "timed out") {
		err = errors.New(strings.TrimSuffix("timed out: "+err.Error(), ": "+context.DeadlineExceeded.Error()))
	}
	return failure.Hint(timeoutError{fmt.Errorf("%s: %w", s.Name, err)}, "allow more time with --timeout, or look for the cause with: tsbup doctor")
}
