package emit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file rewrites a join of the monolithic toolkit into one of components.

const (
	componentsName = "cudaComponents"
	mergedJoinName = "cudatoolkitDevMerged"
)

type joinRewrite struct {
	*Writer
	*derivation.ToolkitJoin
}

// ComponentJoin binds a list of the components that a join needs, and has the join hold their outputs.
func (w *Writer) ComponentJoin(fix *rewrite.Fix, join *derivation.ToolkitJoin) error {
	j := &joinRewrite{w, join}
	for _, member := range j.Outputs {
		switch {
		case member.Shared != nil:
			return errors.New("other code uses the list that holds the toolkit; give the join a list of its own, then fix again")
		case member.Mapping != nil && member.Mapping.Call != nil:
			return errors.New("a function chooses the toolkit's outputs; list them, then fix again")
		case !member.Value.Is(j.Toolkit.Path...):
			return errors.New("the join holds two different toolkits")
		}
	}
	if j.needsItself() {
		return errors.New("the join's name or paths refer to the join itself")
	}
	if !j.Code.IsForTensorFlow(join) {
		j.edit(fix).Note(componentsName + " lists all that cudatoolkit holds, and can be trimmed")
	}
	for _, member := range j.Outputs {
		j.Need.WillDrop(member.Expr)
	}
	need.DropAliases(fix, j.File, j.Call)
	if j.Binding != nil {
		definition, _ := j.Binding.Decl.Parent().(nixparse.Binding)
		if err := j.Need.Shared(fix, j.Call, "in its let", func(fix *rewrite.Fix) error { return j.planAt(fix, need.Before(definition)) }); err == nil {
			return nil
		}
	}
	return j.Need.AtHost(fix, j.Call, j.planAt)
}

// needsItself reports whether the join's own name is used in what the fix would rewrite.
func (j *joinRewrite) needsItself() bool {
	name := usage.ValueOf(j.File, usage.Member(j.File, j.Sets, "name"))
	return j.Binding != nil && slices.ContainsFunc(j.File.Scopes.Uses(j.Binding), func(use nixparse.Node) bool {
		return j.Call.Func.Span().Contains(use.Span()) || j.Paths.Span().Contains(use.Span()) ||
			name != nil && name.Span().Contains(use.Span())
	})
}

// planAt binds the components at a host, and rewrites the join.
func (j *joinRewrite) planAt(fix *rewrite.Fix, host need.Host) error {
	edit := j.edit(fix)
	set, err := j.componentSet(fix, host.At)
	if err != nil {
		return err
	}
	lib, err := j.Need.Lib(fix, host.At, j.Toolkit)
	if err != nil {
		return err
	}
	list := j.componentList(cudaSet{Writer: j.Writer, code: set, with: host.At}, lib)
	components := j.Need.NewName(j.File, componentsName, host.Scope, list)
	host.Bind(edit, components, components+" ="+list+";")

	if j.Binding == nil && j.isPlain() {
		if builder, ok := j.spellBuilder(host.At); ok {
			code := j.plainJoin(builder, set, lib, components)
			name := j.Need.NewName(j.File, mergedJoinName, host.Scope, code)
			host.Bind(edit, name, name+" = "+code+";")
			edit.ReplaceWithComments(j.Call, name)
			return nil
		}
	}
	if j.Binding != nil {
		j.rename(fix)
	}
	// Code between the host and the join may hide these names.
	if set, err = j.componentSet(fix, j.Call); err != nil {
		set = ""
	}
	if lib, err = j.Need.Lib(fix, j.Call, j.Toolkit); err != nil {
		return err
	}
	if j.isPlain() && set != "" {
		edit.ReplaceWithComments(j.Call, j.plainJoin(j.File.Text(j.Call.Func), set, lib, components))
		return nil
	}
	return j.rewriteInPlace(fix, set, components)
}

// componentSet returns code for the package set that has the toolkit's components.
func (j *joinRewrite) componentSet(fix *rewrite.Fix, at nixparse.Node) (string, error) {
	return j.Need.SetOf(fix, at, j.About[len(j.About)-1], j.Toolkit, true)
}

// spellBuilder returns code for the join's function that is valid at a place.
func (j *joinRewrite) spellBuilder(at nixparse.Node) (string, bool) {
	if code, ok := j.File.Spell(origin.Ref{Expr: j.Call.Func}, at); ok {
		return code, true
	}
	holder, ok := j.File.Spell(j.File.Of(j.Call.Func).Holder, at)
	return holder + "." + j.Builder, ok
}

// isPlain reports whether the join is a name and the toolkit, and nothing else.
func (j *joinRewrite) isPlain() bool {
	args, ok := nixparse.Unparen(j.Call.Args[0]).(*nixparse.Set)
	if !ok || j.Builder != "symlinkJoin" || j.Partial || len(j.Outputs)+len(j.Workarounds) < len(j.Members) ||
		!args.Span().Contains(j.Paths.Span()) || j.isConditional() {
		return false
	}
	return !slices.ContainsFunc(args.Bindings, func(binding nixparse.Binding) bool {
		return slices.ContainsFunc(binding.Declares(), func(name *nixparse.Attr) bool { return name.Name != "name" && name.Name != "paths" })
	})
}

func (j *joinRewrite) isConditional() bool {
	return slices.ContainsFunc(j.Outputs, func(member usage.JoinMember) bool { return member.Guard != nil })
}

func derivationName(set string) string {
	return `"cuda-${` + set + `.cudaMajorMinorVersion}-dev-merged"`
}

// plainJoin writes the new join. The comments of the old one come along, but for the workaround's.
func (j *joinRewrite) plainJoin(builder, set, lib, components string) string {
	lines := []string{"name = " + derivationName(set) + ";"}
	gone := j.workaroundComments()
	for _, comment := range j.File.CommentsIn(j.Call.Span()) {
		if !slices.Contains(gone, comment) {
			lines = append(lines, j.File.Comment(comment))
		}
	}
	lines = append(lines, "paths = "+j.allOutputs(lib)+components+";")
	return builder + " {\n" + indented(strings.Join(lines, "\n")) + "\n}"
}

// rename gives the join's let binding its new name, and has the uses follow.
func (j *joinRewrite) rename(fix *rewrite.Fix) {
	edit := j.edit(fix)
	for _, comment := range j.reminders() {
		edit.RemoveComment(comment)
	}
	name := j.Binding.Name
	if !strings.HasPrefix(name, mergedJoinName) {
		name = j.Need.NewName(j.File, mergedJoinName, j.Binding.Owner, j.Binding.Name)
		edit.Splice(j.Binding.Decl.Span(), name)
	}
	// A postBuild may make the folders that the components lack.
	keepsFolders := usage.Member(j.File, j.Sets, "postBuild") != nil
	for _, use := range j.File.Scopes.Uses(j.Binding) {
		if name != j.Binding.Name {
			need.ReplaceReference(edit, use, name)
		}
		if variable, ok := use.(*nixparse.Var); ok && !keepsFolders {
			path := usage.Of(j.File, variable)
			if moved, ok := catalog.MovedPath(path.Path); ok && moved.Source.Verified && path.PathSpan.Start < path.PathSpan.End {
				edit.Splice(path.PathSpan, strings.TrimSuffix("/"+moved.Path, "/"))
			}
		}
	}
}

// componentList writes what follows `cudaComponents =`. A component that only some of the possible
// CUDA versions have goes under a guard.
func (j *joinRewrite) componentList(set cudaSet, lib string) string {
	pkg, _ := j.Toolkit.Package()
	pin := pkg.CUDA
	if j.Toolkit.IsArgument || j.Need.MovePins && pin != j.Need.CUDA {
		pin = catalog.Version{}
	}
	possible := j.Code.PossibleCUDA(pin)
	if len(possible) == 0 {
		possible = j.Code.PossibleCUDA(catalog.Version{})
	}
	var always, guarded []string
	for _, member := range j.Code.ComponentsFor(j.ToolkitJoin) {
		if !slices.ContainsFunc(possible, member.Component.CUDA.Contains) {
			continue
		}
		item := set.component(member.Component)
		if member.BuildHost {
			item = fmt.Sprintf("(%s.__spliced.buildHost or %s)", item, item)
		}
		if test := set.inRange(lib, member.Component.CUDA, possible); test != "" {
			guarded = append(guarded, fmt.Sprintf("++ %s.optionals (%s) [ %s ]", lib, test, item))
		} else if member.Reason != "" {
			always = append(always, item+" # "+member.Reason)
		} else {
			always = append(always, item)
		}
	}
	with := "with " + set.code + ";"
	if len(guarded) == 0 {
		return " " + with + " " + List(always)
	}
	return "\n" + indented(strings.Join(slices.Concat([]string{with, List(always)}, guarded), "\n"))
}
