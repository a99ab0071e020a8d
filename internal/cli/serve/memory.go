package serve

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// A server is idle if it allocates less than idleAllocation in an idlePeriod.
	idlePeriod     = 3 * time.Second
	idleAllocation = 512 << 10
	// minGarbage is the least allocation that is worth a collection.
	minGarbage = 2 << 20

	// headroom is how far a small heap may grow between collections, up to maxGCPercent of itself.
	headroom     = 32 << 20
	maxGCPercent = 400
)

// releaseWhenIdle gives memory back to the node whenever a server has finished its work. Left to
// itself, Go keeps twice the live heap, and these servers do nothing for most of their lives.
func releaseWhenIdle(ctx context.Context) {
	var heap idleHeap
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	wait.Until(func() {
		metrics.Read(samples)
		if heap.due(samples[0].Value.Uint64()) {
			debug.FreeOSMemory()
		}
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(gcPercent(samples[1].Value.Uint64()))
		}
	}, idlePeriod, ctx.Done())
}

// gcPercent keeps a busy server with a small heap from collecting after every few requests.
func gcPercent(live uint64) int {
	return int(min(max(100*headroom/max(live, 1), 100), maxGCPercent))
}

// idleHeap has the bytes that had been allocated in all at the last look, and at the last release.
type idleHeap struct{ seen, released uint64 }

// due is called once in each idlePeriod, and reports whether to release memory now.
func (h *idleHeap) due(allocated uint64) bool {
	idle := allocated-h.seen < idleAllocation
	h.seen = allocated
	if !idle || allocated-h.released < minGarbage {
		return false
	}
	h.released = allocated
	return true
}
