package derivation

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file says what a join is for, which decides the outputs that it needs.

// Purpose is what a file does with a join.
type Purpose uint8

// The purposes.
const (
	Anything Purpose = iota // not known; a join that the file hands on may serve anything
	RunPath                 // only the dynamic loader looks into it, so it needs only shared libraries
	Root                    // a build looks for headers and libraries below it, as below CUDA_HOME
)

// PurposeOf returns that of a join.
func (a *Analysis) PurposeOf(join *usage.Join) Purpose {
	destinations := usage.Destinations(a.File, join.Call)
	switch {
	case slices.ContainsFunc(destinations, a.isRoot):
		return Root
	case len(destinations) > 0 && usage.Member(a.File, join.Sets, "postBuild") == nil &&
		!slices.ContainsFunc(destinations, func(to usage.Destination) bool { return !a.isRunPath(to) }):
		return RunPath
	}
	return Anything
}

// rootSetting matches the name of a variable or flag for the root of a library, and what may stand between that and its value.
var rootSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:(?:cuda|cudnn|nccl|cupti|cutensor|tensorrt)[_-]?(?:toolkit|install|sdk)?[_-]?(?:home|root|path|paths|dir|root_dir)|` +
		`--with-(?:cuda|cudnn|nccl))(?::\w+)?(?:[=\s"'\\]+(?:\S*[,:;])?)?$`)
})

func (a *Analysis) isRoot(to usage.Destination) bool {
	if to.Kind == usage.Path {
		return path.Clean(to.Path) == "include"
	}
	_, isInherited := to.At.(*nixparse.Attr)
	return (to.Kind == usage.Root || isInherited) && rootSetting().MatchString(a.settingOf(to))
}

// settingOf returns the name or the text that says what a root is given to.
func (a *Analysis) settingOf(to usage.Destination) string {
	if name, ok := to.At.(*nixparse.Attr); ok {
		return name.Name
	}
	if to.Interpolation != nil {
		if lead := usage.Lead(a.File, to.Interpolation); rootSetting().MatchString(lead) {
			return lead
		}
	}
	for n := to.At; n != nil; n = n.Parent() {
		if call, ok := n.(*nixparse.Apply); ok && origin.FunctionName(call) == "cmakeFeature" {
			return a.File.Of(call.Args[0]).Text
		}
	}
	return origin.BoundName(to.At)
}

// hasHeadersElsewhere reports whether the derivation of a root gets a component's headers in another way.
func (a *Analysis) hasHeadersElsewhere(g *Gap) bool {
	return slices.ContainsFunc(a.OutputUses(), func(use OutputUse) bool {
		gives := use.Kind == usage.Input && use.Value.IsBare() || !use.LacksOn(g.Facts, "include") || use.AsksFor("dev") && use.Kind == usage.Input
		if use.Component != g.Component || !gives {
			return false
		}
		if other := a.JoinOf(use.Expr); other != nil {
			return a.shareSetting(g.Join, other)
		}
		return a.DerivationOf(use.Expr) == a.DerivationOf(g.Join.Call)
	})
}

// shareSetting reports whether two joins stand in one list of roots, such as TF_CUDA_PATHS.
func (a *Analysis) shareSetting(one, other *usage.Join) bool {
	return slices.ContainsFunc(usage.Destinations(a.File, one.Call), func(to usage.Destination) bool {
		return slices.ContainsFunc(usage.Destinations(a.File, other.Call), func(beside usage.Destination) bool {
			return to.Interpolation != nil && beside.Interpolation != nil && to.Interpolation.Parent() == beside.Interpolation.Parent()
		})
	})
}

func (a *Analysis) isRunPath(to usage.Destination) bool {
	e, ok := to.At.(nixparse.Expr)
	// The linker may want archives and stubs.
	if !ok || usage.Reaches(a.File, e, isForLinker) {
		return false
	}
	if to.Kind != usage.Path {
		return to.Kind == usage.LibraryPath || to.Kind == usage.Other && usage.Reaches(a.File, e, usage.Names("runtimeDependencies"))
	}
	onward, _ := usage.Onward(a.File, e)
	folder := path.Clean(to.Path)
	return (folder == "lib" || folder == "lib64") && len(onward) == 0 && !IsContinued(a.File, to.Use) && a.IsSearched(e)
}

func isForLinker(setting string) bool {
	setting = strings.ReplaceAll(setting, "LD_LIBRARY_PATH", "")
	return strings.Contains(setting, "LIBRARY_PATH") || strings.Contains(setting, "-L")
}

// MappedJoins returns how many joins of the file are to have a function take all the outputs of their members.
func (a *Analysis) MappedJoins() int {
	count := 0
	for _, join := range a.list().joins {
		if a.PurposeOf(join) == RunPath {
			continue
		}
		if join.HoldsToolkit() {
			count++
		}
		if slices.ContainsFunc(a.outputGaps(join, a.Layout()), func(g Gap) bool { return len(g.Fellows) > 1 }) {
			count++
		}
	}
	return count
}
