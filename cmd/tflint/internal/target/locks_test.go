package target

import (
	"path/filepath"
	"testing"

	"tflint/rules/catalog"
)

func TestInputRelease(t *testing.T) {
	root := files{
		"flake.lock": lock(`"nixpkgs": "n", "old": "o", "edge": "e", "same": ["old"], "home": "h"`,
			github("n", "nixpkgs", "nixos-25.05"), github("o", "nixpkgs", "nixos-22.11"), github("e", "nixpkgs", "master"),
			github("h", "home-manager", "release-22.05")),
		"damaged/flake.lock": "{",
		"unlocked/flake.nix": `{ inputs.old.url = "github:NixOS/nixpkgs/nixos-23.05"; }`,
	}.create(t)
	var locks Locks
	for _, c := range []struct {
		folder, input string
		want          catalog.Release
	}{
		{".", "nixpkgs", 2505}, {".", "old", 2211}, {".", "edge", 2411}, {".", "same", 2211},
		{".", "home", 0}, {".", "absent", 0}, {"damaged", "nixpkgs", 0}, {"unlocked", "nixpkgs", 0}, {"unlocked", "old", 2305},
	} {
		if got, ok := locks.InputRelease(filepath.Join(root, c.folder, "flake.nix"), c.input); got != c.want || ok != (c.want != 0) {
			t.Errorf("%s in %s: got %v, %t; want %v", c.input, c.folder, got, ok, c.want)
		}
	}
}
