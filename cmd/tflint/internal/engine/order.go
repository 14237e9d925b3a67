package engine

import (
	"cmp"
	"slices"

	"tflint/rewrite"
	"tflint/rules"
)

// This file orders the files of a round, so that two shapes do not cost the square of their size. In
// each, one fix does what all the others would plan again, so that one goes first and the others wait:
//
//   - In a long chain of files that each call the next, the fix of the last changes them all.
//   - A file that hands its own argument to many others would be converted along with each of them.

// manyFiles is more than one fix reaches through in real code.
const manyFiles = 32

// order moves the ends of long chains, and then the callers of many files, to the front.
func (j *jointRounds) order(files []checked) {
	if len(files) < manyFiles {
		return
	}
	// Only the files that have a fix to make count. Their depth is negative until it is known.
	depths, callees := make(map[string]int, len(files)), map[string][]string{}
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
				deepest, callees[caller] = max(deepest, depthOf(caller)), append(callees[caller], path)
			}
			depths[path] = deepest + 1
		}
		return depths[path]
	}
	for i, c := range files {
		files[i].isDeep = depthOf(c.Path) > manyFiles
	}
	for i, c := range files {
		if len(callees[c.Path]) > manyFiles {
			files[i].callees = callees[c.Path]
		}
	}
	rank := func(c checked) int { return max(depths[c.Path], manyFiles+min(len(c.callees), 1)) }
	slices.SortStableFunc(files, func(a, b checked) int { return cmp.Compare(rank(b), rank(a)) })
}

// holdBack adds the files that wait for the next round once a fix of c is in this one.
func (c *checked) holdBack(waiting map[string]bool, fix *rewrite.Fix) {
	for _, path := range c.callees {
		waiting[path] = true
	}
	c.callees = nil
	if c.isDeep {
		for _, file := range fix.Files() {
			waiting[file.Path] = true
		}
	}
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
