package engine

import (
	"slices"
	"testing"
)

func TestCallersAreFoundInEveryTable(t *testing.T) {
	files := shape{"b<i>.nix": "1", "d<i>.nix": "1"}.tree(filesPerTable)
	want := []string{root + "a.nix", root + "c.nix", root + "e.nix"}
	for _, caller := range want {
		files[caller[len(root):]] = "import ./callee.nix"
	}
	job := files.job()
	job.Workers = 3
	ix := newWorkspace(job).indexOf(job.Project(root + "callee.nix"))
	if len(ix.tables) != 3 {
		t.Fatalf("there are %d tables, want 3", len(ix.tables))
	}
	got, _ := ix.referrers(root + "callee.nix")
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("the callers are %q, want %q", got, want)
	}
}
