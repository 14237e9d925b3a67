package usage

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/shell"
)

// This file lists where a file sets the variables of its scripts, and the paths below them that those take.

// Reading is a path below a variable of the shell or of Make: `$CUDA_PATH/lib64`.
type Reading struct {
	Use
	Name string
	Text *nixparse.Text
	// Variable is where the variable is written, with its escapes.
	Variable nixparse.Span
}

// Readings returns those of a file below the variables that a test accepts.
func Readings(file *origin.File, accepts func(name string) bool) []Reading {
	var readings []Reading
	EachText(file.Root, func(text *nixparse.Text) {
		quoted, _ := text.Parent().(*nixparse.String)
		for _, read := range shell.Reads(text.Raw) {
			span := spanIn(text, read)
			if use := pathAt(quoted.Parts[index(quoted.Parts, text):], read.End); use.Kind == Path && accepts(read.Name) && isCode(text, span.Start) {
				readings = append(readings, Reading{use, read.Name, text, span})
			}
		}
	})
	return readings
}

func spanIn(text *nixparse.Text, mention shell.Mention) nixparse.Span {
	start := text.Span().Start
	return nixparse.Span{Start: start + int32(mention.Start), End: start + int32(mention.End)} //nolint:gosec // At most nixparse.MaxSize.
}

// isCode reports whether what starts at an offset in a text may be run.
func isCode(text *nixparse.Text, offset int32) bool {
	quoted, _ := text.Parent().(*nixparse.String)
	return !shell.IsProse(text) && !shell.IsInert(lineUpTo(quoted, index(quoted.Parts, text)+1, offset))
}

// Assignment is a place that gives a variable its value.
type Assignment struct {
	// At is the name of an attribute, or else the code at or within which the value starts, at Offset.
	At     nixparse.Node
	Offset int32
	// Values holds what the whole value may be, less what only makes a string of it. A nil stands for one that is no Nix code,
	// and an inherited name for itself.
	Values []nixparse.Node
	// Copies is the name of the variable whose value it takes, or "".
	Copies string
}

// Assignments returns those of a file to one variable, but for any that only hand its value on.
func Assignments(file *origin.File, name string) []Assignment {
	var all []Assignment
	for _, key := range slices.Concat([]string{name}, pairValues) {
		for _, attr := range file.AttrsNamed(key) {
			if _, inSet := attr.Parent().Parent().(*nixparse.Set); !inSet || SettingName(file, attr) != name {
				continue
			}
			if value := ValueOf(file, attr); value != nil || origin.NameGivenBy(attr) != nil {
				all = append(all, assignmentOf(file, attr, value))
			}
		}
	}
	EachText(file.Root, func(text *nixparse.Text) {
		// Most texts that have a name, such as `out`, only read it.
		if strings.Count(text.Raw, name) == strings.Count(text.Raw, "$"+name) {
			return
		}
		for _, write := range shell.Writes(text.Raw) {
			if write.Name == name && isCode(text, spanIn(text, write).End-1) {
				all = append(all, assignmentIn(file, text, write.End))
			}
		}
		// A wrapper's arguments may be a list: [ "--set" "X" value ].
		if list, ok := text.Parent().Parent().(*nixparse.List); ok && text.Raw == name {
			if next := list.Items[index(list.Items, text.Parent())+1:]; len(next) > 0 && SettingAt(next[0], next[0].Span().Start).Variable == name {
				all = append(all, assignmentOf(file, next[0], next[0]))
			}
		}
	})
	return slices.DeleteFunc(all, func(assignment Assignment) bool { return assignment.Copies == name })
}

func assignmentOf(file *origin.File, at nixparse.Node, value nixparse.Expr) Assignment {
	assignment := Assignment{At: at, Offset: at.Span().Start, Values: valuesOf(file, value, maxAliases)}
	if _, isInherited := at.Parent().(*nixparse.Inherit); isInherited && value == nil {
		assignment.Values = []nixparse.Node{at}
	}
	if quoted, ok := value.(*nixparse.String); ok && len(quoted.Parts) == 1 {
		if text, ok := quoted.Parts[0].(*nixparse.Text); ok {
			assignment.Copies = copied(text.Raw)
		}
	}
	return assignment
}

// assignmentIn reads the value that starts at an index into a text.
func assignmentIn(file *origin.File, text *nixparse.Text, start int) Assignment {
	assignment := Assignment{At: text, Offset: text.Span().End - 1, Values: []nixparse.Node{nil}, Copies: copied(text.Raw[start:])}
	if start < len(text.Raw) {
		assignment.Offset = spanIn(text, shell.Mention{End: start}).End
		return assignment
	}
	quoted, _ := text.Parent().(*nixparse.String)
	rest := quoted.Parts[index(quoted.Parts, text)+1:]
	if len(rest) == 0 {
		if value := addedValue(quoted); value != nil {
			assignment.Values = valuesOf(file, value, maxAliases)
		}
		return assignment
	}
	value, _ := rest[0].(*nixparse.Interpolation)
	if endsValue(rest[1:]) {
		assignment.Values = valuesOf(file, value.Expr, maxAliases)
	}
	return assignment
}

// addedValue returns the value in `"X=" + value`, if that is the whole of it.
func addedValue(start *nixparse.String) nixparse.Expr {
	sum, ok := start.Parent().(*nixparse.Operation)
	if !ok || sum.Op != nixparse.Add {
		return nil
	}
	switch rest := sum.Operands[index(sum.Operands, start)+1:]; len(rest) {
	case 0:
	case 1:
		return rest[0]
	default:
		if after, ok := rest[1].(*nixparse.String); ok && endsValue(after.Parts) {
			return rest[0]
		}
	}
	return nil
}

// endsValue reports whether the rest of a string adds nothing to the path in front of it.
func endsValue(rest []nixparse.Part) bool {
	if len(rest) == 0 {
		return true
	}
	text, ok := rest[0].(*nixparse.Text)
	// A slash leads on to whatever is interpolated behind it.
	return ok && endsWord(text.Raw) && (len(rest) == 1 || text.Raw != "/")
}

func endsWord(text string) bool {
	rest := strings.TrimPrefix(strings.TrimLeft(text, `\"'`), "/")
	return rest == "" || strings.IndexByte(" \t\r\n\"';|&)", rest[0]) >= 0 || strings.HasPrefix(text, `\n`)
}

// copied returns the variable that is the whole value at the start of some text, or "".
func copied(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	if reads := shell.Reads(line); len(reads) > 0 && reads[0].Start == 0 && endsWord(line[reads[0].End:]) {
		return reads[0].Name
	}
	return ""
}

// valuesOf returns the code that e may be, or may be the string of. It leaves out null and "".
func valuesOf(file *origin.File, e nixparse.Expr, aliases int) []nixparse.Node {
	if e == nil || aliases == 0 {
		return []nixparse.Node{nil}
	}
	e = origin.Result(e)
	switch value := file.Of(e); {
	case value.Kind == origin.Null, value.IsText && value.Text == "":
		return nil
	case value.IsKnown() && !value.Chosen && !value.MayBeNull:
		return []nixparse.Node{e}
	}
	switch e := e.(type) {
	case *nixparse.Var:
		if definition := origin.Definition(file.Scopes.Resolve(e).Binding); definition != nil {
			return valuesOf(file, definition, aliases-1)
		}
	case *nixparse.If:
		return append(valuesOf(file, e.Then, aliases-1), valuesOf(file, e.Else, aliases-1)...)
	case *nixparse.String:
		if only, ok := e.Parts[0].(*nixparse.Interpolation); ok && (len(e.Parts) == 1 || len(e.Parts) == 2 && file.Text(e.Parts[1]) == "/") {
			return valuesOf(file, only.Expr, aliases-1)
		}
	case *nixparse.Apply:
		name := origin.FunctionName(e)
		if name == "toString" || name == "mkDefault" || name == "mkForce" || name == "escapeShellArg" || guard.IsConditional(e) {
			return valuesOf(file, e.Args[len(e.Args)-1], aliases-1)
		}
	}
	return []nixparse.Node{e}
}
