package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default Go collects whenever the heap has doubled. A check of nixpkgs would then collect
// a dozen times while its heap is small, and reach twice its need at the end. Pacing by a budget
// saves both time and memory.
const (
	// heapBudget is the size that the heap may reach however little of it is in use.
	heapBudget = 104 << 20
	// Near the budget the heap still grows by a fifth, so that the collector does not run without pause.
	leastGrowthPercent = 20
	// Well past the budget, time counts for more than memory.
	usualGrowthPercent = 100
	// smallestHeap is what Go takes a smaller heap to be.
	smallestHeap = 4 << 20
)

// paceCollector sets the point of the next collection, and does so again after each. GOGC overrules it.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	// The next collection finds the object unreachable. A pointer keeps it from sharing a block with others.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

// growthPercent is how far a heap with so many bytes in use may grow before it is collected.
func growthPercent(live uint64) int {
	if live > heapBudget*5/4 {
		return usualGrowthPercent
	}
	return max(leastGrowthPercent, int(100*heapBudget/max(live, smallestHeap))-100) //nolint:gosec // At most a few thousand.
}
