package verify

import (
	"slices"
	"testing"
)

func TestWordChanges(t *testing.T) {
	for _, test := range []struct {
		before, after string
		want          []string
	}{
		{"cuda,cudnn,nccl", "cuda-dev,cudnn-merged,nccl", []string{"cuda -> cuda-dev", "cudnn -> cudnn-merged"}},
		{"cd a\nrpath \"x/lib:y/lib\"\nend\n", "cd a\nrpath \"x/lib:z/lib\"\nend\n", []string{"y/lib -> z/lib"}},
		{"run one\n  two; done", "run three; done now", []string{"one two -> three", "+ now"}},
		{"gone", "", []string{"- gone"}},
		{"a,b", "a:b", []string{`"a,b" -> "a:b"`}},
		{"caf\xe9 x", "caf\xe8 x", []string{"caf\xe9 -> caf\xe8"}},
	} {
		if got := wordChanges(test.before, test.after); !slices.Equal(got, test.want) {
			t.Errorf("wordChanges(%q, %q) = %q, want %q", test.before, test.after, got, test.want)
		}
	}
}
