package engine

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestFilterAdmitsEveryWordOfItsText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// A text is scanned in stretches, and a word may be longer than one.
	pieces := []string{"a", "b", "_", "0", "-", ".", " ", "é", "'", "\n", "c d", strings.Repeat("e", 700)}
	for range 300 {
		var text strings.Builder
		choices := pieces[:len(pieces)-random.IntN(2)]
		for range random.IntN(900) {
			text.WriteString(choices[random.IntN(len(choices))])
		}
		want := newFilter(text.String())
		for word := range strings.FieldsFuncSeq(text.String(), endsWord) {
			want.add(word)
			if !want.admits(hashOf(word)) {
				t.Fatalf("%q is ruled out", word)
			}
		}
		if !slices.Equal(filterOf(text.String()), want) {
			t.Fatalf("the filter of %q is not that of its words", &text)
		}
	}
}

func TestFilterRulesOutMostOtherWords(t *testing.T) {
	filter, admitted := filterOf(strings.Repeat(cudaPackage+libPackage, 8)), 0
	const others = "cudatoolkit nccl override callPackage nvidia_x11 tensorflow import python3 cuda_nvcc symlinkJoin"
	for word := range strings.FieldsSeq(others) {
		if filter.admits(hashOf(word)) {
			admitted++
		}
	}
	if admitted > 1 {
		t.Errorf("%d of ten other words are admitted", admitted)
	}
}
