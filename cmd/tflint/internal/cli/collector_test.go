package cli

import "testing"

func TestGrowthPercent(t *testing.T) {
	for live, want := range map[uint64]int{
		0:              100*heapBudget/smallestHeap - 100,
		heapBudget / 4: 300,
		heapBudget:     leastGrowthPercent,
		2 * heapBudget: usualGrowthPercent,
	} {
		if got := growthPercent(live); got != want {
			t.Errorf("with %d bytes in use the heap may grow by %d%%, want %d%%", live, got, want)
		}
	}
}
