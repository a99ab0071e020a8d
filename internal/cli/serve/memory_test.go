package serve

import "testing"

func TestMemoryIsReleasedOnceAfterEachSpellOfWork(t *testing.T) {
	const kib, mib = 1 << 10, 1 << 20
	var heap idleHeap
	var allocated uint64
	for i, period := range []struct {
		allocates uint64
		releases  bool
	}{
		{30 * mib, false}, {5 * mib, false}, {kib, true}, {kib, false},
		{mib, false}, {0, false},
		// Probes alone add up.
		{500 * kib, false}, {500 * kib, false}, {500 * kib, true}, {500 * kib, false},
	} {
		allocated += period.allocates
		if got := heap.due(allocated); got != period.releases {
			t.Errorf("period %d: released is %t, want %t", i, got, period.releases)
		}
	}
}
