package engine

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFilterAdmitsEveryWordOfItsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[ab_0. é'\n-]{0,400}`).Draw(t, "text")
		filter := filterOf(text)
		for word := range strings.FieldsFuncSeq(text, endsWord) {
			if !filter.admits(hashOf(word)) {
				t.Fatalf("%q is ruled out", word)
			}
		}
	})
}
