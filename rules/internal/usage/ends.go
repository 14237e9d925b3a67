package usage

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/shell"
)

// This file describes where a value ends up.

// End is one way of a value to its end. A value that the file hands on, or that cannot be followed, ends there.
type End struct {
	// Setting is what the commands on the way do with the value. Failing those, its Variable is the innermost of Fields.
	shell.Setting
	// IsText is set once the value is a part of a string. Path is then what was taken below the package.
	IsText bool
	Path   string
	// List is the list that a function such as makeLibraryPath made that string of, or nil.
	List nixparse.Expr
	// Conditions are those on the way, innermost first. The first InList of them decide whether List holds the value.
	Conditions []guard.Condition
	InList     int
	// Fields are the attributes around the value, from the builder's argument or the file's top inwards.
	Fields []*nixparse.Attr
	// Aliases are the names of the variables on the way.
	Aliases []string
	// IsNamed is set if the value is also read by the name of that Variable, which makes ends of their own.
	IsNamed bool
	// IsPassed is set if the way leads through the argument of a function in view, whose other calls may give other values.
	IsPassed bool
	// IsInspected is set if a function on the way tests the value or takes an attribute of it, so that only a package will do.
	IsInspected bool
	// IsCutShort is set if the way was too long to follow, so that the value may end up anywhere.
	IsCutShort bool
	// Call is the builder that gets the value, or nil.
	Call *nixparse.Apply

	// script holds the command that Setting is read from, at the offset setAt.
	script   nixparse.Node
	setAt    int32
	isListed bool
	// steps counts the nodes on the way.
	steps int
	// trail holds the offset of the value, and of each variable that stood for it.
	trail []int32
}

// Field returns the name of one of Fields, or "". A negative index counts from the innermost.
func (e *End) Field(i int) string {
	if i < 0 {
		i += len(e.Fields)
	}
	if i < 0 || i >= len(e.Fields) {
		return ""
	}
	return e.Fields[i].Name
}

// IsBelow reports whether one of Fields has one of some names.
func (e *End) IsBelow(names ...string) bool {
	return slices.ContainsFunc(e.Fields, func(field *nixparse.Attr) bool { return slices.Contains(names, field.Name) })
}

// SharesValue reports whether two ends are parts of one assignment, or of one argument of a command.
func (e *End) SharesValue(other *End) bool {
	if e.Call != other.Call || e.script != other.script || e.Variable != other.Variable || e.Option != other.Option {
		return false
	}
	quoted, ok := e.script.(*nixparse.String)
	if !ok {
		return slices.Equal(e.Fields, other.Fields)
	}
	from, to := min(e.setAt, other.setAt), max(e.setAt, other.setAt)
	return !slices.ContainsFunc(quoted.Parts, func(part nixparse.Part) bool {
		text, isText := part.(*nixparse.Text)
		start, end := max(from, part.Span().Start)-part.Span().Start, min(to, part.Span().End)-part.Span().Start
		return isText && start < end && strings.Contains(text.Raw[start:end], "\n")
	})
}

// Precedes reports whether an end comes before another in the text that they both end up in.
func (e *End) Precedes(other *End) bool {
	for i, j := len(e.trail)-1, len(other.trail)-1; i >= 0 && j >= 0; i, j = i-1, j-1 {
		if e.trail[i] != other.trail[j] {
			return e.trail[i] < other.trail[j]
		}
	}
	return false
}
