package usage

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/shell"
)

// This file follows a value that a builder gets as a variable into the scripts that expand it.

// builderVariable is a variable of the shell in one derivation.
type builderVariable struct {
	call *nixparse.Apply
	name string
}

// expansion is a place where a script reads a variable.
type expansion struct {
	text   *nixparse.Text
	offset int32
}

// expansions goes on from each place where the builder's scripts expand the variable of an end, and reports whether there is one.
func (f *endSearch) expansions(e End) bool {
	found := f.expansionsOf(builderVariable{e.Call, e.Variable})
	for _, read := range found {
		if f.steps < 0 {
			break
		}
		f.climb(read.text, End{
			IsText: true, Path: e.Path, List: e.List, Conditions: e.Conditions, InList: e.InList, IsPassed: e.IsPassed, IsInspected: e.IsInspected,
			Aliases: append(slices.Clip(e.Aliases), "$"+e.Variable), trail: append(slices.Clip(e.trail), read.offset), steps: e.steps,
		})
	}
	return len(found) > 0
}

func (f *Follower) expansionsOf(variable builderVariable) []expansion {
	found, known := f.expanded[variable]
	if known {
		return found
	}
	if code := f.file.Text(variable.call); strings.Contains(code, "$"+variable.name) || strings.Contains(code, "${"+variable.name) {
		EachText(variable.call, func(text *nixparse.Text) {
			for _, read := range shell.Reads(text.Raw) {
				if read.Name == variable.name {
					found = append(found, expansion{text, spanIn(text, read).Start})
				}
			}
		})
	}
	f.expanded[variable] = found
	return found
}
