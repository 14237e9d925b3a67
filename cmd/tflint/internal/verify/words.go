package verify

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"tflint/cmd/tflint/internal/engine"
)

// word matches a member of a list, of a search path or of a command line.
var word = regexp.MustCompile(`[^\s,:;="'\[\]]+`)

// nixWord matches a name in Nix code, or any other character.
var nixWord = regexp.MustCompile(`[\w'-]+|\S`)

// hunk is a run of words that differ, as offsets into the two texts. One side may be empty.
type hunk struct{ before, after [2]int }

// diffWords compares two texts by the words that a pattern finds in them.
func diffWords(word *regexp.Regexp, before, after string) []hunk {
	olds, news := word.FindAllStringIndex(before, -1), word.FindAllStringIndex(after, -1)
	// The library compares runes, so each word gets one, clear of those that UTF-8 cannot hold.
	runeOf := map[string]rune{}
	encode := func(text string, spans [][]int) []rune {
		runes := make([]rune, len(spans))
		for i, span := range spans {
			w := text[span[0]:span[1]]
			if _, ok := runeOf[w]; !ok {
				runeOf[w] = 0x10000 + rune(len(runeOf)%0x100000)
			}
			runes[i] = runeOf[w]
		}
		return runes
	}
	take := func(span *[2]int, words *[][]int, n int) {
		if span[0] == span[1] {
			span[0] = (*words)[0][0]
		}
		span[1], *words = (*words)[n-1][1], (*words)[n:]
	}

	hunks := []hunk{{}}
	for _, diff := range diffmatchpatch.New().DiffMainRunes(encode(before, olds), encode(after, news), false) {
		switch n, last := utf8.RuneCountInString(diff.Text), &hunks[len(hunks)-1]; {
		case n == 0:
		case diff.Type == diffmatchpatch.DiffDelete:
			take(&last.before, &olds, n)
		case diff.Type == diffmatchpatch.DiffInsert:
			take(&last.after, &news, n)
		default:
			oldEnd, newEnd := olds[n-1][1], news[n-1][1]
			hunks = append(hunks, hunk{[2]int{oldEnd, oldEnd}, [2]int{newEnd, newEnd}})
			olds, news = olds[n:], news[n:]
		}
	}
	return slices.DeleteFunc(hunks, func(h hunk) bool { return h.before[0] == h.before[1] && h.after[0] == h.after[1] })
}

// editsOfWord reports whether a change removes a word of Nix code, and whether it writes it. To move it is to do both.
func editsOfWord(change engine.Change, name string) (removes, writes bool) {
	if !strings.Contains(change.Before, name) && !strings.Contains(change.After, name) {
		return false, false
	}
	has := func(text string, span [2]int) bool {
		return slices.Contains(nixWord.FindAllString(text[span[0]:span[1]], -1), name)
	}
	for _, h := range diffWords(nixWord, change.Before, change.After) {
		removes, writes = removes || has(change.Before, h.before), writes || has(change.After, h.after)
	}
	return removes, writes
}

// wordChanges describes how two values differ, each place as "old -> new", "- old" or "+ new".
func wordChanges(before, after string) []string {
	words := func(text string, span [2]int) string { return strings.Join(strings.Fields(text[span[0]:span[1]]), " ") }
	var changes []string
	for _, h := range diffWords(word, before, after) {
		switch removed, added := words(before, h.before), words(after, h.after); {
		case added == "":
			changes = append(changes, "- "+removed)
		case removed == "":
			changes = append(changes, "+ "+added)
		default:
			changes = append(changes, replacements(removed, added)...)
		}
	}
	if len(changes) == 0 {
		return []string{punctuationChange(before, after)}
	}
	return changes
}

// replacements pairs the members of two search paths of one length. Other text reads better whole.
func replacements(removed, added string) []string {
	olds, news := word.FindAllString(removed, -1), word.FindAllString(added, -1)
	if len(olds) != len(news) || strings.Contains(removed+added, " ") {
		return []string{removed + " -> " + added}
	}
	for i := range olds {
		olds[i] += " -> " + news[i]
	}
	return olds
}

// punctuationChange shows the first place at which two values with the same words differ.
func punctuationChange(before, after string) string {
	const context = 12
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	around := func(text string) string {
		return strconv.Quote(text[max(0, same-context):min(len(text), same+context)])
	}
	return around(before) + " -> " + around(after)
}
