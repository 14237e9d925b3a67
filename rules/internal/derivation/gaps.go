package derivation

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/usage"
)

// This file finds what a join lacks. A join holds only the outputs that it lists, and does not follow propagation.

// Gap is something that a join means to have, and has not.
type Gap struct {
	Join *usage.Join
	// Member is the entry that falls short, and Component its package.
	Member    usage.JoinMember
	Component *catalog.Component
	// Picks holds the outputs that each entry for the component tries; none for its default output.
	Picks [][]string
	// Folders are those of the component's bin, include and lib that are missing under Facts.
	Folders []string
	Facts   *catalog.Facts
	// Companion is set in the place of Folders if the missing files have moved to that component.
	Companion *catalog.Component
	// Breaks is set if the files are missing on the target itself, with the CUDA that the join gets there.
	Breaks bool
	// About holds the uses that the gap stands for: its member, and any that the same function maps.
	About []resolve.Use
	// Purpose is what the join is used for.
	Purpose Purpose
	// Fellows are the members, this one among them, that the join takes by their default outputs and
	// so falls short of. It is empty if this member is taken in another way.
	Fellows []usage.JoinMember
}

// Gaps returns what the joins of components lack.
func (a *Analysis) Gaps() []Gap {
	var gaps []Gap
	for _, join := range a.list().joins {
		if join.HoldsToolkit() {
			continue
		}
		gaps = append(gaps, a.outputGaps(join, a.Facts)...)
		if gap, ok := a.compilerGap(join); ok && a.PurposeOf(join) != RunPath {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// GapsBesideToolkit returns what the joins of the monolithic toolkit lack of their other members.
// Such a join is legacy code, and is judged by the split layout even on an older target.
func (a *Analysis) GapsBesideToolkit() []Gap {
	var gaps []Gap
	for _, join := range a.list().joins {
		if join.HoldsToolkit() {
			gaps = append(gaps, a.outputGaps(join, a.Layout())...)
		}
	}
	return gaps
}

// outputGaps returns a gap for each component whose outputs fall short, or one for all that a function maps.
func (a *Analysis) outputGaps(join *usage.Join, facts *catalog.Facts) []Gap {
	var gaps []*Gap
	purpose := sync.OnceValue(func() Purpose { return a.PurposeOf(join) })
	byPackage := map[string]*Gap{}
	for _, member := range join.Members {
		pkg, ok := member.Value.Package()
		if !ok || pkg.IsToolkit() {
			continue
		}
		key := strings.Join(member.Value.Path, ".")
		g := byPackage[key]
		if g == nil {
			g = &Gap{Join: join, Component: pkg.Component, Member: member, Facts: facts, Purpose: purpose()}
			for _, output := range join.ExtraOutputs(a.File) {
				g.Picks = append(g.Picks, []string{output})
			}
			byPackage[key], gaps = g, append(gaps, g)
		}
		g.add(member)
	}
	var found []Gap
	var fellows []usage.JoinMember
	byMapping := map[*usage.Mapping]int{}
	for _, g := range gaps {
		if g.Folders = g.lackedOn(facts); len(g.Folders) == 0 {
			continue
		}
		if g.IsHeadless() && a.hasHeadersElsewhere(g) {
			continue
		}
		// A root may be there for its libraries alone.
		g.Breaks = len(g.lackedOn(a.Facts)) > 0 && !g.IsHeadless()
		if g.isBare() {
			fellows = append(fellows, g.Member)
		}
		at, isKnown := byMapping[g.Member.Mapping]
		if !isKnown || g.Member.Mapping == nil {
			at, found = len(found), append(found, *g)
			byMapping[g.Member.Mapping] = at
		}
		found[at].About = append(found[at].About, a.AboutPackage(g.Member.Package)...)
	}
	for i := range found {
		if found[i].isBare() {
			found[i].Fellows = fellows
		}
	}
	return found
}

// everything stands for a function that is not understood, and is trusted to take what it needs.
var everything = [][]string{{"bin"}, {"dev"}, {"include"}, {"lib"}, {"static"}}

func (g *Gap) add(member usage.JoinMember) {
	picks := [][]string{member.Value.Getter}
	switch {
	case member.Value.Output != "":
		picks = [][]string{{member.Value.Output}}
	case member.Value.Getter != nil || member.Mapping == nil:
	case member.Mapping.Opaque:
		picks = everything
	default:
		picks = member.Mapping.Picks
	}
	if Takes(picks, "dev") {
		g.Member = member
	}
	g.Picks = append(g.Picks, picks...)
}

// Takes reports whether an output is the first choice of one of some picks.
func Takes(picks [][]string, output string) bool {
	return slices.ContainsFunc(picks, func(tried []string) bool { return len(tried) > 0 && tried[0] == output })
}

// IsDefaultOnly reports whether the join takes the component as it was when one output held it all.
func (g *Gap) IsDefaultOnly() bool {
	return !slices.ContainsFunc(g.Picks, func(tried []string) bool { return len(tried) > 0 && tried[0] != "out" })
}

func (g *Gap) isBare() bool {
	return g.IsDefaultOnly() && g.Member.Value.IsBare() && g.Member.Mapping == nil
}

// SuitsMapping reports whether the gap is one that a function for all outputs closes well. That takes
// the archives too, which for a lone library such as cudnn are too large to add unasked.
func (g *Gap) SuitsMapping() bool {
	return len(g.Fellows) > 1 || len(g.Fellows) == 1 && !g.Component.Separate
}

// IsHeadless reports whether the join is a root, and takes the component's libraries but neither of the outputs for building with it.
func (g *Gap) IsHeadless() bool {
	return g.Purpose == Root && Takes(g.Picks, "lib") && !Takes(g.Picks, "dev") && !Takes(g.Picks, "include")
}

// lackedOn returns the folders that the join means to have of the component, and has not.
func (g *Gap) lackedOn(facts *catalog.Facts) []string {
	var wanted []string
	switch {
	case g.IsDefaultOnly() && g.Purpose == RunPath:
		wanted = []string{"lib"}
	case g.IsDefaultOnly():
		wanted = []string{"bin", "include", "lib"}
	case Takes(g.Picks, "dev"), g.IsHeadless():
		wanted = []string{"include"}
	}
	return slices.DeleteFunc(wanted, func(folder string) bool {
		_, known := facts.OutputHolding(g.Component, folder)
		return !known || slices.ContainsFunc(g.Picks, func(tried []string) bool {
			return facts.Holds(g.Component, facts.Pick(g.Component, tried...), folder)
		})
	})
}

// Span is what to mark: the function that picks the outputs, or else the member.
func (g Gap) Span() nixparse.Span {
	if mapping := g.Member.Mapping; mapping != nil && g.Companion == nil {
		return mapping.Call.Func.Span()
	}
	return g.Member.Expr.Span()
}

// compilerGap finds a join that has the headers of cuda_nvcc, but not cuda_crt, to which CUDA 13 moves some.
func (a *Analysis) compilerGap(join *usage.Join) (Gap, bool) {
	crt, _ := catalog.ComponentNamed("cuda_crt")
	var nvcc *usage.JoinMember
	for i, member := range join.Members {
		switch pkg, _ := member.Value.Package(); {
		case pkg.Component == crt:
			return Gap{}, false
		case pkg.Family == "cuda_nvcc" && takesHeaders(member) && !a.isOnlyBefore(member, crt.CUDA.From):
			nvcc = &join.Members[i]
		}
	}
	if nvcc == nil || join.Partial || !slices.ContainsFunc(a.Facts.CUDA.Versions, crt.CUDA.Contains) {
		return Gap{}, false
	}
	about := a.AboutPackage(nvcc.Package)
	pins := a.Sources(about).Versions()
	breaks := slices.ContainsFunc(pins, func(pin catalog.Version) bool { return crt.CUDA.Contains(cmp.Or(pin, a.Facts.CUDA.Default)) })
	gap := Gap{Join: join, Member: *nvcc, Companion: crt, Facts: a.Facts, Breaks: breaks, About: about}
	return gap, slices.ContainsFunc(a.PossibleCUDA(pins...), crt.CUDA.Contains)
}

// takesHeaders tells a member that is there for its headers too from one that is there for a tool.
func takesHeaders(member usage.JoinMember) bool {
	picks := [][]string{member.Value.Getter}
	if member.Mapping != nil && !member.Mapping.Opaque {
		picks = member.Mapping.Picks
	}
	return slices.ContainsFunc(picks, func(tried []string) bool { return len(tried) == 0 || tried[0] != "bin" && tried[0] != "lib" })
}

// isOnlyBefore reports whether a test such as `cudaOlder "12"` keeps a member from a CUDA version and all after it.
func (a *Analysis) isOnlyBefore(member usage.JoinMember, version catalog.Version) bool {
	excludes := func(c guard.Condition) bool {
		test, ok := c.Expr.(*nixparse.Apply)
		if !ok {
			return false
		}
		name := origin.FunctionName(test)
		isOlder := (name == "cudaOlder" || name == "versionOlder") && !c.Negated || (name == "cudaAtLeast" || name == "versionAtLeast") && c.Negated
		bound, err := catalog.ParseVersion(a.File.Of(test.Args[len(test.Args)-1]).Text)
		return isOlder && err == nil && bound.Compare(version) <= 0 && strings.Contains(a.File.Text(test), "cuda")
	}
	n := nixparse.Node(member.Expr)
	// The condition may stand at the name of the member's list.
	if member.Guard != nil && !member.Guard.Span().Contains(n.Span()) {
		n = member.Guard
		if call, ok := n.(*nixparse.Apply); ok && guard.IsConditional(call) {
			n = call.Args[1]
		}
	}
	for ; n != nil; n = n.Parent() {
		if slices.ContainsFunc(guard.On(n), func(c guard.Condition) bool { return slices.ContainsFunc(c.Conjuncts(), excludes) }) {
			return true
		}
	}
	return false
}
