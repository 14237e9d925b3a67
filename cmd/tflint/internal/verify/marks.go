package verify

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/engine"
	"tflint/nixparse"
	"tflint/rules"
)

// markedFile is a fixed file that says, through builtins.trace, which of its parts Nix evaluates.
// Unlike Nix's log, that works alike in every Nix, and wherever Nix has copied the file.
type markedFile struct {
	text string
	// body is the mark of the file's value, and edits are those of what a migration wrote.
	body  string
	edits []string
}

// mark returns the text after a change, with traces that open with prefix. Their marks open with id.
func mark(change engine.Change, prefix string, id int) (markedFile, error) {
	file, err := nixparse.Parse(change.After)
	if err != nil {
		return markedFile{}, err
	}
	marked := []nixparse.Expr{bodyOf(file.Root, filepath.Base(change.Path) == "flake.nix")}
	if isMigration(change) {
		marked = append(marked, migratedCode(change, file)...)
		slices.SortStableFunc(marked[1:], func(a, b nixparse.Expr) int { return cmp.Compare(b.Span().End, a.Span().End) })
	}

	type insertion struct {
		at   int32
		text string
	}
	var insertions []insertion
	var names []string
	for i, expr := range marked {
		names = append(names, fmt.Sprintf("%d.%d", id, i))
		insertions = append(insertions,
			insertion{expr.Span().Start, `(builtins.trace "` + prefix + names[i] + `" (`}, insertion{expr.Span().End, "))"})
	}
	// At one place a trace ends before the next begins, and the outer begins first.
	slices.SortStableFunc(insertions, func(a, b insertion) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(b.text[0], a.text[0]))
	})
	var text strings.Builder
	var done int32
	for _, in := range insertions {
		text.WriteString(change.After[done:in.at] + in.text)
		done = in.at
	}
	return markedFile{text.String() + change.After[done:], names[0], names[1:]}, nil
}

// bodyOf returns what a file's function gives, since to look at its arguments proves nothing. A flake
// must stay a plain set, and stands for its outputs.
func bodyOf(expr nixparse.Expr, isFlake bool) nixparse.Expr {
	switch e := nixparse.Unparen(expr).(type) {
	case *nixparse.Lambda:
		return bodyOf(e.Body, false)
	case *nixparse.Set:
		for _, binding := range e.Bindings {
			if assign, ok := binding.(*nixparse.Assign); ok && isFlake && assign.Path[0].Name == "outputs" {
				return bodyOf(assign.Value, false)
			}
		}
	}
	return expr
}

// migratedCode returns the edits that stand for a file's migration. Equivalent fixes beside it, such as those
// of `stdenv.lib`, are no proof of it. The edits do not say which rule made them, so there the bindings that name CUDA count.
func migratedCode(change engine.Change, after *nixparse.File) []nixparse.Expr {
	edits := slices.DeleteFunc(editedCode(change, after), isFrame)
	ofCUDA := slices.DeleteFunc(slices.Clone(edits), func(edit nixparse.Expr) bool {
		var around nixparse.Node = edit
		for ; around.Parent() != nil; around = around.Parent() {
			if _, isBinding := around.(nixparse.Binding); isBinding {
				break
			}
		}
		return !namesCUDA(change.After[around.Span().Start:around.Span().End])
	})
	if len(ofCUDA) > 0 && hasFix(change, rules.Equivalent) {
		return ofCUDA
	}
	return edits
}

// editedCode returns, for each edit, the variables that it wrote, or else the expression that it is in.
func editedCode(change engine.Change, after *nixparse.File) []nixparse.Expr {
	if change.Before == change.After {
		return nil
	}
	var edited []nixparse.Expr
	for _, h := range diffWords(nixWord, change.Before, change.After) {
		edit := nixparse.Span{Start: int32(h.after[0]), End: int32(h.after[1])}
		var variables []nixparse.Expr
		around := after.Root
		nixparse.Walk(after.Root, func(node nixparse.Node) bool {
			span := node.Span()
			if variable, ok := node.(*nixparse.Var); ok && edit.Contains(span) {
				variables = append(variables, variable)
			} else if expr, ok := node.(nixparse.Expr); ok && span.Contains(edit) {
				around = expr
			}
			return span.Start <= edit.End && edit.Start <= span.End
		})
		if len(variables) == 0 {
			variables = []nixparse.Expr{around}
		}
		edited = append(edited, variables...)
	}
	return edited
}

// isFrame reports whether to evaluate an expression says nothing of an edit in it, or a trace cannot stand there.
func isFrame(expr nixparse.Expr) bool {
	switch expr.(type) {
	case *nixparse.Lambda, *nixparse.Let, *nixparse.Set:
		return true
	}
	switch expr.Parent().(type) {
	case *nixparse.Inherit, *nixparse.Attr:
		return true
	}
	return false
}
