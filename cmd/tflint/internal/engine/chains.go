package engine

import (
	"cmp"
	"slices"

	"tflint/rules"
)

// This file keeps a long chain of files, each of which calls the next, from costing the square of its
// length. The fix of the last file changes the whole chain, so that one goes first and the others wait.

// longChain is more files than one fix reaches through in real code.
const longChain = 32

// deepestFirst moves the files that lie at the end of a long chain of callers to the front.
func (j *jointRounds) deepestFirst(files []checked) {
	if len(files) < longChain {
		return
	}
	depths := make(map[string]int, len(files))
	for _, c := range files {
		if len(fixingRules(c.found)) > 0 {
			depths[c.Path] = -1
		}
	}
	var depthOf func(path string) int
	depthOf = func(path string) int {
		if depths[path] < 0 {
			// A cycle finds this.
			depths[path] = 0
			j.current = path
			naming, _ := j.indexOf(j.project()).referrers(path)
			deepest := 0
			for _, caller := range naming {
				deepest = max(deepest, depthOf(caller))
			}
			depths[path] = deepest + 1
		}
		return depths[path]
	}
	for i, c := range files {
		files[i].isDeep = depthOf(c.Path) > longChain
	}
	rank := func(c checked) int { return max(depths[c.Path], longChain) }
	slices.SortStableFunc(files, func(a, b checked) int { return cmp.Compare(rank(b), rank(a)) })
}

// waited is what a file had of a rule's findings when it sat out a round.
type waited struct {
	rule     *rules.Rule
	findings int
}

// countWaited counts as fixed the findings that another file's fix has mended in the meantime.
func (c checked) countWaited() {
	if mended := c.waited.findings - c.findingsOf(c.waited.rule); mended > 0 && c.refused == "" {
		c.count(c.waited.rule, mended)
	}
	c.waited = waited{}
}

func (c checked) findingsOf(rule *rules.Rule) int {
	count := 0
	for _, finding := range c.found {
		if finding.Rule == rule {
			count++
		}
	}
	return count
}
