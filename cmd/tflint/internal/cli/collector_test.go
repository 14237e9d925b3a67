package cli

import (
	"math"
	"runtime"
	"runtime/debug"
	"testing"
)

func TestBudgetIsGivenUpWhenOutgrown(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	paceCollector()
	if limit := debug.SetMemoryLimit(-1); limit != memoryBudget {
		t.Fatalf("the limit is %d, want the budget", limit)
	}
	held := make([]byte, memoryBudget)
	runtime.GC()
	reviewBudget()
	runtime.KeepAlive(held)
	if limit := debug.SetMemoryLimit(-1); limit != math.MaxInt64 {
		t.Errorf("the limit is still %d", limit)
	}
}

func TestFitsBudget(t *testing.T) {
	for run, want := range map[footprint]bool{
		{live: 40, goal: 110}:                   true,
		{live: 87, goal: 103, collecting: 0.06}: true,
		{live: 81, goal: 104, collecting: 0.2}:  false,
		{live: 108, goal: 109}:                  false,
	} {
		if got := run.fitsBudget(); got != want {
			t.Errorf("%+v fits: %v, want %v", run, got, want)
		}
	}
}
