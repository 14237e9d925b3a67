package verify

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// word matches a member of a list, of a search path or of a command line.
var word = regexp.MustCompile(`[^\s,:;="'\[\]]+`)

// wordChanges describes how two values differ, each place as "old -> new", "- old" or "+ new".
func wordChanges(before, after string) []string {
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
	take := func(text string, spans *[][]int, n int) string {
		taken := text[(*spans)[0][0]:(*spans)[n-1][1]]
		*spans = (*spans)[n:]
		return strings.Join(strings.Fields(taken), " ")
	}

	var changes []string
	var removed, added string
	flush := func() {
		switch {
		case removed != "" && added != "":
			changes = append(changes, replacements(removed, added)...)
		case removed != "":
			changes = append(changes, "- "+removed)
		case added != "":
			changes = append(changes, "+ "+added)
		}
		removed, added = "", ""
	}
	for _, diff := range diffmatchpatch.New().DiffMainRunes(encode(before, olds), encode(after, news), false) {
		switch n := utf8.RuneCountInString(diff.Text); {
		case n == 0:
		case diff.Type == diffmatchpatch.DiffDelete:
			removed = strings.TrimSpace(removed + " " + take(before, &olds, n))
		case diff.Type == diffmatchpatch.DiffInsert:
			added = strings.TrimSpace(added + " " + take(after, &news, n))
		default:
			flush()
			olds, news = olds[n:], news[n:]
		}
	}
	flush()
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
