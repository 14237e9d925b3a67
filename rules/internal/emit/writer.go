// Package emit writes the code of fixes: getters, lists and joins, for the target and in the style of
// the file. It asks need for the names that this code uses. Errors are written for the user.
package emit

import (
	"fmt"
	"sync"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
)

// Writer writes for one rule on one file.
type Writer struct {
	File  *origin.File
	Facts *catalog.Facts
	Code  *derivation.Analysis
	Need  *need.Planner

	// merges is filled in by mergeOf.
	merges map[mergeKey]*merge
	// These are worked out once, for all the fixes that ask.
	variablePaths func() []derivation.VariablePath
	mappedJoins   func() int
	pickerNames   func() []string
}

// New returns the writer for a planner's file.
func New(planner *need.Planner) *Writer {
	return &Writer{
		File: planner.Code.File, Facts: planner.Facts, Code: planner.Code, Need: planner,
		variablePaths: sync.OnceValue(planner.Code.VariablePaths), mappedJoins: sync.OnceValue(planner.Code.MappedJoins),
		pickerNames: sync.OnceValue(func() []string { return pickerNamesIn(planner.Code.File) }),
	}
}

func (w *Writer) edit(fix *rewrite.Fix) rewrite.Editor { return fix.In(w.File.File) }

// spellBare returns simple code for the package of e before any output was chosen, as a place can have it.
func (w *Writer) spellBare(e nixparse.Expr, at nixparse.Node) (string, error) {
	if code, ok := w.Code.BarePackage(e); ok {
		if text, ok := w.File.Spell(code, at); ok {
			return text, nil
		}
	}
	value := w.File.Of(e)
	if holder, ok := w.File.Spell(value.Holder, at); ok && !value.Overridden && !value.IsArgument {
		return holder + "." + value.Name(), nil
	}
	return "", fmt.Errorf("the package `%s` itself has no name at %s; bind it in a let, then fix again", value.Name(), w.Need.Where(w.File, at))
}
