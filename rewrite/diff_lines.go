package rewrite

// go-diff finds the fewest changes, but its time grows with the square of their number, and it
// takes lines as runes, of which there are too few for a large file. So it gets only small problems:
//
//  1. Lines that only one side has are changes for sure, and are set aside.
//  2. If many lines are left, those that each side has just once are matched in order.
//  3. What lies between those goes to go-diff, a window at a time.

import (
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// diffWindow is the most lines of each side that go-diff sees at once.
const diffWindow = 512

// A linePair is a line number, from 0, on each side.
type linePair struct{ old, fresh int }

// A lineChange replaces a half-open range of lines by another.
type lineChange struct{ from, to linePair }

func changedLines(old, fresh splitText) []lineChange {
	from, to := linePair{}, linePair{old.count(), fresh.count()}
	for from.old < to.old && from.fresh < to.fresh && old.line(from.old) == fresh.line(from.fresh) {
		from = linePair{from.old + 1, from.fresh + 1}
	}
	for from.old < to.old && from.fresh < to.fresh && old.line(to.old-1) == fresh.line(to.fresh-1) {
		to = linePair{to.old - 1, to.fresh - 1}
	}

	var changes []lineChange
	for _, same := range append(matchLines(sharedLines(old, fresh, from, to)), to) {
		if same != from {
			changes = append(changes, lineChange{from, same})
		}
		from = linePair{same.old + 1, same.fresh + 1}
	}
	return changes
}

// A sharedLine has a text that both sides have.
type sharedLine struct {
	number int
	*lineTally
}

// A lineTally counts the lines with one text.
type lineTally struct {
	old, fresh int
	index      int // of the last of them among the shared fresh lines
}

func sharedLines(old, fresh splitText, from, to linePair) (a, b []sharedLine) {
	tallies := make([]lineTally, to.old-from.old)
	byText := make(map[string]*lineTally, len(tallies))
	a, b = make([]sharedLine, len(tallies)), make([]sharedLine, 0, to.fresh-from.fresh)
	for i := range a {
		text := old.line(from.old + i)
		tally := byText[text]
		if tally == nil {
			tally = &tallies[i]
			byText[text] = tally
		}
		tally.old++
		a[i] = sharedLine{from.old + i, tally}
	}
	for number := from.fresh; number < to.fresh; number++ {
		if tally := byText[fresh.line(number)]; tally != nil {
			tally.fresh, tally.index = tally.fresh+1, len(b)
			b = append(b, sharedLine{number, tally})
		}
	}
	return slices.DeleteFunc(a, func(line sharedLine) bool { return line.fresh == 0 }), b
}

// matchLines returns the lines that stay, in order.
func matchLines(a, b []sharedLine) []linePair {
	matches := make([]linePair, 0, min(len(a), len(b))+1)
	var from linePair
	if max(len(a), len(b)) > diffWindow {
		for _, i := range uniqueInOrder(a) {
			j := a[i].index
			matches = matchWindows(matches, a[from.old:i], b[from.fresh:j])
			matches = append(matches, linePair{a[i].number, b[j].number})
			from = linePair{i + 1, j + 1}
		}
	}
	return matchWindows(matches, a[from.old:], b[from.fresh:])
}

// uniqueInOrder returns the indexes of as many lines as possible that each side has once and
// both have in the same order: a longest increasing subsequence.
func uniqueInOrder(a []sharedLine) []int {
	var ends []int // of the best sequence of each length
	previous := make([]int, len(a))
	for i, line := range a {
		if line.old != 1 || line.fresh != 1 {
			continue
		}
		length, _ := slices.BinarySearchFunc(ends, line.index, func(end, index int) int { return a[end].index - index })
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	for k := len(ends) - 1; k > 0; k-- {
		ends[k-1] = previous[ends[k]]
	}
	return ends
}

func matchWindows(matches []linePair, a, b []sharedLine) []linePair {
	for len(a) > 0 && len(b) > 0 {
		taken := linePair{1, 1}
		if a[0].lineTally == b[0].lineTally {
			matches = append(matches, linePair{a[0].number, b[0].number})
		} else {
			matches, taken = matchWindow(matches, a, b)
		}
		a, b = a[taken.old:], b[taken.fresh:]
	}
	return matches
}

// matchWindow matches the start of a and b, and says how many lines of each it is done with.
func matchWindow(matches []linePair, a, b []sharedLine) (_ []linePair, taken linePair) {
	runes := map[*lineTally]rune{} // too few to reach the surrogates, which a string cannot hold
	encode := func(lines []sharedLine) []rune {
		window := make([]rune, min(len(lines), diffWindow))
		for i := range window {
			if runes[lines[i].lineTally] == 0 {
				runes[lines[i].lineTally] = rune(len(runes) + 1)
			}
			window[i] = runes[lines[i].lineTally]
		}
		return window
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // the same result on any machine
	cutShort := max(len(a), len(b)) > diffWindow
	for _, step := range differ.DiffMainRunes(encode(a), encode(b), false) {
		for range utf8.RuneCountInString(step.Text) {
			// Near the window's edge, the result is skewed by what lies beyond.
			if cutShort && max(taken.old, taken.fresh) == diffWindow/2 {
				return matches, taken
			}
			if step.Type == diffmatchpatch.DiffEqual {
				matches = append(matches, linePair{a[taken.old].number, b[taken.fresh].number})
			}
			if step.Type != diffmatchpatch.DiffInsert {
				taken.old++
			}
			if step.Type != diffmatchpatch.DiffDelete {
				taken.fresh++
			}
		}
	}
	return matches, taken
}
