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
