package resolve

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
)

// This file evaluates the inputs of a flake. One of them is the project's main nixpkgs, which the
// target stands for. Any other nixpkgs is there to keep a release of its own.

func (s *search) input(flake *origin.File, name string) []term {
	outputs := flake.Outputs()
	if outputs == nil {
		return lost(flake, flake.Root)
	}
	at := Place{flake, outputs}
	switch {
	case name == "self":
		return s.evaluate(flake, outputs.Body)
	case !flake.IsNixpkgsInput(name):
		return []term{{kind: foreign, at: at, doubt: fmt.Sprintf("it comes from the flake input `%s`, whose address is not that of nixpkgs", name)}}
	case s.isMainInput(flake, name):
		return []term{topLevel(0)}
	}
	release, known := s.releaseOf(flake, name)
	if !known {
		return []term{{kind: doubtful, at: at, doubt: fmt.Sprintf("it comes from the flake input `%s`, whose release is not known", name)}}
	}
	return []term{{kind: inNixpkgs, release: release}}
}

// isMainInput reports whether an input is the one called nixpkgs or, without that, the oldest that leads there.
func (s *search) isMainInput(flake *origin.File, name string) bool {
	names := flake.NixpkgsInputs()
	if slices.Contains(names, "nixpkgs") {
		return name == "nixpkgs" || flake.Input(name).Follows == "nixpkgs" || flake.Input("nixpkgs").Follows == name
	}
	if len(names) < 2 {
		return true
	}
	own, known := s.releaseOf(flake, name)
	return known && !slices.ContainsFunc(names, func(other string) bool {
		release, known := s.releaseOf(flake, other)
		return known && release < own
	})
}

var releaseInAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:[-/=](\d\d)\.(\d\d)|/0\.(\d\d)(\d\d))(?:$|\D)`)
})

// releaseOf returns the release of an input. A numbered branch wins over the lock, which may be stale.
func (s *search) releaseOf(flake *origin.File, name string) (catalog.Release, bool) {
	input := flake.Input(name)
	if input.Follows != "" && !strings.Contains(input.Follows, "/") {
		input = flake.Input(input.Follows)
	}
	if m := releaseInAddress().FindStringSubmatch(input.Address); m != nil {
		if release, err := catalog.ParseRelease(m[1] + m[3] + "." + m[2] + m[4]); err == nil {
			return release, true
		}
	}
	if release, ok := s.lockedRelease(flake.Path, name); ok {
		return release, true
	}
	return catalog.Newest, strings.Contains(input.Address, "unstable") || strings.HasSuffix(input.Address, "/master")
}

// flakeAround returns the nearest flake at or above a file, or nil.
func (s *search) flakeAround(file *origin.File) *origin.File {
	if s.finder.Nixpkgs() != "" {
		return nil
	}
	for dir := path.Dir(file.Path); len(dir) > 1; dir = path.Dir(dir) {
		if flake := s.open(dir + "/flake.nix"); flake != nil && flake.Outputs() != nil {
			return flake
		}
	}
	return nil
}

// flakeInputs evaluates the argument under which flake-parts and its like hand on a flake's inputs, or gives nil.
func (s *search) flakeInputs(file *origin.File, argument string) []term {
	if argument != "inputs" && argument != "inputs'" {
		return nil
	}
	flake := s.flakeAround(file)
	if flake == nil {
		return nil
	}
	return []term{{kind: arguments, at: Place{flake, flake.Outputs()}}}
}

// OtherReleases returns the releases of the further nixpkgs that the file's flake has as inputs, oldest first.
func (r *Resolver) OtherReleases() []catalog.Release {
	s := r.search(withCallers)
	flake := s.flakeAround(r.file)
	if flake == nil {
		return nil
	}
	var releases []catalog.Release
	for _, name := range flake.NixpkgsInputs() {
		if release := s.input(flake, name)[0].release; release != 0 && release != r.target {
			releases = append(releases, release)
		}
	}
	slices.Sort(releases)
	return slices.Compact(releases)
}
