package rules_test

import (
	"fmt"
	"slices"
	"testing"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules"
	"tflint/rules/catalog"
)

// alone is a project without other files.
type alone struct{}

func (alone) Open(string) *rewrite.File         { return nil }
func (alone) Referrers(string) []string         { return nil }
func (alone) Mentioning(string) []string        { return nil }
func (alone) Edition() int                      { return 0 }
func (alone) Nixpkgs() string                   { return "" }
func (alone) Locked(string, *rules.Rule) string { return "" }
func (alone) Display(path string) string        { return path }

func findings(t *testing.T, code string, target rules.Target) []rules.Finding {
	t.Helper()
	tree, err := nixparse.Parse("{ lib, pkgs, cudaPackages }: " + code)
	if err != nil {
		t.Fatal(err)
	}
	return rules.NewChecker(alone{}).Check(rewrite.NewFile("/default.nix", tree), target, rules.All())
}

func TestTheTargetsFactsDecide(t *testing.T) {
	const code = "pkgs.cudaPackages_12_6"
	facts := catalog.BuiltIn(2605)
	target := rules.Target{Release: facts.Release, Facts: facts}
	if found := findings(t, code, target); len(found) > 0 {
		t.Errorf("a version on offer draws %q", found[0].Message)
	}
	facts.CUDA.Versions = facts.CUDA.Versions[1:]
	if found := findings(t, code, target); len(found) != 1 || found[0].Rule.Name != "removed-attribute" {
		t.Errorf("a version that the facts lack draws %v", found)
	}
}

// A path into the toolkit goes to a component only on the word of a verified row.
func TestNoPathMovesByAnUnverifiedRow(t *testing.T) {
	seen, fixed := map[bool]int{}, map[bool]bool{}
	for _, path := range []string{"bin/nvcc", "nvvm/libdevice", "include/cuda.h", "lib/libcublas.so", "bin/compute-sanitizer", "include/nvblas.h", "bin/nsys"} {
		owner, ok := catalog.OwnerOf(path, catalog.Version{})
		if !ok {
			t.Fatalf("no row has %s", path)
		}
		seen[owner.Source.Verified]++
		found := findings(t, fmt.Sprintf(`"${cudaPackages.cudatoolkit}/%s"`, path), rules.Target{Release: 2605})
		isFixed := slices.ContainsFunc(found, func(f rules.Finding) bool {
			_, declined := f.Fix()
			return declined == nil
		})
		fixed[owner.Source.Verified] = fixed[owner.Source.Verified] || isFixed
		if len(found) == 0 || isFixed && !owner.Source.Verified {
			t.Errorf("%s: %d findings, fixed: %t, verified: %t", path, len(found), isFixed, owner.Source.Verified)
		}
	}
	if !fixed[true] || seen[false] == 0 {
		t.Errorf("some paths should be fixed and some have an unverified row, but %v are fixed of %v", fixed, seen)
	}
}

// A versioned name moves under its package set only if that set is known to exist.
func TestNoNameMovesByAnUnverifiedOffer(t *testing.T) {
	facts := catalog.BuiltIn(2605)
	facts.CUDA.Versions = append(slices.Clone(facts.CUDA.Versions), catalog.Version{Major: 14, HasMinor: true})
	for _, isVerified := range []bool{false, true} {
		facts.CUDA.Source.Verified = isVerified
		found := findings(t, "pkgs.cudatoolkit_14_0", rules.Target{Release: facts.Release, Facts: facts})
		if len(found) == 0 || slices.ContainsFunc(found, rules.Finding.Fixable) != isVerified {
			t.Errorf("with a row that is verified: %t, the fix is not as sure", isVerified)
		}
	}
}
