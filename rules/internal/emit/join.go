package emit

import (
	"errors"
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

type joinRewrite struct {
	componentJoin
	*derivation.ToolkitJoin
}

// ComponentJoin binds a list of components, and has a join of the toolkit hold their outputs instead.
func (w *Writer) ComponentJoin(fix *rewrite.Fix, join *derivation.ToolkitJoin, members []catalog.Member) error {
	j := &joinRewrite{componentJoin{Writer: w, toolkit: join.Toolkit, use: join.About[len(join.About)-1], members: members}, join}
	if j.forLoader = w.Code.PurposeOf(join.Join) == derivation.RunPath; j.forLoader {
		j.members = w.Code.Libraries(members)
	}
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
	if !j.keepsFolders() {
		if err := j.moveVariablePaths(fix); err != nil {
			return err
		}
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
	components, err := j.bindComponents(fix, host)
	if err != nil {
		return err
	}
	if j.Binding == nil && j.isPlain() {
		if builder, ok := j.spellBuilder(host.At); ok {
			name, err := j.bindJoin(fix, host, j.Call, builder, components, j.keptComments())
			j.edit(fix).ReplaceWithComments(j.Call, name)
			return err
		}
	}
	if j.Binding != nil {
		j.rename(fix)
	}
	// Code between the host and the join may hide the set's name.
	set, err := j.componentSet(fix, j.Call)
	if err != nil {
		return j.rewriteInPlace(fix, "", components)
	}
	if !j.isPlain() {
		return j.rewriteInPlace(fix, set, components)
	}
	mapper, err := j.mapComponents(fix, j.Call)
	j.edit(fix).ReplaceWithComments(j.Call, j.plainJoin(j.File.Text(j.Call.Func), set, mapper+components, j.keptComments()))
	return err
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

// keptComments returns those of the old join, but for the workaround's.
func (j *joinRewrite) keptComments() []string {
	var kept []string
	gone := j.workaroundComments()
	for _, comment := range j.File.CommentsIn(j.Call.Span()) {
		if !slices.Contains(gone, comment) {
			kept = append(kept, j.File.Comment(comment))
		}
	}
	return kept
}

// keepsFolders reports whether the join has a postBuild, which may make the folders that the components lack.
func (j *joinRewrite) keepsFolders() bool { return usage.Member(j.File, j.Sets, "postBuild") != nil }

// rename gives the join's let binding its new name, and has the uses follow.
func (j *joinRewrite) rename(fix *rewrite.Fix) {
	edit := j.edit(fix)
	for _, comment := range j.reminders() {
		edit.RemoveComment(comment)
	}
	name := j.Binding.Name
	if !strings.HasPrefix(name, j.joinName()) {
		name = j.Need.NewName(j.File, j.joinName(), j.Binding.Owner, j.Binding.Name)
		edit.Splice(j.Binding.Decl.Span(), name)
	}
	for _, use := range j.File.Scopes.Uses(j.Binding) {
		if name != j.Binding.Name {
			need.ReplaceReference(edit, use, name)
		}
		if variable, ok := use.(*nixparse.Var); ok && !j.keepsFolders() {
			path := usage.Of(j.File, variable)
			if moved, ok := j.Need.Facts.MovedPath(path.Path); ok && moved.Source.Verified && path.PathSpan.Start < path.PathSpan.End {
				edit.Splice(path.PathSpan, strings.TrimSuffix("/"+moved.Path, "/"))
			}
		}
	}
}
