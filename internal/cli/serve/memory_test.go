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

func TestOnlyASmallHeapIsCollectedLessOften(t *testing.T) {
	for live, want := range map[uint64]int{0: 400, 4 << 20: 400, 16 << 20: 200, 32 << 20: 100, 1 << 30: 100} {
		if got := gcPercent(live); got != want {
			t.Errorf("%d bytes: got %d, want %d", live, got, want)
		}
	}
}
