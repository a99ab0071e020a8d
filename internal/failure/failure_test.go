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

func TestOnlyAMissingNameIsIgnored(t *testing.T) {
	missing := Hint(Suggest(NotFoundf("there is no %s", "dv"), "dv", []string{"db"}), "list them")
	if IgnoreNotFound(missing) != nil || Status(missing) != StatusUsage {
		t.Errorf("%v is not ignored, or has status %d", missing, Status(missing))
	}
	if IgnoreNotFound(Usagef("bad name")) == nil {
		t.Error("other wrong usage is ignored")
	}
}

func TestHintsAreGatheredOnceFromJoinedErrors(t *testing.T) {
	cause := errors.New("broken")
	err := Hint(errors.Join(Hint(cause, "a"), fmt.Errorf("x: %w", Hint(cause, "b")), Hint(cause, "a")), "c")
	if got, want := Hints(err), []string{"a", "b", "c"}; !slices.Equal(got, want) {
		t.Errorf("Hints = %q, want %q", got, want)
	}
}
