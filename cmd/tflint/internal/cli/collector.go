package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default Go collects whenever the heap has doubled. A check of nixpkgs would then collect
// a dozen times while its heap is small, and reach twice its need at the end. So a run collects
// only to stay within a budget, for as long as it fits into that.

// memoryBudget leaves room for the program's own code within 150 MB.
const memoryBudget = 134 << 20

// paceCollector puts the run on the budget, unless the user has tuned the collector.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryBudget)
		debug.SetGCPercent(-1)
		afterNextCollection(reviewBudget)
	}
}

// reviewBudget goes back to Go's defaults once so little room is left that the collector would hardly pause.
func reviewBudget() {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"}}
	metrics.Read(heap)
	if live, goal := heap[0].Value.Uint64(), heap[1].Value.Uint64(); goal > live+live/16 {
		afterNextCollection(reviewBudget)
		return
	}
	debug.SetGCPercent(100)
	debug.SetMemoryLimit(math.MaxInt64)
}

func afterNextCollection(do func()) {
	// The object is garbage at once. It holds a pointer, so that it shares no block with others.
	runtime.AddCleanup(new(*byte), func(do func()) { do() }, do)
}
