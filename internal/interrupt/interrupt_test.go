package interrupt

import (
	"context"
	"errors"
	"io"
	"testing"
)

func TestACallThatEndsInTimeGivesItsResult(t *testing.T) {
	value, err := Call(t.Context(), func() (int, error) { return 1, io.EOF }, func(int) { t.Error("the value was discarded") })
	if value != 1 || !errors.Is(err, io.EOF) {
		t.Errorf("got %d, %v", value, err)
	}
}

func TestAValueThatComesTooLateIsDiscarded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	late, discarded := make(chan int), make(chan int)
	value, err := Call(ctx, func() (int, error) { return <-late, nil }, func(value int) { discarded <- value })
	if value != 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("got %d, %v", value, err)
	}
	late <- 1
	if got := <-discarded; got != 1 {
		t.Errorf("discarded %d", got)
	}
}
