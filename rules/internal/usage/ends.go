package usage

import (
	"regexp"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/shell"
)

// This file follows a package or a path through lists, strings, sets and variables, to each setting that it ends up in.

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
	// Call is the builder that gets the value, or nil.
	Call *nixparse.Apply

	// script holds the command that Setting is read from, at the offset setAt.
	script nixparse.Node
	setAt  int32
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

// Ends returns those of an expression, or of what starts at an offset in a string's text. A way stops at the first call that isBuilder.
func Ends(file *origin.File, n nixparse.Node, offset int32, isBuilder func(*nixparse.Apply) bool) []End {
	f := follower{file: file, isBuilder: isBuilder, steps: 2000}
	_, isText := n.(*nixparse.Text)
	_, isString := n.(*nixparse.String)
	f.climb(n, End{IsText: isText || isString, trail: []int32{offset}})
	return f.ends
}

type follower struct {
	file      *origin.File
	isBuilder func(*nixparse.Apply) bool
	steps     int
	ends      []End
}

func (f *follower) climb(n nixparse.Node, e End) {
	for ; n.Parent() != nil; n = n.Parent() {
		if f.steps--; f.steps < 0 {
			e.Fields = nil
			break
		}
		e.Conditions = append(slices.Clip(e.Conditions), guard.On(n)...)
		f.readCommand(n, &e)
		switch parent := n.Parent().(type) {
		case *nixparse.Assign:
			f.bind(parent, parent.Path, e)
			return
		case *nixparse.Inherit:
			f.inherit(parent, n, e)
			return
		case *nixparse.Select:
			if parent.Subject == n && len(e.Fields) > 0 {
				if !e.take(parent.Path) {
					return
				}
				continue
			}
		}
		if !f.passes(n, &e) {
			break
		}
	}
	f.end(e)
}

func (f *follower) end(e End) {
	if e.Variable == "" && len(e.Fields) > 0 {
		e.Variable = SettingName(f.file, e.Fields[len(e.Fields)-1])
	}
	// A search path is read only to extend it.
	if e.Path != "" && e.Option == "" && e.Variable != "" && e.Call != nil && !strings.HasSuffix(e.Variable, "LIBRARY_PATH") &&
		!slices.Contains(e.Aliases, "$"+e.Variable) {
		e.IsNamed = f.expansions(e) || e.IsNamed
	}
	f.ends = append(f.ends, e)
}

// expansions follows a value into the builder's scripts, where they expand its variable, and reports whether they do.
func (f *follower) expansions(e End) (found bool) {
	if text := f.file.Text(e.Call); !strings.Contains(text, "$"+e.Variable) && !strings.Contains(text, "${"+e.Variable) {
		return false
	}
	expansion := regexp.MustCompile(`\$\{?` + regexp.QuoteMeta(e.Variable) + `\b`)
	EachText(e.Call, func(text *nixparse.Text) {
		for _, match := range expansion.FindAllStringIndex(text.Raw, -1) {
			next := End{IsText: true, Path: e.Path, List: e.List, Conditions: e.Conditions, InList: e.InList}
			next.Aliases, next.trail = append(slices.Clip(e.Aliases), "$"+e.Variable), append(slices.Clip(e.trail), text.Span().Start+int32(match[0]))
			if found = true; f.steps >= 0 {
				f.climb(text, next)
			}
		}
	})
	return found
}

// take follows a selection from the set that holds the value, and reports whether that keeps the value.
func (e *End) take(path []*nixparse.Attr) bool {
	for _, attr := range path[:min(len(path), len(e.Fields))] {
		if attr.Name != e.Field(0) && !attr.Dynamic {
			return false
		}
		e.Aliases, e.Fields = append(slices.Clip(e.Aliases), e.Field(0)), e.Fields[1:]
	}
	return true
}

// readCommand notes what the text in front of n says, unless that is settled further in.
func (f *follower) readCommand(n nixparse.Node, e *End) {
	if !e.IsText || len(e.Fields) > 0 || e.Variable != "" || e.IsComment {
		return
	}
	at := n.Span().Start
	if _, isText := n.(*nixparse.Text); isText {
		at = e.trail[len(e.trail)-1]
	}
	setting := SettingAt(n, at)
	if e.Option != "" {
		setting.Option = e.Option
	}
	if setting.Variable != "" || setting.Option != e.Option || setting.IsComment {
		e.Setting, e.script, e.setAt = setting, n.Parent(), at
	} else if strings.Contains(setting.Value, "LD_LIBRARY_PATH") {
		e.Appends = true
	}
}

// passes reports whether n's parent holds the value too, and notes what it makes of it.
func (f *follower) passes(n nixparse.Node, e *End) bool {
	value, _ := n.(nixparse.Expr)
	switch parent := n.Parent().(type) {
	case *nixparse.Paren, *nixparse.List, *nixparse.String, *nixparse.Let, *nixparse.Lambda:
		return true
	case *nixparse.With:
		return parent.Body == n
	case *nixparse.Assert:
		return parent.Body == n
	case *nixparse.If:
		return parent.Cond != n
	case *nixparse.Select:
		return parent.Subject != n
	case *nixparse.Interpolation:
		e.coerce(Of(f.file, value))
		return true
	case *nixparse.Operation:
		if parent.Op == nixparse.Add {
			e.coerce(Of(f.file, value))
		}
		return parent.Op == nixparse.Add || parent.Op == nixparse.Concat || parent.Op == nixparse.Update
	case *nixparse.Apply:
		return f.passesCall(parent, value, e)
	}
	return false
}

// coerce notes that the value becomes text. A string that is the package alone may get its path later.
func (e *End) coerce(use Use) {
	if e.Path == "" && len(e.Fields) == 0 {
		e.IsText, e.Path = true, use.Path
	}
}

func (f *follower) passesCall(call *nixparse.Apply, argument nixparse.Expr, e *End) bool {
	name := origin.FunctionName(call)
	switch {
	case call.Func == argument:
		return true
	case f.isBuilder(call):
		e.Call = call
		return false
	case len(e.Fields) > 0:
		return name != "override" && name != "import" && !origin.IsCallPackage(name)
	case name == "optionalString" || name == "toString":
		e.coerce(Of(f.file, argument))
		return true
	case keepsElements(call), strings.HasPrefix(name, "mk"), origin.PassesOn(name):
		return call.Args[len(call.Args)-1] == argument
	case e.Path != "":
		return true
	}
	if use := listed(f.file, argument, 0, agreements{}); use.Kind == LibraryPath || use.Kind == Path {
		e.IsText, e.Path, e.List, e.InList = true, use.Path, argument, len(e.Conditions)
		if use.Kind == LibraryPath {
			e.Path = "lib"
		}
		return true
	}
	if mapper := mapperOf(call, argument); mapper != nil {
		_, isGetter := f.file.Getter(mapper, nil)
		return isGetter
	}
	return e.IsText
}

func (f *follower) inherit(inherit *nixparse.Inherit, n nixparse.Node, e End) {
	for i, name := range inherit.Names {
		if taken := e; name == n || inherit.From == n && len(e.Fields) > 0 && taken.take(inherit.Names[i:i+1]) {
			f.bind(inherit, inherit.Names[i:i+1], taken)
		}
	}
	if inherit.From == n && len(e.Fields) == 0 {
		f.end(e)
	}
}

// bind follows a value that a binding gives to a path: to where its name is used, and in a set, on with the set.
func (f *follower) bind(binding nixparse.Binding, path []*nixparse.Attr, e End) {
	named := e
	named.Fields, named.Aliases = slices.Concat(path[1:], e.Fields), append(slices.Clip(e.Aliases), path[0].Name)
	uses := usesOfName(f.file, path[0])
	for _, use := range uses {
		if f.steps >= 0 {
			named.trail = append(slices.Clip(e.trail), use.Span().Start)
			f.climb(use, named)
		}
	}
	if set, inSet := binding.Parent().(*nixparse.Set); inSet {
		e.IsNamed = e.IsNamed || len(e.Fields) == 0 && len(uses) > 0
		e.Fields = slices.Concat(path, e.Fields)
		f.climb(set, e)
	} else if len(uses) == 0 {
		f.end(named)
	}
}
