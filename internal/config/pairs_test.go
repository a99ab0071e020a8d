package config

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestALaterValueReplacesOnlyItsKey(t *testing.T) {
	got := Override([]string{"a.x=1", "a.xy=2"}, SplitSet([]string{`a.x={1,2},b.y=3\,4`}))
	if diff := cmp.Diff([]string{"a.xy=2", "a.x={1,2}", `b.y=3\,4`}, got); diff != "" {
		t.Error(diff)
	}
}
