package derivation

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/usage"
)

// This file describes the uses of the monolithic cudatoolkit: its joins, and the paths into it.

// ToolkitJoin is a join that holds cudatoolkit or its outputs.
type ToolkitJoin struct {
	*usage.Join
	// Outputs are the members that are the toolkit, and Toolkit the value of the last.
	Outputs []usage.JoinMember
	Toolkit origin.Value
	// About holds the use of each of Outputs.
	About []resolve.Use
	// Workarounds are the members that are paths into the toolkit's targets folder.
	Workarounds []nixparse.Expr
	// Binding is the let binding that the join is the value of, or nil.
	Binding *scope.Binding
}

// ToolkitJoins returns those of the file, in source order.
func (a *Analysis) ToolkitJoins() []*ToolkitJoin {
	var joins []*ToolkitJoin
	for _, join := range a.list().joins {
		if join.HoldsToolkit() {
			joins = append(joins, a.takeApart(join))
		}
	}
	return joins
}

func (a *Analysis) takeApart(join *usage.Join) *ToolkitJoin {
	j := &ToolkitJoin{Join: join}
	for _, member := range join.Members {
		if member.Value.IsToolkit() {
			j.Outputs, j.Toolkit = append(j.Outputs, member), member.Value
			j.About = append(j.About, a.AboutPackage(member.Package)...)
		} else if uses := origin.Within(a.Packages(), member.Expr); len(uses) == 1 && uses[0].IsToolkit() &&
			strings.HasPrefix(usage.Of(a.File, uses[0].Expr).Path, "targets") {
			j.Workarounds = append(j.Workarounds, member.Expr)
		}
	}
	j.Binding = usage.LetVariable(a.File, usage.WholeValue(join.Call))
	return j
}

// IsForTensorFlow reports whether TensorFlow's configuration, which JAX shares, gets a join.
func (a *Analysis) IsForTensorFlow(j *ToolkitJoin) bool {
	return usage.Reaches(a.File, j.Call, usage.Names("TF_CUDA_PATHS")) ||
		usage.Reaches(a.File, j.Call, usage.Names("CUDA_TOOLKIT_PATH")) && a.configuresTensorFlow(j.Call)
}

// TensorFlowComponentsFor returns the components for a join that TensorFlow is built with or loads from, or else nil.
func (a *Analysis) TensorFlowComponentsFor(j *ToolkitJoin) []catalog.Member {
	if a.IsForTensorFlow(j) {
		return a.withNamed(a.Facts.TensorFlowComponents(), j.Call)
	}
	if d := a.DerivationOf(j.Call); d != nil && d.TensorFlowName != nil && a.PurposeOf(j.Join) == RunPath {
		return a.loadedBy(d, j.Call)
	}
	return nil
}

// AllComponentsFor returns what the toolkit in a join holds, and the components whose files the derivation names.
func (a *Analysis) AllComponentsFor(j *ToolkitJoin) []catalog.Member {
	return a.withNamed(a.Facts.ToolkitComponents(), j.Call)
}

// withNamed adds to a list the components whose files the derivation around a node names itself.
func (a *Analysis) withNamed(members []catalog.Member, n nixparse.Node) []catalog.Member {
	d := a.DerivationOf(n)
	if _, known := a.named[d]; !known {
		if a.named == nil {
			a.named = map[*Derivation][]catalog.Need{}
		}
		a.named[d] = a.Facts.Needs(a.evidenceIn(a.ExtentOf(n)), catalog.Version{})
	}
	for _, need := range a.named[d] {
		isListed := slices.ContainsFunc(members, func(member catalog.Member) bool { return member.Component == need.Component })
		if !isListed && !need.Component.Separate && need.Verified && need.Evidence[0].Through == "" {
			members = append(members, catalog.Member{Component: need.Component, Reason: need.Reason})
		}
	}
	return members
}

// configuresTensorFlow reports whether the derivation around a node runs TensorFlow's configuration, as JAX's does too.
func (a *Analysis) configuresTensorFlow(n nixparse.Node) bool {
	return slices.ContainsFunc(a.ExtentOf(n), func(part nixparse.Node) bool { return strings.Contains(a.File.Text(part), "TF_NEED_CUDA") })
}

// Libraries returns those of some members that hold a library for the dynamic loader.
func (a *Analysis) Libraries(members []catalog.Member) []catalog.Member {
	return slices.DeleteFunc(slices.Clone(members), func(member catalog.Member) bool {
		_, hasLibraries := a.HomeOf(member.Component, "lib")
		return member.BuildHost || !hasLibraries
	})
}

// IsInToolkitJoin reports whether a use of the toolkit is an output or a workaround of a [ToolkitJoin].
func (a *Analysis) IsInToolkitJoin(pkg *PackageUse) bool {
	for n := nixparse.Node(pkg.Expr); n != nil; n = n.Parent() {
		if e, ok := n.(nixparse.Expr); ok && a.JoinOf(e) != nil {
			return a.JoinOf(e).HoldsToolkit() && (e == pkg.Expr || strings.HasPrefix(usage.Of(a.File, pkg.Expr).Path, "targets"))
		}
	}
	return false
}

// HomeOf returns where a component of the toolkit keeps a path.
func (a *Analysis) HomeOf(component *catalog.Component, path string) (catalog.Location, bool) {
	if component == nil || component.Separate {
		return catalog.Location{}, false
	}
	// The getters that are right from 24.11 on are harmless before.
	return a.Layout().OutputHolding(component, path)
}

// IsContinued reports whether more of a path follows what is written: a variable, or a shell's choice in braces.
func IsContinued(file *origin.File, use usage.Use) bool {
	return use.PathSpan.End > 0 && int(use.PathSpan.End) < len(file.Source) && strings.IndexByte("${-_", file.Source[use.PathSpan.End]) >= 0
}

// IsCutShort reports whether the last name of a path is only the start of one.
func IsCutShort(file *origin.File, use usage.Use) bool {
	return IsContinued(file, use) && !strings.HasSuffix(use.Path, "/")
}
