package engine

import (
	"slices"
	"testing"
)

func TestMentioning(t *testing.T) {
	ix := wordIndex{files: []string{"a", "b", "c"}, texts: []string{"cudnn.out x'", "cudnn_8 my-cudnn", "é cudnn cudnn"}}
	// The second time round, the answers come from the complete index.
	for range 2 {
		for word, want := range map[string][]string{"cudnn": {"a", "c"}, "my-cudnn": {"b"}, "x'": {"a"}, "cud": nil, "": nil} {
			if got := ix.mentioning(word); !slices.Equal(got, want) {
				t.Errorf("%q is in %q, want %q", word, got, want)
			}
		}
		for i := range fewWords {
			ix.mentioning(numbered("w<i>", i))
		}
		if !ix.complete {
			t.Error("there is no complete index")
		}
	}
}
