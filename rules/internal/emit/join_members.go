package emit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file edits the members of a toolkit join where they stand.

// rewriteInPlace swaps the toolkit for the components in a join that has more to it.
func (j *joinRewrite) rewriteInPlace(fix *rewrite.Fix, set, components string) error {
	edit := j.edit(fix)
	name := usage.ValueOf(j.File, usage.Member(j.File, j.Sets, "name"))
	if name != nil && j.Call.Span().Contains(name.Span()) && set != "" && !j.isConditional() && strings.Contains(j.File.Text(name), "cudatoolkit") {
		edit.Replace(name, j.derivationName(set), rewrite.Simple)
	}
	if j.Builder == "buildEnv" {
		if err := j.adaptBuildEnv(fix); err != nil {
			return err
		}
	}
	gone := map[nixparse.Node]bool{}
	for _, item := range j.Workarounds {
		code := j.workaroundCode(item)
		if _, isOptional := code.Parent().(*nixparse.Apply); isOptional {
			return errors.New("the path into `targets` cannot be taken out of its condition")
		}
		edit.Remove(code)
		gone[item] = true
	}
	for _, comment := range j.workaroundComments() {
		edit.RemoveComment(comment)
	}
	for _, member := range j.Outputs {
		if member.Embedded {
			return errors.New("the toolkit is no element of its own in the join's paths; list it there, then fix again")
		}
		gone[member.Expr] = true
	}
	// Earlier members win where files collide, so the components go where the first under each condition was.
	done := map[nixparse.Expr]bool{}
	for _, member := range j.Outputs {
		switch {
		case gone[member.Expr.Parent()]:
		case done[member.Guard] && guard.IsElement(member.Expr):
			j.keepComments(fix, member.Expr, j.File.CommentsOn(member.Expr))
			edit.Remove(member.Expr)
		default:
			done[member.Guard] = true
			if err := j.swap(fix, member.Expr, components, gone); err != nil {
				return err
			}
		}
	}
	return nil
}

// adaptBuildEnv sees to it that the other arguments of a buildEnv suit the components.
func (j *joinRewrite) adaptBuildEnv(fix *rewrite.Fix) error {
	if folders, ok := j.File.Expand(usage.ValueOf(j.File, usage.Member(j.File, j.Sets, "pathsToLink"))).(*nixparse.List); ok {
		for _, folder := range folders.Items {
			path := j.File.Of(folder).Text
			if _, moved := catalog.MovedPath(strings.Trim(path, "/")); moved {
				return fmt.Errorf("`pathsToLink` names `%s`, which no component has; mend that, then fix again", path)
			}
		}
	}
	// Components share file names, such as LICENSE, which symlinkJoin allows and buildEnv does not.
	given := usage.Member(j.File, j.Sets, "ignoreCollisions")
	if given == nil {
		j.edit(fix).BindIn(j.Sets[len(j.Sets)-1], "ignoreCollisions", "ignoreCollisions = true;")
	} else if origin.LastName(j.File.Expand(usage.ValueOf(j.File, given))) != "true" {
		return errors.New("the components share file names, which needs `ignoreCollisions = true`; set that, then fix again")
	}
	return nil
}

// swap puts the components in the place of a member.
func (j *joinRewrite) swap(fix *rewrite.Fix, member nixparse.Expr, components string, gone map[nixparse.Node]bool) error {
	edit, old := j.edit(fix), member
	list, isListed := member.Parent().(*nixparse.List)
	if isListed && slices.ContainsFunc(list.Items, func(item nixparse.Expr) bool { return !gone[item] }) {
		mapper, err := j.mapComponents(fix, list)
		j.keepComments(fix, member, j.File.CommentsOn(member))
		replaceByList(edit, member, mapper+components, gone)
		return err
	}
	if isListed {
		old, gone[list] = list, true
		// A with that served only the list goes with it.
		if with, ok := list.Parent().(*nixparse.With); ok {
			old = with
		}
	} else {
		makePlural(edit, member)
	}
	mapper, err := j.mapComponents(fix, old)
	j.keepComments(fix, old, j.File.CommentsIn(old.Span()))
	edit.Wrap(old, "", "", rewrite.Call)
	edit.ReplaceWithComments(old, mapper+components)
	return err
}

// keepComments moves the comments on code that goes to the binding that holds it, but for the workaround's.
func (j *joinRewrite) keepComments(fix *rewrite.Fix, code nixparse.Node, comments []nixparse.Span) {
	for _, isBinding := code.(nixparse.Binding); !isBinding; _, isBinding = code.(nixparse.Binding) {
		code = code.Parent()
	}
	gone := j.workaroundComments()
	for _, comment := range comments {
		if !slices.Contains(gone, comment) {
			j.edit(fix).MoveComment(comment, code)
		}
	}
}

// workaroundCode returns what is there only for a workaround: itself, or the conditional around it.
func (j *joinRewrite) workaroundCode(item nixparse.Expr) nixparse.Expr {
	code := item
	if list, ok := item.Parent().(*nixparse.List); ok && len(list.Items) == 1 {
		code = list
	}
	if call, ok := code.Parent().(*nixparse.Apply); ok && guard.IsConditional(call) {
		code = call
	}
	if _, isOperand := origin.Around(code).Parent().(*nixparse.Operation); isOperand {
		return origin.Around(code)
	}
	return item
}
