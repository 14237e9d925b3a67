package resolve

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tflint/nixparse"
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
		return []term{{kind: ownFlake, at: at}}
	case !flake.IsNixpkgsInput(name):
		other := term{kind: foreign, at: at, doubt: fmt.Sprintf("it comes from the flake input `%s`, whose address is not that of nixpkgs", name)}
		if namesCUDA(name) || namesCUDA(flake.Input(name).Address) {
			other.flags = aboutCUDA
		}
		return []term{other}
	case s.isMainInput(flake, name):
		return []term{topLevel(0)}
	}
	release, known := s.releaseOf(flake, name)
	if !known {
		return []term{{kind: doubtful, at: at, doubt: fmt.Sprintf("it comes from the flake input `%s`, whose release is not known", name)}}
	}
	return []term{{kind: inNixpkgs, release: release}}
}

// namesCUDA reports whether a name or an address shows that something is about CUDA.
func namesCUDA(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"cuda", "cudnn", "nvidia", "jetpack"}, func(word string) bool { return strings.Contains(text, word) })
}

// inOwnFlake evaluates `self.name`.
func (s *search) inOwnFlake(flake *origin.File, name string, how manner) []term {
	at := Place{flake, flake.Outputs()}
	switch name {
	case "inputs":
		return []term{{kind: arguments, at: at}}
	case "outputs":
		return []term{{kind: ownFlake, at: at}}
	}
	return each(s.evaluate(flake, flake.Outputs().Body), func(outputs term) []term {
		return changed(s.find(outputs, name, how), func(t *term) {
			if t.kind == foreign && outputs.bottom().kind == foreign && t.defined.Node == nil {
				// Another flake's function puts the outputs together, but they are the project's.
				*t = term{kind: doubtful, at: at, doubt: fmt.Sprintf("it is not in view what the outputs at %s hold", s.Where(at))}
			}
		})
	})
}

// isForEachSystem reports whether a call is of a function of flake-utils that turns `name` into `name.${system}`.
func isForEachSystem(call *nixparse.Apply) bool {
	name := origin.FunctionName(call)
	return name == "eachDefaultSystem" && len(call.Args) == 1 || name == "eachSystem" && len(call.Args) == 2
}

func (s *search) inPerSystem(set term, name string, how manner) []term {
	function, _ := set.at.Node.(nixparse.Expr)
	outputs := s.result(s.evaluate(set.at.File, function))
	if set.path != "" {
		// Whatever the name, it is a system.
		return s.attribute(outputs, set.path)
	}
	return each(outputs, func(output term) []term {
		return changed(s.find(output, name, how), func(t *term) {
			if t.kind != absent && t.kind != unlisted {
				*t = term{kind: perSystem, at: set.at, path: name}
			}
		})
	})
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
