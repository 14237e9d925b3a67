package walk

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"
)

func TestProject(t *testing.T) {
	for _, c := range []struct{ name, tree, file, named, root, nixpkgs, files string }{
		{name: "git root", tree: "r/.git/ r/top.nix r/p/a.nix other.nix", file: "r/p/a.nix", root: "r", files: "r/p/a.nix r/top.nix"},
		{name: "submodule", tree: ".git/ top.nix s/.git s/a.nix", file: "s/a.nix", root: "s", files: "s/a.nix"},
		{name: "flake", tree: "f/flake.nix f/p/a.nix other.nix", file: "f/p/a.nix", root: "f", files: "f/flake.nix f/p/a.nix"},
		{name: "flake in git", tree: ".git/ top.nix f/flake.nix", file: "f/flake.nix", root: ".", files: "f/flake.nix top.nix"},
		{name: "flake in a named folder", tree: "top.nix f/flake.nix", file: "f/flake.nix", named: ".", root: ".", files: "f/flake.nix top.nix"},
		{
			name: "nixpkgs in git", tree: ".git/ top.nix n/.version n/pkgs/top-level/all.nix n/lib/flake.nix",
			file: "n/lib/flake.nix", root: "n", nixpkgs: "n", files: "n/lib/flake.nix n/pkgs/top-level/all.nix",
		},
		{
			name: "nixpkgs by lib/.version", tree: "n/lib/.version n/pkgs/top-level/all.nix n/pkgs/p/a.nix",
			file: "n/pkgs/p/a.nix", root: "n", nixpkgs: "n", files: "n/pkgs/p/a.nix n/pkgs/top-level/all.nix",
		},
		{name: "a .version alone", tree: ".version p/a.nix top.nix", file: "p/a.nix", root: "p", files: "p/a.nix"},
		{
			name: "named paths", tree: "p/a.nix p/b.nix q/c.nix r/d.nix", file: "p/a.nix", named: "p/a.nix q missing",
			root: ".", files: "p/a.nix p/b.nix q/c.nix",
		},
		{name: "not named", tree: "p/a.nix q/b.nix", file: "p/a.nix", named: "q", root: "p", files: "p/a.nix"},
		{
			name: "named but ignored", tree: ".git/ .gitignore=old* old1/a.nix old1/b.nix old2/c.nix top.nix x.txt",
			file: "old1/a.nix", named: "old1/a.nix x.txt", root: ".", files: "old1/a.nix old1/b.nix top.nix x.txt",
		},
		{name: "ignored flake", tree: ".git/ .gitignore=* f/flake.nix f/p/a.nix g/b.nix", file: "f/p/a.nix", root: ".", files: "f/flake.nix f/p/a.nix"},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := tree(t, strings.Fields(c.tree)...)
			project := New().Project(filepath.Join(root, c.file), strings.Fields(cmp.Or(c.named, c.file)))
			files := strings.ReplaceAll(strings.Join(project.Files(), " "), root+"/", "")
			nixpkgs := strings.TrimPrefix(project.Nixpkgs, root+"/")
			if project.Root != filepath.Join(root, c.root) || nixpkgs != c.nixpkgs || files != c.files {
				t.Errorf("root %s, nixpkgs %q, files %s\nwant %s, %q, %s", project.Root, nixpkgs, files, c.root, c.nixpkgs, c.files)
			}
		})
	}
}

func TestProjectReadsEachFolderOnceAndLate(t *testing.T) {
	root := tree(t, "flake.nix", "p/a.nix")
	w := New()
	w.Find([]string{"p"}, nil)
	project := w.Project(root+"/p/a.nix", []string{"p"})
	add(t, "p/after-the-walk.nix", "before-the-search.nix")
	if got, want := strings.ReplaceAll(strings.Join(project.Files(), " "), root+"/", ""), "before-the-search.nix flake.nix p/a.nix"; got != want {
		t.Errorf("files = %s, want %s", got, want)
	}
}
