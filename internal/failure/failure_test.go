package failure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestStatusSurvivesWrapping(t *testing.T) {
	for want, err := range map[int]error{
		1:   errors.New("broken"),
		2:   Hint(Usagef("bad name"), "pick another"),
		7:   Exit(7),
		130: context.Canceled,
	} {
		if got := Status(fmt.Errorf("start: %w", err)); got != want {
			t.Errorf("Status(%v) = %d, want %d", err, got, want)
		}
	}
}

func TestHintsAreGatheredOnceFromJoinedErrors(t *testing.T) {
	cause := errors.New("broken")
	err := Hint(errors.Join(Hint(cause, "a"), fmt.Errorf("x: %w", Hint(cause, "b")), Hint(cause, "a")), "c")
	if got, want := Hints(err), []string{"a", "b", "c"}; !slices.Equal(got, want) {
		t.Errorf("Hints = %q, want %q", got, want)
	}
}
