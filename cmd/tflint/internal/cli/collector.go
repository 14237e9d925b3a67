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

// footprint is what a run has needed up to its latest collection.
type footprint struct {
	// live is the heap after that collection, and goal the size that starts the next.
	live, goal uint64
	// collecting is the share of the processors' time that the collector has taken from the run.
	collecting float64
}

// fitsBudget is false once so little room is left that the collector would hardly pause, or it takes twice
// its share of a check of nixpkgs. A run that stays just below the budget would spend half its time there.
func (f footprint) fitsBudget() bool { return f.goal > f.live+f.live/16 && f.collecting < 1.0/8 }

func currentFootprint() footprint {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"},
		{Name: "/cpu/classes/gc/total:cpu-seconds"}, {Name: "/cpu/classes/gc/mark/idle:cpu-seconds"}, {Name: "/cpu/classes/total:cpu-seconds"},
	}
	metrics.Read(samples)
	collector, inIdleTime, all := samples[2].Value.Float64(), samples[3].Value.Float64(), samples[4].Value.Float64()
	return footprint{live: samples[0].Value.Uint64(), goal: samples[1].Value.Uint64(), collecting: (collector - inIdleTime) / all}
}

// reviewBudget goes back to Go's defaults once the run no longer fits.
func reviewBudget() {
	if currentFootprint().fitsBudget() {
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
