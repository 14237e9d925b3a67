package derivation

import (
	"regexp"
	"slices"
	"strings"
	"sync"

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
	asksForCUDA := func(part nixparse.Node) bool { return strings.Contains(a.File.Text(part), "TF_NEED_CUDA") }
	return usage.Reaches(a.File, j.Call, usage.Names("TF_CUDA_PATHS")) ||
		usage.Reaches(a.File, j.Call, usage.Names("CUDA_TOOLKIT_PATH")) && slices.ContainsFunc(a.ExtentOf(j.Call), asksForCUDA)
}

// ComponentsFor returns the components that can stand in for the toolkit in a join: the usual list,
// and those whose files the derivation names.
func (a *Analysis) ComponentsFor(j *ToolkitJoin) []catalog.Member {
	members := a.Facts.ToolkitComponents()
	if a.IsForTensorFlow(j) {
		members = a.Facts.TensorFlowComponents()
	}
	for _, file := range a.namedFiles(j) {
		owner, ok := catalog.OwnerOf(file, catalog.Version{})
		if ok && !owner.Component.Separate && owner.Source.Verified &&
			!slices.ContainsFunc(members, func(member catalog.Member) bool { return member.Component == owner.Component }) {
			members = append(members, catalog.Member{Component: owner.Component, Reason: file[strings.LastIndexByte(file, '/')+1:]})
		}
	}
	return members
}

var fileName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s"'=,])-l(\w+)|\b(lib[\w-]+\.(?:so|a))\b|\b(\w+\.h)\b`)
})

// namedFiles returns the toolkit paths that a join's derivation names: below the join, or by a library's or header's name.
func (a *Analysis) namedFiles(j *ToolkitJoin) []string {
	var files []string
	if j.Binding != nil {
		for _, use := range a.File.Scopes.Uses(j.Binding) {
			if variable, ok := use.(*nixparse.Var); ok {
				files = append(files, usage.Of(a.File, variable).Path)
			}
		}
	}
	return append(files, a.filesInText(j.Call)...)
}

func (a *Analysis) filesInText(call *nixparse.Apply) []string {
	d := a.DerivationOf(call)
	if known, ok := a.filesNamed[d]; ok {
		return known
	}
	var files []string
	for _, part := range a.ExtentOf(call) {
		usage.EachText(part, func(text *nixparse.Text) {
			for _, match := range fileName().FindAllStringSubmatch(text.Raw, -1) {
				switch {
				case match[1] != "":
					files = append(files, "lib/lib"+match[1]+".so")
				case match[2] != "":
					files = append(files, "lib/"+match[2])
				default:
					files = append(files, "include/"+match[3])
				}
			}
		})
	}
	if a.filesNamed == nil {
		a.filesNamed = map[*Derivation][]string{}
	}
	a.filesNamed[d] = files
	return files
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
