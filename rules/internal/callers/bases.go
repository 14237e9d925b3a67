package callers

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/origin"
)

// This file finds the folders that the base of a path may be: root in `root + "/a.nix"`.

// split parts an expression that appends to something into that base and the rest. The base is nil
// for any other expression.
func split(file *origin.File, e nixparse.Expr) (base nixparse.Expr, tail pathText) {
	switch e := e.(type) {
	case *nixparse.Operation:
		if e.Op != nixparse.Add {
			break
		}
		operands := e.Operands
		if isRootFolder(file, operands[0]) {
			operands = operands[1:]
		}
		if base, tail = split(file, nixparse.Unparen(operands[0])); base == nil || len(operands) == len(e.Operands) {
			base, tail = operands[0], pathText{}
		}
		for _, operand := range operands[1:] {
			tail.addExpr(file, operand)
		}
	case *nixparse.String:
		if len(e.Parts) == 0 {
			break
		}
		if first, ok := e.Parts[0].(*nixparse.Interpolation); ok {
			base = first.Expr
			tail.addParts(file, e.Parts[1:])
		}
	case *nixparse.Apply:
		if isPathAppend(file, e) {
			base, tail = e.Args[0], pathText{prefix: "/"}
			tail.addExpr(file, e.Args[1])
		}
	}
	return base, tail
}

func isPathAppend(file *origin.File, call *nixparse.Apply) bool {
	return len(call.Args) == 2 && strings.HasSuffix(file.Text(call.Func), "path.append")
}

// isRootFolder reports whether an expression is /., which turns the string that is added to it into a path.
func isRootFolder(file *origin.File, e nixparse.Expr) bool { return file.Text(e) == "/." }

// basesOf returns the paths that an expression may be. Where it cannot tell, the path has an unknown start;
// what is known to lie outside the project is left out.
func (f *Finder) basesOf(file *origin.File, e nixparse.Expr) []pathText {
	return f.traceBase(e, func(t *backTrace) { t.value(file, e, nil) })
}

// foldersOf returns the folders that a folderUse may take in.
func (f *Finder) foldersOf(file *origin.File, use folderUse) []pathText {
	return f.traceBase(use.call.Func, func(t *backTrace) {
		var directory *want
		if use.byDirectory {
			directory = t.want(want{action: selectAttribute, name: "directory", file: file, node: use.call})
		}
		t.value(file, use.call.Args[0], directory)
	})
}

// traceBase returns the paths that a trace leads to, and remembers them. To know root in `root + "/a.nix"`
// it asks who calls the file, and such a caller may build its path from a root too. That second root is
// traced without asking for callers, or the search could go in circles.
func (f *Finder) traceBase(n nixparse.Node, start func(*backTrace)) []pathText {
	f.forgetOldEdition()
	key := tracedNode{n, f.tracingBase}
	if texts, known := f.traced.bases[key]; known {
		return texts
	}
	search := baseSearch{finder: f, local: f.tracingBase, stepsLeft: maxBaseSteps}
	f.tracingBase = true
	defer func() { f.tracingBase = key.tracingBase }()
	texts := search.trace(start)
	f.traced.bases[key] = texts
	return texts
}

// maxBaseSteps bounds the paths that are built on each other for one base, in a cycle too.
const maxBaseSteps = 64

type baseSearch struct {
	finder    *Finder
	local     bool
	stepsLeft int
	// functions are those whose callers have been asked for. All the traces for one base share maxFunctions.
	functions []*nixparse.Lambda
}

// anywhere is a path of which nothing is known.
var anywhere = pathText{floating: true}

func (s *baseSearch) trace(start func(*backTrace)) []pathText {
	if s.stepsLeft--; s.stepsLeft < 0 {
		return []pathText{anywhere}
	}
	t := backTrace{finder: s.finder, local: s.local, functions: s.functions}
	start(&t)
	s.functions = t.functions
	var texts []pathText
	seen := map[pathText]bool{}
	for _, found := range t.sources {
		for _, text := range s.textsOf(found) {
			if !seen[text] {
				seen[text], texts = true, append(texts, text)
			}
		}
	}
	return texts
}

// textsOf returns the paths that one source may be, which is none for what is no path or lies outside the project.
func (s *baseSearch) textsOf(found source) []pathText {
	file := found.file
	if e, ok := found.node.(nixparse.Expr); ok {
		if base, tail := split(file, e); base != nil {
			texts := s.trace(func(t *backTrace) { t.value(file, base, nil) })
			for i, text := range texts {
				texts[i] = text.followedBy(tail).cleaned()
			}
			return texts
		}
	}
	var text pathText
	switch n := found.node.(type) {
	case *nixparse.Path:
		text.addParts(file, n.Parts)
		return s.finder.readerFor(file).readings(text)
	case *nixparse.String:
		if text.addParts(file, n.Parts); strings.HasPrefix(text.prefix, "/") {
			return []pathText{text.cleaned()}
		}
	}
	switch {
	case nameOf(found.node) == "self":
		return []pathText{{prefix: s.finder.flakeFolder(file.Path)}}
	case found.kind == written, found.kind == holder, s.isOutside(found):
		return nil
	}
	return []pathText{anywhere}
}

// isOutside reports whether a source that is out of view is a package, nixpkgs or another download.
func (s *baseSearch) isOutside(found source) bool {
	file := found.file
	switch n := found.node.(type) {
	case *nixparse.Apply:
		return origin.FunctionName(n) == "getFlake" && !strings.Contains(file.Text(n), "./")
	case *nixparse.Formal:
		if origin.IsFlakeInput(file.Scopes.Declared(n.Parent().Parent(), n.Name)) {
			return !hasLocalInputs(file)
		}
	case *nixparse.Attr:
		if subject, code, ok := file.Subject(n); ok {
			if subject.Is() {
				// pkgs.path is nixpkgs, which the project may be.
				return n.Name != "path" || s.finder.Nixpkgs() == ""
			}
			holderName := origin.LastName(code.Expr)
			if selection, ok := code.Expr.(*nixparse.Select); ok && code.Depth > 0 {
				holderName = selection.Path[code.Depth-1].Name
			}
			if slices.Contains([]string{"inputs", "sources", "pins", "npins"}, holderName) {
				return !hasLocalInputs(file)
			}
		}
	}
	name := nameOf(found.node)
	return (name == "nixpkgs" || name == "modulesPath") && s.finder.Nixpkgs() == ""
}

// hasLocalInputs reports whether a flake may have a folder of the project as an input.
func hasLocalInputs(file *origin.File) bool {
	return slices.ContainsFunc(file.AttrsNamed("url"), func(url *nixparse.Attr) bool {
		assign, ok := url.Parent().(*nixparse.Assign)
		if !ok {
			return false
		}
		address := strings.TrimPrefix(file.Text(assign.Value), `"`)
		return strings.HasPrefix(address, ".") || strings.HasPrefix(address, "path:") || strings.HasPrefix(address, "git+file:")
	})
}

// nameOf returns the name of an attribute, an argument or a variable, or "".
func nameOf(n nixparse.Node) string {
	switch n := n.(type) {
	case *nixparse.Formal:
		return n.Name
	case *nixparse.Attr, *nixparse.Var:
		return scope.Name(n)
	}
	return ""
}
