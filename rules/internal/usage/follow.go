package usage

import (
	"cmp"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// This file follows a package or a path through lists, strings, sets and variables, to each setting that it ends up in.

// Follower follows the values of one file.
type Follower struct {
	file       *origin.File
	isBuilder  func(*nixparse.Apply) bool
	longestWay int
	// expanded remembers expansionsOf.
	expanded map[builderVariable][]expansion
}

// NewFollower returns a Follower for a file that has some number of values to follow. Its ways stop at the first call that isBuilder.
func NewFollower(file *origin.File, values int, isBuilder func(*nixparse.Apply) bool) *Follower {
	// The more values, the shorter each way may be, or a file of deep code or of long chains would cost the
	// square of its size. No way in nixpkgs takes more than 25 steps.
	const stepsTimesValues, atLeast = 100_000, 100
	return &Follower{file, isBuilder, max(atLeast, stepsTimesValues/max(1, values)), map[builderVariable][]expansion{}}
}

// Ends returns those of an expression, or of what starts at an offset in a string's text.
func (f *Follower) Ends(n nixparse.Node, offset int32) []End {
	search := endSearch{Follower: f, steps: MaxSteps}
	_, isText := n.(*nixparse.Text)
	_, isString := n.(*nixparse.String)
	search.climb(n, End{IsText: isText || isString, trail: []int32{offset}})
	return search.ends
}

// MaxSteps bounds all the ways of one value together. Past it the value cannot be followed.
const MaxSteps = 2000

// endSearch is one call of Ends.
type endSearch struct {
	*Follower
	steps int
	ends  []End
}

func (f *endSearch) climb(n nixparse.Node, e End) {
	for ; n.Parent() != nil; n = n.Parent() {
		if f.steps, e.steps = f.steps-1, e.steps+1; f.steps < 0 || e.steps > f.longestWay {
			e.Fields, e.IsCutShort = nil, true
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
		case *nixparse.Apply:
			if f.enter(parent, n, e) {
				return
			}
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

func (f *endSearch) end(e End) {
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
func (f *endSearch) readCommand(n nixparse.Node, e *End) {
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
func (f *endSearch) passes(n nixparse.Node, e *End) bool {
	value, _ := n.(nixparse.Expr)
	switch parent := n.Parent().(type) {
	case *nixparse.List:
		e.isListed = true
		return true
	case *nixparse.Paren, *nixparse.String, *nixparse.Let, *nixparse.Lambda:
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

func (f *endSearch) passesCall(call *nixparse.Apply, argument nixparse.Expr, e *End) bool {
	name := origin.FunctionName(call)
	switch {
	case call.Func == argument:
		return true
	case f.isBuilder(call):
		e.Call = call
		return false
	case len(e.Fields) > 0 && name == "attrValues":
		e.Fields, e.isListed, e.IsNamed = e.Fields[1:], true, false
		return true
	case len(e.Fields) > 0:
		return name != "override" && name != "import" && !origin.IsCallPackage(name)
	case name == "optionalString" || name == "toString":
		e.coerce(Of(f.file, argument))
		return true
	case name == "nameValuePair" && call.Args[0] != argument:
		e.Variable = cmp.Or(e.Variable, f.file.Of(call.Args[0]).Text)
		return true
	case e.Path == "" && slices.Contains([]string{"makeBinPath", "getBin", "getExe", "getExe'"}, name):
		e.IsText, e.Path = true, "bin"
		return true
	case keepsElements(call), name == "closePropagation", strings.HasPrefix(name, "mk"), origin.PassesOn(name):
		e.IsInspected = e.IsInspected || !e.IsText && inspectsElements(f.file, call)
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
		if _, isGetter := f.file.Getter(mapper, nil); isGetter {
			return true
		}
		path, picks := picksLibraries(f.file, mapper)
		if e.IsInspected = e.IsInspected || picks; path != "" {
			e.IsText, e.Path, e.List, e.InList = true, path, argument, len(e.Conditions)
		}
		return picks
	}
	return e.IsText
}

// enter follows a list or a set of lists into the function in view that a call gives it to, and reports whether there is one.
// A package by itself is left to what knows of callers, and text is taken to come out again.
func (f *endSearch) enter(call *nixparse.Apply, argument nixparse.Node, e End) bool {
	if e.IsText || call.Func == argument || !e.isListed {
		return false
	}
	lambda, ok := f.file.Expand(call.Func).(*nixparse.Lambda)
	for i := 0; ok && call.Args[i] != argument; i++ {
		lambda, ok = origin.Result(lambda.Body).(*nixparse.Lambda)
	}
	if !ok {
		return false
	}
	var parameter *scope.Binding
	if lambda.Formals == nil {
		parameter = f.file.Scopes.Declared(lambda, lambda.Param.Name)
	} else if len(e.Fields) > 0 {
		parameter, e.Fields = f.file.Scopes.Declared(lambda, e.Field(0)), e.Fields[1:]
	}
	if parameter != nil {
		e.IsPassed = true
		f.follow(f.file.Scopes.Uses(parameter), e)
	}
	return parameter != nil
}

// follow goes on from each use of a name for the value.
func (f *endSearch) follow(uses []nixparse.Node, e End) {
	trail := e.trail
	for _, use := range uses {
		if f.steps >= 0 {
			e.trail = append(slices.Clip(trail), use.Span().Start)
			f.climb(use, e)
		}
	}
}

func (f *endSearch) inherit(inherit *nixparse.Inherit, n nixparse.Node, e End) {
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
func (f *endSearch) bind(binding nixparse.Binding, path []*nixparse.Attr, e End) {
	named := e
	named.Fields, named.Aliases = slices.Concat(path[1:], e.Fields), append(slices.Clip(e.Aliases), path[0].Name)
	uses := usesOfName(f.file, path[0])
	f.follow(uses, named)
	if set, inSet := binding.Parent().(*nixparse.Set); inSet {
		e.IsNamed = e.IsNamed || len(e.Fields) == 0 && len(uses) > 0
		e.Fields = slices.Concat(path, e.Fields)
		f.climb(set, e)
	} else if len(uses) == 0 {
		f.end(named)
	}
}
