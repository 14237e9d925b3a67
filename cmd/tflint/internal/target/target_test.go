package target

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"tflint/cmd/tflint/internal/walk"
	"tflint/rules/catalog"
)

type files map[string]string

func (f files) create(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range f {
		path := filepath.Join(root, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

const july2024 = 1720000000

// lock makes a flake.lock from the root's inputs and the other nodes.
func lock(inputs string, nodes ...string) string {
	return `{"version": 7, "root": "root", "nodes": {` + strings.Join(append(nodes, `"root": {"inputs": {`+inputs+`}}`), ",") + `}}`
}

func github(node, repo, ref string) string {
	return fmt.Sprintf(`%q: {"original": {"type": "github", "repo": %q, "ref": %q}, "locked": {"lastModified": %d}}`, node, repo, ref, july2024)
}

func onBranch(ref string) string { return lock(`"nixpkgs": "n"`, github("n", "nixpkgs", ref)) }

// asked makes a flake.lock whose nixpkgs was asked for with these fields.
func asked(original string) string {
	return lock(`"nixpkgs": "n"`, fmt.Sprintf(`"n": {"original": {%s}, "locked": {"lastModified": %d, "rev": %q}}`, original, july2024, commit))
}

const commit = "0123456789abcdef0123456789abcdef01234567"

func tarball(original, locked string) string {
	return lock(`"pkgs": "n"`, fmt.Sprintf(`"n": {"original": {"url": %q}, "locked": {"url": %q}}`, original, locked))
}

func TestFind(t *testing.T) {
	const top, npins, niv = "pkgs/top-level/all-packages.nix", "npins/sources.json", "nix/sources.json"
	assumed := catalog.Newest.String() + " assumed"
	bare := assumed + ", as flake.lock does not tell the release"
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"nothing":              {files{}, assumed},
		"nixpkgs":              {files{".version": "20.09\n", top: "", "a/flake.lock": onBranch("nixos-24.05")}, "20.09 from .version"},
		"link held as text":    {files{".version": "lib/.version", "lib/.version": "25.05", top: ""}, "25.05 from lib/.version"},
		"lib/.version alone":   {files{"lib/.version": "25.11\n", top: ""}, "25.11 from lib/.version"},
		"a part with lib":      {files{"lib/.version": "25.11", "pkgs/x.nix": ""}, "25.11 from lib/.version"},
		"a copy of lib":        {files{"lib/.version": "25.11", "lib/minver.nix": ""}, assumed},
		"another .version":     {files{".version": "20.10", "pkgs/x.nix": ""}, assumed},
		"no packages":          {files{".version": "20.09"}, assumed},
		"a part of nixpkgs":    {files{".version": "20.09", "pkgs/x.nix": ""}, "20.09 from .version"},
		"branch":               {files{"flake.lock": onBranch("nixos-23.11-small")}, "23.11 from flake.lock"},
		"full ref":             {files{"flake.lock": onBranch("refs/heads/release-25.05")}, "25.05 from flake.lock"},
		"tag":                  {files{"flake.lock": "\ufeff" + onBranch("22.11")}, "22.11 from flake.lock"},
		"future release":       {files{"flake.lock": onBranch("nixos-40.05")}, "40.05 from flake.lock"},
		"unstable":             {files{"flake.lock": onBranch("nixos-unstable")}, "24.11 from flake.lock"},
		"no branch":            {files{"flake.lock": onBranch("")}, "24.11 from flake.lock"},
		"branch of a fork":     {files{"flake.lock": onBranch("cuda-12.10")}, "24.11 from flake.lock"},
		"nearest lock":         {files{"flake.lock": onBranch("nixos-23.11"), "a/flake.lock": onBranch("nixos-24.05")}, "24.05 from flake.lock"},
		"lock without nixpkgs": {files{"flake.lock": onBranch("nixos-23.11"), "a/flake.lock": lock("")}, "23.11 from flake.lock"},
		"above the git root":   {files{"flake.lock": onBranch("nixos-23.11"), "a/.git/HEAD": ""}, assumed},
		"devenv":               {files{"a/devenv.lock": onBranch("nixos-24.05"), "flake.lock": onBranch("nixos-23.11")}, "24.05 from devenv.lock"},
		"devenv's own nixpkgs": {files{"devenv.lock": lock(`"nixpkgs": "n"`, github("n", "devenv-nixpkgs", "rolling"))}, "24.11 from devenv.lock"},
		"a bare revision":      {files{"flake.lock": asked(`"rev": "` + commit + `"`)}, bare},
		"a short revision":     {files{"flake.lock": onBranch(commit[:8])}, bare},
		"a revision's archive": {files{"flake.lock": asked(`"url": "https://example.org/nixpkgs/archive/` + commit + `.tar.gz"`)}, bare},
		"a branch's revision":  {files{"flake.lock": asked(`"ref": "master", "rev": "` + commit + `"`)}, "24.11 from flake.lock"},
		"a nested flake without a lock": {
			files{"flake.lock": onBranch("nixos-25.05"), "a/flake.nix": `{ inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-23.11"; }`},
			"23.11 from flake.nix",
		},
		"a nested flake on unstable": {
			files{"flake.lock": onBranch("nixos-23.11"), "a/flake.nix": `{ inputs.nixpkgs.url = "nixpkgs/nixos-unstable"; }`},
			assumed,
		},
		"a nested flake that follows": {
			files{"flake.lock": onBranch("nixos-23.11"), "a/flake.nix": `{ inputs.up.url = "path:.."; inputs.nixpkgs.follows = "up/nixpkgs"; }`},
			"23.11 from flake.lock",
		},
		"a branch in a query":   {files{"flake.nix": `{ inputs = { p = { url = "github:nixos/nixpkgs?ref=nixos-24.05"; }; }; }`}, "24.05 from flake.nix"},
		"the lock before flake": {files{"flake.lock": onBranch("nixos-23.11"), "flake.nix": `{ inputs.nixpkgs.ref = "nixos-24.05"; }`}, "23.11 from flake.lock"},
		"a broken flake":        {files{"flake.nix": `{ inputs`}, assumed},
		"channel": {
			files{"flake.lock": tarball("https://example.org/nixos-unstable/nixexprs.tar.xz", "https://example.org/nixos-25.11pre8.ab/nixexprs.tar.xz")},
			"25.11 from flake.lock",
		},
		"FlakeHub": {
			files{"flake.lock": tarball("https://example.org/f/NixOS/nixpkgs/0", "https://example.org/f/pinned/NixOS/nixpkgs/0.2405.6%2Brev-ab/source.tar.gz")},
			"24.05 from flake.lock",
		},
		"a tool's node has the name": {
			files{"flake.lock": lock(`"nixpkgs": "nixpkgs_2"`, github("nixpkgs", "nixpkgs", "nixos-22.05"), github("nixpkgs_2", "nixpkgs", "nixos-25.05"))},
			"25.05 from flake.lock",
		},
		"follows": {
			files{"flake.lock": lock(`"nixpkgs": ["a", "pkgs"], "a": "a", "b": "b"`,
				`"a": {"inputs": {"pkgs": ["b", "nixpkgs"]}}`, `"b": {"inputs": {"nixpkgs": "n"}}`, github("n", "nixpkgs", "nixos-23.05"))},
			"23.05 from flake.lock",
		},
		"follows nothing": {files{"flake.lock": lock(`"nixpkgs": []`)}, assumed},
		"follows itself":  {files{"flake.lock": lock(`"nixpkgs": ["nixpkgs", "nixpkgs"]`)}, assumed},
		"the name wins": {
			files{"flake.lock": lock(`"nixpkgs": "n", "old": "o"`, github("n", "nixpkgs", "nixos-25.05"), github("o", "nixpkgs", "nixos-22.05"))},
			"25.05 from flake.lock",
		},
		"else the oldest": {
			files{"flake.lock": lock(`"edge": "e", "stable": "s", "home": "h"`,
				github("e", "nixpkgs", "master"), github("s", "nixpkgs", "nixos-24.05"), github("h", "home-manager", "release-22.05"))},
			"24.05 from flake.lock",
		},
		"the library alone": {files{"flake.lock": lock(`"nixpkgs": "n"`, github("n", "nixpkgs.lib", ""))}, assumed},
		"npins channel": {
			files{npins: `{"version": 3, "pins": {"nixpkgs": {"type": "Channel", "name": "nixpkgs-unstable", "url": "https://example.org/nixpkgs-25.05pre7.ab/nixexprs.tar.xz"}}}`},
			"25.05 from npins/sources.json",
		},
		"npins git": {
			files{npins: `{"version": 5, "pins": {"pkgs": {"type": "Git", "repository": {"type": "Git", "url": "https://example.org/nixpkgs.git"}, "branch": "nixos-24.11", "url": null}}}`},
			"24.11 from npins/sources.json",
		},
		"npins release": {
			files{npins: `{"version": 7, "pins": {"nixpkgs": {"type": "GitRelease", "repository": {"repo": "nixpkgs"}, "version": "23.11"}}}`},
			"23.11 from npins/sources.json",
		},
		"niv": {
			files{niv: `{"other": {"branch": 3}, "pkgs": {"repo": "nixpkgs-channels", "branch": "nixos-19.09"}}`},
			"19.09 from nix/sources.json",
		},
		"niv without a date": {
			files{"a/" + niv: `{"nixpkgs": {"branch": "nixos-unstable"}}`, "flake.lock": onBranch("nixos-23.11")},
			assumed + ", as nix/sources.json does not tell the release",
		},
		"not niv":          {files{niv: `["a"]`}, assumed},
		"a file named nix": {files{"nix": ""}, assumed},
		"flake before niv": {files{niv: `{"nixpkgs": {"branch": "nixos-19.09"}}`, "flake.lock": onBranch("nixos-23.11")}, "23.11 from flake.lock"},
	} {
		t.Run(name, func(t *testing.T) {
			c.files["a/b/default.nix"] = ""
			root := c.files.create(t)
			walked := walk.New()
			walked.Find([]string{root}, nil)
			var wg sync.WaitGroup
			for _, finder := range []*Finder{{}, {Walker: walked}} {
				for range 2 {
					wg.Go(func() {
						found, err := finder.Find(filepath.Join(root, "a/b"))
						got := fmt.Sprint(found.Release, " ", found.Source)
						if got != c.want || err != nil || found.Assumed != strings.Contains(c.want, "assumed") {
							t.Errorf("got %+v, %v; want %s", found, err, c.want)
						}
					})
				}
			}
			wg.Wait()
		})
	}
}

func TestDanglingVersionLink(t *testing.T) {
	root := files{"lib/.version": "25.11", "pkgs/top-level/all-packages.nix": ""}.create(t)
	if err := os.Symlink("nowhere", filepath.Join(root, ".version")); err != nil {
		t.Fatal(err)
	}
	if found, err := new(Finder).Find(filepath.Join(root, "pkgs")); found.Release != 2511 || err != nil {
		t.Errorf("got %+v, %v; want 25.11", found, err)
	}
}

func TestBrokenFileIsNamedWithItsFault(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"flake.lock", "", "flake.lock: it is empty"},
		{"flake.lock", "{\n<<<<<<< HEAD\n", "flake.lock: it has merge conflict markers"},
		{"flake.lock", "{}", "flake.lock: it has no root node"},
		{"flake.lock", `{"nodes": []}`, "flake.lock: it has an unexpected array at nodes"},
		{"flake.lock/x", "", "flake.lock: not a regular file"},
		{"npins/sources.json", "{\n\"pins\": {,", "npins/sources.json: line 2 is not JSON"},
		{"nix/sources.json", "{", "nix/sources.json: line 1 is not JSON"},
		{".version", "soon", `.version: "soon" is not a nixpkgs release`},
	} {
		root := files{c.name: c.text, "pkgs/top-level/all-packages.nix": ""}.create(t)
		_, err := new(Finder).Find(filepath.Join(root, "pkgs"))
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "--nixpkgs") {
			t.Errorf("%s with %q: got %v, want %s", c.name, c.text, err, c.want)
		}
	}
}
