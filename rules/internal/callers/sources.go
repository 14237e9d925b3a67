package callers

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/origin"
)

// A value is traced backwards, from where it is used to where it is written: through variables,
// selections, imports, the results of functions and what their callers pass. All calls of a
// function count for each, so there may be more sources than evaluation would meet.

// source is a place that a value may come from.
type source struct {
	kind sourceKind
	file *origin.File
	node nixparse.Node
}

type sourceKind uint8

const (
	written  sourceKind = iota // a literal, an operation, or a call that makes a package
	named                      // an attribute, argument or variable whose definition is out of view
	untraced                   // the result of a call or a parameter that cannot be followed
	holder                     // a call of callPackage, from whose result the value is selected
)

// want is what remains to be done with the expression in hand to get the value that is traced.
// Tracing `(import ./a.nix x).b` comes to ./a.nix with three wants: import it, apply that, select b.
type want struct {
	action action
	// name is that of the attribute; it is empty if that is computed.
	name string
	// node, in file, is the code that does it.
	file *origin.File
	node nixparse.Node
	next *want
	// behind counts the wants from next on.
	behind int
}

type action uint8

const (
	selectAttribute action = iota
	applyFunction
	importPath
	takeElement
)

func (w *want) is(action action) bool { return w != nil && w.action == action }

// These bound one trace: the expressions that it visits, and the functions whose callers it asks
// for. What lies beyond is out of view.
const (
	maxVisits    = 50_000
	maxFunctions = 8
	// Only a recursion piles up this many wants, and it would go on until the visits run out.
	maxWants = 200
)

type backTrace struct {
	finder *Finder
	// local keeps the trace from asking for callers.
	local bool
	// functions are those whose callers have been asked for.
	functions []*nixparse.Lambda
	sources   []source
	// wants interns the wants, so that visited can compare two chains of them by pointer.
	wants   map[want]*want
	visited map[visit]bool
}

type visit struct {
	node nixparse.Node
	want *want
}

// sourcesOf returns where the value of an expression may come from.
func (f *Finder) sourcesOf(file *origin.File, e nixparse.Expr) []source {
	f.forgetOldEdition()
	key := tracedNode{e, f.tracingBase}
	sources, known := f.traced.sources[key]
	if !known {
		t := backTrace{finder: f}
		t.value(file, e, nil)
		sources, f.traced.sources[key] = t.sources, t.sources
	}
	return sources
}

func (t *backTrace) want(w want) *want {
	if w.next != nil {
		w.behind = w.next.behind + 1
	}
	if t.wants == nil {
		t.wants = map[want]*want{}
	}
	if t.wants[w] == nil {
		// A pointer to w itself would put it on the heap in every call.
		t.wants[w] = new(w)
	}
	return t.wants[w]
}

func (t *backTrace) add(kind sourceKind, file *origin.File, n nixparse.Node) {
	t.sources = append(t.sources, source{kind, file, n})
}

// giveUp ends the trace at a node whose value is out of view. If the last want selects an attribute,
// as in `unknown.magma`, the value at least has that name. It returns false, for "not sure to be there".
func (t *backTrace) giveUp(file *origin.File, n nixparse.Node, w *want) bool {
	for w != nil && w.next != nil {
		w = w.next
	}
	switch {
	case w == nil:
		t.add(untraced, file, n)
	case w.is(selectAttribute) && (w.name != "" || isPartlySpelled(w.node)):
		t.add(named, w.file, w.node)
	default:
		t.add(untraced, w.file, w.node)
	}
	return false
}

// isPartlySpelled reports whether an attribute is like "python${version}", which is not just any name.
func isPartlySpelled(n nixparse.Node) bool {
	attr, ok := n.(*nixparse.Attr)
	if !ok {
		return false
	}
	quoted, ok := attr.Expr.(*nixparse.String)
	return ok && len(quoted.Parts) > 1
}

// value traces what is wanted of an expression. It reports whether that is sure to be there, so
// that no default and no left side of // has a say.
func (t *backTrace) value(file *origin.File, e nixparse.Expr, w *want) bool {
	e = origin.Result(e)
	if found, known := t.visited[visit{e, w}]; known {
		return found
	}
	if len(t.visited) >= maxVisits || w != nil && w.behind >= maxWants {
		t.add(untraced, file, e)
		return true
	}
	if t.visited == nil {
		t.visited = map[visit]bool{}
	}
	// A cycle adds nothing.
	t.visited[visit{e, w}] = true
	found := t.unvisited(file, e, w)
	t.visited[visit{e, w}] = found
	return found
}

func (t *backTrace) unvisited(file *origin.File, e nixparse.Expr, w *want) bool {
	if w.is(selectAttribute) && isPartOfNixpkgs(file, e) {
		return t.giveUp(file, e, w)
	}
	switch e := e.(type) {
	case *nixparse.Var:
		return t.variable(file, e, w)
	case *nixparse.Select:
		return t.selection(file, e.Subject, e.Path, w) || e.Default != nil && t.value(file, e.Default, w)
	case *nixparse.If:
		then := t.value(file, e.Then, w)
		return t.value(file, e.Else, w) && then
	case *nixparse.Apply:
		return t.call(file, e, w)
	}
	if w == nil {
		t.add(written, file, e)
		return true
	}
	return t.within(file, e, w)
}

// isPartOfNixpkgs reports whether an expression is a package set or lib, whose attributes are known by name.
func isPartOfNixpkgs(file *origin.File, e nixparse.Expr) bool {
	value := file.Of(e)
	_, isCUDASet := value.IsCUDASet()
	return value.Is() || value.Is("lib") || value.IsPythonSet() || isCUDASet
}

// within meets the first want from a literal or an operation: it selects from a set, enters a function's
// body, takes a list's elements or opens a path's file.
func (t *backTrace) within(file *origin.File, e nixparse.Expr, w *want) bool {
	switch e := e.(type) {
	case *nixparse.Set:
		return w.is(selectAttribute) && t.members(file, e, w)
	case *nixparse.Lambda:
		return w.is(applyFunction) && t.value(file, e.Body, w.next)
	case *nixparse.List:
		for _, item := range e.Items {
			if w.is(takeElement) {
				t.value(file, item, w.next)
			}
		}
		return false
	case *nixparse.Path:
		if imported := t.finder.Imported(file, e); imported != nil && w.is(importPath) {
			return t.value(imported, imported.Root, w.next)
		}
	case *nixparse.Operation:
		if e.Op == nixparse.Update || e.Op == nixparse.Concat {
			for _, operand := range slices.Backward(e.Operands) {
				if t.value(file, operand, w) && e.Op == nixparse.Update {
					return true
				}
			}
			return false
		}
	}
	if w.is(importPath) {
		return t.builtImport(file, e, w)
	}
	return t.giveUp(file, e, w)
}

// builtImport goes into the file whose path an operation or a string builds.
func (t *backTrace) builtImport(file *origin.File, e nixparse.Expr, w *want) bool {
	if t.finder.tracingBase {
		return t.giveUp(file, e, w)
	}
	for _, text := range t.finder.basesOf(file, e) {
		if imported := t.finder.fileAt(text); imported != nil {
			t.value(imported, imported.Root, w.next)
		} else {
			t.giveUp(file, e, w)
		}
	}
	return false
}

// members traces the attribute of a set that a want selects, or all of them if its name is computed.
func (t *backTrace) members(file *origin.File, set *nixparse.Set, w *want) bool {
	if w.name != "" {
		member := file.Member(set, w.name)
		return member != nil && t.definitions(file, member, w.next)
	}
	for _, binding := range set.Bindings {
		for _, attr := range binding.Declares() {
			t.definition(file, attr, w.next)
		}
	}
	return true
}

// definitions traces a name of a let or set, given its first definition. `a.b = 1; a.c = 2;` has two.
func (t *backTrace) definitions(file *origin.File, first *nixparse.Attr, w *want) bool {
	found := t.definition(file, first, w)
	assign, ok := first.Parent().(*nixparse.Assign)
	if !ok || len(assign.Path) == 1 || found && w != nil {
		return found
	}
	for _, attr := range origin.Within(file.AttrsNamed(first.Name), assign.Parent()) {
		if other, ok := attr.Parent().(*nixparse.Assign); ok && attr != first && other.Parent() == assign.Parent() && other.Path[0] == attr {
			found = t.definition(file, attr, w) || found
		}
	}
	return found
}

func (t *backTrace) definition(file *origin.File, name *nixparse.Attr, w *want) bool {
	switch binding := name.Parent().(type) {
	case *nixparse.Assign:
		for _, inner := range binding.Path[1:] {
			if w == nil {
				t.add(written, file, inner)
				return true
			}
			if !w.is(selectAttribute) || w.name != "" && w.name != inner.Name && !inner.Dynamic {
				return false
			}
			w = w.next
		}
		return t.value(file, binding.Value, w)
	case *nixparse.Inherit:
		if binding.From != nil {
			return t.selection(file, binding.From, []*nixparse.Attr{name}, w)
		}
		return t.variable(file, name, w)
	}
	return false
}

func (t *backTrace) selection(file *origin.File, subject nixparse.Expr, path []*nixparse.Attr, w *want) bool {
	for _, attr := range slices.Backward(path) {
		// As a path, a flake is its outPath.
		if name, _ := file.NameOf(attr); name != "outPath" {
			w = t.want(want{action: selectAttribute, name: name, file: file, node: attr, next: w})
		}
	}
	return t.value(file, subject, w)
}

func (t *backTrace) variable(file *origin.File, ref nixparse.Node, w *want) bool {
	resolved := file.Scopes.Resolve(ref)
	if resolved.Binding == nil {
		w = t.want(want{action: selectAttribute, name: scope.Name(ref), file: file, node: ref, next: w})
		for with := resolved.With; with != nil; with = file.Scopes.EnclosingWith(with) {
			if t.value(file, with.Subject, w) {
				return true
			}
		}
		return resolved.With == nil && scope.Name(ref) != "null" && t.giveUp(file, ref, w)
	}
	decl := resolved.Binding.Decl
	if found, known := t.visited[visit{decl, w}]; known {
		return found
	}
	t.visited[visit{decl, w}] = true
	var found bool
	lambda, _ := resolved.Binding.Owner.(*nixparse.Lambda)
	switch decl := decl.(type) {
	case *nixparse.Attr:
		found = t.definitions(file, decl, w)
	case *nixparse.Formal:
		found = t.formal(file, lambda, decl, w)
	default:
		found = t.parameter(file, lambda, w)
	}
	t.visited[visit{decl, w}] = found
	return found
}

// call traces the result of a call.
func (t *backTrace) call(file *origin.File, call *nixparse.Apply, w *want) bool {
	name := origin.FunctionName(call)
	// applied is what is wanted of a function that takes the call's arguments from some on.
	applied := func(first int) *want {
		rest := w
		for range call.Args[first:] {
			rest = t.want(want{action: applyFunction, file: file, node: call, next: rest})
		}
		return rest
	}
	imported := func(first int) *want {
		return t.want(want{action: importPath, file: file, node: call, next: applied(first)})
	}
	switch filled := FillsAt(file, call); {
	case w == nil && (filled >= 0 || name == "makeOverridable" || file.Of(call).Kind == origin.Made && !isOverriding(call) && name != "import"):
		t.add(written, file, call)
		return true
	case filled >= 0 && filled < len(call.Args):
		function := applied(filled + 1)
		if _, isPath := file.Expand(call.Args[filled]).(*nixparse.Path); isPath {
			function = imported(filled + 1)
		}
		found := t.value(file, call.Args[filled], function)
		// callPackages gives its override to each package of the result.
		if !found || strings.Contains(name, "Packages") {
			t.add(holder, file, call)
		}
		return found
	case name == "import":
		return t.value(file, call.Args[0], imported(1))
	case isOverriding(call):
		if name != "override" {
			t.attributeOfPackage(file, call, w)
		}
		selection, _ := call.Func.(*nixparse.Select)
		return t.selection(file, selection.Subject, selection.Path[:len(selection.Path)-1], w)
	case origin.IsMaker(name) && t.attributeOfPackage(file, call, w):
		return true
	case passesOn(name), isPathConversion(name):
		return t.value(file, call.Args[len(call.Args)-1], w) && name != "optionalAttrs"
	}
	return t.value(file, call.Func, applied(0))
}

// isOverriding reports whether a call is `package.override { }`, `package.overrideAttrs f` or the like.
func isOverriding(call *nixparse.Apply) bool {
	_, isSelected := call.Func.(*nixparse.Select)
	return isSelected && len(call.Args) == 1 && strings.HasPrefix(origin.FunctionName(call), "override")
}

func isPathConversion(name string) bool { return name == "toString" || name == "toPath" }
