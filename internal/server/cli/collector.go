package cli

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
	"sync/atomic"

	"github.com/penstockdb/penstock/internal/core/memory"
)

const (
	// maxBallast is the size of an allocation that is never touched, and so takes no real memory. The collector counts it as live,
	// which lets that much garbage build up in a small heap.
	maxBallast = 96 << 20
	// leastGarbage may build up however little the queries hold.
	leastGarbage = 24 << 20
)

// collector paces Go's garbage collector.
type collector struct {
	ballast []byte
	// budget is nil until the engine is open.
	budget atomic.Pointer[memory.Budget]
}

// tuneCollector makes collections rare while the heap is small, and frequent as it nears the limit, until ctx ends.
func tuneCollector(ctx context.Context, limit int64) *collector {
	c := new(collector)
	if os.Getenv("GOGC") == "" {
		c.ballast = make([]byte, min(limit/4, maxBallast))
		go c.pace(ctx)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		// An eighth more than queries may hold leaves room for garbage. The SQL parser's memory comes on top, since it is C's.
		debug.SetMemoryLimit(limit + max(limit/8, leastGarbage) + int64(len(c.ballast)))
	}
	returnFreedBlocks()
	return c
}

// pace sets, after each collection, how much garbage may build up before the next.
func (c *collector) pace(ctx context.Context) {
	const usual, step = 100, 5
	defer debug.SetGCPercent(usual)
	heap := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	for percent := usual; awaitCollection(ctx); {
		runtimemetrics.Read(heap)
		live, scanned := int64(heap[0].Value.Uint64()), int64(heap[1].Value.Uint64())
		wanted := min(max(int(usual*c.allowedGarbage(live, scanned)/(live+1))/step*step, step), usual)
		// Setting it stops the world for a moment.
		if wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
	}
}

// allowedGarbage is given the size of the live heap, and of its part with pointers.
//
// Go's own pace lets the heap double. But a collection's work is in the pointers, and most of this heap has none: hash tables,
// words and the bytes of strings. So the garbage may be twice the part with pointers. The rest doubles only while it is
// small, and then grows by an eighth. Caches make no garbage, so they earn none.
func (c *collector) allowedGarbage(live, scanned int64) int64 {
	working := live - int64(len(c.ballast))
	if budget := c.budget.Load(); budget != nil {
		working -= budget.Borrowed()
	}
	return 2*scanned + min(max(working, leastGarbage), int64(len(c.ballast))) + max(working, 0)/8
}

// awaitCollection returns after the next collection, or false once ctx ends.
func awaitCollection(ctx context.Context) bool {
	collected := make(chan struct{})
	runtime.AddCleanup(new(*int), func(c chan struct{}) { close(c) }, collected)
	select {
	case <-collected:
		return true
	case <-ctx.Done():
		return false
	}
}
