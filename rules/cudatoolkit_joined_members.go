package rules

import (
	"errors"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file is the part of cudatoolkit-joined that edits a join's members where they stand.

// rewriteInPlace swaps the toolkit for the components in a join that has more to it.
func (j *toolkitJoin) rewriteInPlace(fix *rewrite.Fix, set, components string) error {
	edit := j.edit(fix)
	name := usage.ValueOf(j.file, usage.Member(j.file, j.Sets, "name"))
	if name != nil && j.Call.Span().Contains(name.Span()) && set != "" && !j.isConditional() && strings.Contains(j.file.Text(name), "cudatoolkit") {
		edit.Replace(name, derivationName(set), rewrite.Simple)
	}
	// Components share file names, such as LICENSE, which symlinkJoin allows and buildEnv does not.
	if j.Builder == "buildEnv" && usage.Member(j.file, j.Sets, "ignoreCollisions") == nil {
		edit.BindIn(j.Sets[len(j.Sets)-1], "ignoreCollisions", "ignoreCollisions = true;")
	}
	gone := map[nixparse.Node]bool{}
	for _, item := range j.workarounds {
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
	for _, member := range j.members {
		gone[member.Expr] = true
	}
	done := map[nixparse.Expr]nixparse.Node{}
	for _, member := range j.members {
		if err := j.swap(fix, member, components, gone, done); err != nil {
			return err
		}
	}
	return nil
}

// swap puts the components in the place of the first toolkit member under each condition, and removes the others.
func (j *toolkitJoin) swap(fix *rewrite.Fix, member usage.JoinMember, components string, gone map[nixparse.Node]bool, done map[nixparse.Expr]nixparse.Node) error {
	edit := j.edit(fix)
	list, isListed := member.Expr.Parent().(*nixparse.List)
	if !isListed {
		makePlural(edit, member.Expr)
		return j.replaceByComponents(fix, member.Expr, components)
	}
	isEmptied := !slices.ContainsFunc(list.Items, func(item nixparse.Expr) bool { return !gone[item] })
	first, isFirst := done[member.Guard], done[member.Guard] == nil
	if isFirst {
		done[member.Guard] = list
	}
	switch {
	case isFirst && isEmptied && len(list.Items) == len(within(j.members, list)):
		gone[list] = true
		// A with that served only the list goes with it.
		if with, ok := list.Parent().(*nixparse.With); ok {
			return j.replaceByComponents(fix, with, components)
		}
		return j.replaceByComponents(fix, list, components)
	case first == list && gone[list]:
		return nil
	}
	edit.Remove(member.Expr)
	if !isFirst {
		return nil
	}
	lib, err := j.lib(fix, list, j.toolkit)
	if list.Items[0] == member.Expr {
		edit.Wrap(list, j.allOutputs(lib)+components+" ++ ", "", rewrite.Operation)
	} else {
		// Earlier members win where files collide, so they stay in front.
		edit.Wrap(list, "", " ++ "+j.allOutputs(lib)+components, rewrite.Operation)
	}
	return err
}

func (j *toolkitJoin) replaceByComponents(fix *rewrite.Fix, old nixparse.Expr, components string) error {
	lib, err := j.lib(fix, old, j.toolkit)
	j.edit(fix).Replace(old, j.allOutputs(lib)+components, rewrite.Call)
	return err
}

// workaroundCode returns what is there only for a workaround: itself, or the conditional around it.
func (j *toolkitJoin) workaroundCode(item nixparse.Expr) nixparse.Expr {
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

func (j *toolkitJoin) workaroundComments() []nixparse.Span {
	var comments []nixparse.Span
	for _, item := range j.workarounds {
		comments = slices.Concat(comments, j.file.CommentsAbove(item), j.file.CommentsIn(j.workaroundCode(item).Span()))
	}
	for _, comment := range j.file.CommentsIn(j.Call.Span()) {
		if len(j.workarounds) > 0 && strings.Contains(j.file.Source[comment.Start:comment.End], "targets") {
			comments = append(comments, comment)
		}
	}
	return comments
}
