package bootstrap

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

// step is a piece of work in a graph.
type step struct {
	name string
	// after names the steps that it waits for.
	after []string
	// title says what it does. A step without one reports nothing.
	title string
	// when, if set, tells after that wait whether there is anything to do.
	when func() bool
	run  func(context.Context, reporter) error
}

// events passes the reports of steps to the caller, one at a time.
type events struct {
	mu      sync.Mutex
	onEvent func(Event)
}

// reporter speaks for one step.
type reporter struct {
	events *events
	step   string
}

func (r reporter) Progress(message string) { r.send(Progress, message) }
func (r reporter) Warning(message string)  { r.send(Warning, message) }

func (r reporter) send(what EventType, message string) {
	if r.events.onEvent == nil {
		return
	}
	r.events.mu.Lock()
	defer r.events.mu.Unlock()
	r.events.onEvent(Event{Time: time.Now(), Step: r.step, Type: what, Message: message})
}

// do runs one step now.
func (e *events) do(ctx context.Context, s step) error {
	if s.when != nil && !s.when() {
		return nil
	}
	r := reporter{e, s.name}
	if s.title == "" {
		return s.run(ctx, r)
	}
	r.send(Started, s.title)
	err := s.run(ctx, r)
	switch {
	case err == nil:
		r.send(Done, s.title)
	case errors.Is(ctx.Err(), context.Canceled):
		r.send(Cancelled, s.title)
	default:
		r.send(Failed, err.Error())
	}
	return err
}

// run runs each step as soon as those before it are done. The first failure ends
// them all. At a deadline, every step that was at work says what it was waiting for.
func (e *events) run(parent context.Context, steps ...step) error {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	done := map[string]chan struct{}{}
	for _, s := range steps {
		for _, name := range s.after {
			if done[name] == nil {
				panic("step " + s.name + " is listed before " + name) // So there can be no cycle.
			}
		}
		done[s.name] = make(chan struct{})
	}

	errs := make([]error, len(steps))
	var first sync.Once
	var group sync.WaitGroup
	for i, s := range steps {
		group.Go(func() {
			defer close(done[s.name])
			for _, name := range s.after {
				<-done[name]
			}
			if ctx.Err() != nil {
				return
			}
			switch err := e.do(ctx, s); {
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

func timedOut(s step, err error) error {
	if !strings.HasPrefix(err.Error(), "timed out") {
		err = errors.New(strings.TrimSuffix("timed out: "+err.Error(), ": "+context.DeadlineExceeded.Error()))
	}
	return failure.Hint(fmt.Errorf("%s: %w", s.name, err), "allow more time with --timeout, or look for the cause with: tsbup doctor")
}
