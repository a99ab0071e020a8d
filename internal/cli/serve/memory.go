package serve

import (
	"context"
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
)

// releaseWhenIdle gives memory back to the node whenever a server has finished its work. Left to
// itself, Go keeps twice the live heap, and these servers do nothing for most of their lives.
func releaseWhenIdle(ctx context.Context) {
	var heap idleHeap
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	wait.Until(func() {
		metrics.Read(allocated)
		if heap.due(allocated[0].Value.Uint64()) {
			debug.FreeOSMemory()
		}
	}, idlePeriod, ctx.Done())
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
