package engine

import (
	"slices"
	"strings"
	"testing"
)

func TestMentioning(t *testing.T) {
	ix := wordsOfTexts(map[string]string{"a": "cudnn.out x'", "b": "cudnn_8 my-cudnn", "c": "é cudnn cudnn"})
	// The second time round, the answers come from the complete index.
	for range 2 {
		for word, want := range map[string][]string{"cudnn": {"a", "c"}, "my-cudnn": {"b"}, "x'": {"a"}, "é": {"c"}, "cud": nil, "": nil} {
			if got := ix.mentioning(word, nil); !slices.Equal(got, want) {
				t.Errorf("%q is in %q, want %q", word, got, want)
			}
		}
		for i := range fewWords {
			ix.mentioning(numbered("w<i>", i), nil)
		}
		if !ix.complete {
			t.Error("there is no complete index")
		}
	}
}

func TestMentioningWithATest(t *testing.T) {
	ix := wordsOfTexts(map[string]string{"a": "cudnn.out", "b": "cudnn", "c": "zlib.out"})
	hasOutput := func(_, text string) bool { return strings.HasSuffix(text, ".out") }
	// The test must not narrow what is remembered of the word.
	for range 2 {
		if got := ix.mentioning("cudnn", hasOutput); !slices.Equal(got, []string{"a"}) {
			t.Errorf("with the test, cudnn is in %q", got)
		}
		if got := ix.mentioning("cudnn", nil); !slices.Equal(got, []string{"a", "b"}) {
			t.Errorf("without the test, cudnn is in %q", got)
		}
	}
}
