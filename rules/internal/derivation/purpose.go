package derivation

import (
	"path"
	"regexp"
	"slices"
	"sync"

	"tflint/nixparse"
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
	switch ends := a.endsOfJoin(join); {
	case slices.ContainsFunc(ends, isRoot):
		return Root
	case usage.Member(a.File, join.Sets, "postBuild") == nil && a.ServesOnlyRunPath(join.Call):
		return RunPath
	}
	return Anything
}

func (a *Analysis) endsOfJoin(join *usage.Join) []usage.End {
	return a.Ends(join.Call, join.Call.Span().Start)
}

// ServesOnlyRunPath reports whether nothing but the dynamic loader looks into a package or a join.
func (a *Analysis) ServesOnlyRunPath(e nixparse.Expr) bool {
	isLoaded := false
	for _, end := range a.Ends(e, e.Span().Start) {
		folder, place := path.Clean(end.Path), DriverEnd{End: end}
		role := place.roleInList()
		if end.IsText {
			role = place.roleInText()
		}
		switch {
		case end.IsComment, end.IsNamed && role == Elsewhere:
		case end.IsText && folder != "lib" && folder != "lib64":
			return false
		// A library path is for the loader unless the linker gets it, which may want archives and stubs.
		case role == OnRunPath, role == OnLibraryPath, role == ForNixLD, role == Elsewhere && end.List != nil:
			isLoaded = true
		default:
			return false
		}
	}
	return isLoaded
}

// rootName matches the name of a variable or option for the root of the toolkit, or of a library beside it.
var rootName = sync.OnceValue(func() *regexp.Regexp {
	const subject = `(?:cuda|cudnn|nccl|cupti|cutensor|tensorrt)`
	return regexp.MustCompile(`(?i)(?:` + subject + `[_-]?(?:toolkit|install|sdk)?[_-]?(?:home|root|paths?|dir|root_dir)|^--with-` + subject + `)$`)
})

func isRoot(end usage.End) bool {
	if end.Path != "" || end.IsComment {
		return path.Clean(end.Path) == "include" && !end.IsComment
	}
	return rootName().MatchString(end.Variable) || rootName().MatchString(end.Option)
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
	others := a.endsOfJoin(other)
	return slices.ContainsFunc(a.endsOfJoin(one), func(end usage.End) bool {
		return isRoot(end) && slices.ContainsFunc(others, func(beside usage.End) bool { return end.SharesValue(&beside) })
	})
}

// MappedJoins returns how many joins of the file would have a function take all the outputs of their members.
func (a *Analysis) MappedJoins() int {
	count := 0
	for _, join := range a.list().joins {
		if a.PurposeOf(join) == RunPath {
			continue
		}
		if join.HoldsToolkit() {
			count++
		}
		if slices.ContainsFunc(a.outputGaps(join, a.Layout()), func(g Gap) bool { return g.SuitsMapping() }) {
			count++
		}
	}
	return count
}
