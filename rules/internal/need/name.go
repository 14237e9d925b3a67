package need

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rewrite"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// Name returns simple code for a top-level attribute of nixpkgs, such as lib, at a place. It takes
// the name in scope, else selects it from a package set in scope, else adds an argument.
func (p *Planner) Name(fix *rewrite.Fix, place Place, name string) (string, error) {
	return (&request{Planner: p}).name(fix, place, name)
}

func (r *request) name(fix *rewrite.Fix, place Place, name string) (string, error) {
	if code, ok := r.InScope(place, name); ok {
		return code, nil
	}
	if r.isAlwaysFilled(place, name) {
		return name, nil
	}
	err := r.byArgument(fix, place, name)
	if err == nil {
		return name, nil
	}
	if code, ok := r.byAlias(fix, place, name); ok {
		return code, nil
	}
	// Fall back on clumsier spellings rather than decline.
	if root, ok := place.File.Spell(place.Near.Root, place.At); ok && r.holds(place, place.Near.Root, name) {
		return root + "." + name, nil
	}
	if input := place.File.Scopes.Lookup(place.At, "nixpkgs").Binding; name == "lib" && input != nil && origin.IsFlakeInput(input) {
		return "nixpkgs.lib", nil
	}
	if len(r.adding) == 0 && (r.isTaken(place, name) || isInModule(place)) && r.byArgument(fix, place, "pkgs") == nil {
		return "pkgs." + name, nil
	}
	if root := r.Nixpkgs(); root != "" && name == "lib" && r.Open(path.Join(root, "lib/default.nix")) != nil {
		return r.importLib(fix, place, root), nil
	}
	return "", err
}

// isInModule reports whether the file of a place looks like a module, which can have `pkgs` and no single package.
func isInModule(place Place) bool {
	lambda, ok := origin.Result(place.File.Root).(*nixparse.Lambda)
	return ok && lambda.Formals != nil && looksLikeModule(callers.Function{File: place.File, Lambda: lambda})
}

// importLib imports the lib of the nixpkgs checkout that a file is in, under its name if that is free.
func (r *request) importLib(fix *rewrite.Fix, place Place, root string) string {
	relative, _ := filepath.Rel(path.Dir(place.File.Path), path.Join(root, "lib"))
	if !strings.HasPrefix(relative, "../") {
		relative = "./" + relative
	}
	at, isExpr := place.At.(nixparse.Expr)
	if !isExpr || !place.File.IsFree("lib") {
		return "(import " + relative + ")"
	}
	hosts := hostsOf(at)
	hosts[0].Bind(fix.In(place.File.File), "lib", "lib = import "+relative+";")
	return "lib"
}

// isAlwaysFilled reports whether the name is an argument whose empty default no call leaves in force.
func (r *request) isAlwaysFilled(place Place, name string) bool {
	binding := place.File.Scopes.Lookup(place.At, name).Binding
	if binding == nil {
		return false
	}
	formal, ok := binding.Decl.(*nixparse.Formal)
	if !ok || formal.Default == nil || !place.File.IsNone(formal.Default) {
		return false
	}
	return r.recall(question{formal, "filled"}, func() bool {
		return !slices.ContainsFunc(r.Calls(place.File, callers.FunctionOf(place.File, formal).Lambda), func(call callers.Call) bool {
			return call.Kind != callers.Filled || !r.isSupplied(call, name) || r.supply(new(rewrite.Fix), call, name) != nil
		})
	})
}

// InScope returns code for the attribute that needs no edit elsewhere.
func (p *Planner) InScope(place Place, name string) (string, bool) {
	file, root := place.File, place.Near.Root
	if p.variableIs(place, name, name) {
		return name, true
	}
	if alias := aliasOf(name); file.Scopes.Lookup(place.At, alias).Binding != nil && p.variableIs(place, alias, name) {
		return alias, true
	}
	if code, ok := file.Spell(root, place.At); ok && root.IsName() && p.holds(place, root, name) {
		return code + "." + name, true
	}
	if p.variableIs(place, "pkgs", "") && file.Attribute(file.Lookup(place.At, "pkgs"), origin.Ref{}, name).Is(name) {
		return "pkgs." + name, true
	}
	return "", false
}

// holds reports whether a package set has nixpkgs' own attribute of that name.
func (p *Planner) holds(place Place, set origin.Ref, name string) bool {
	return place.File.Attribute(place.File.OfRef(set), set, name).Is(name)
}

// variableIs reports whether a variable is the attribute, or with none the package set, and safe to use.
func (p *Planner) variableIs(place Place, variable, attribute string) bool {
	file, at := place.File, place.At
	if place.Outside != nil && variable == attribute {
		at = place.Outside
	}
	found := file.Scopes.Lookup(at, variable)
	if found.Undefined() {
		return false
	}
	value := file.Lookup(at, variable)
	if value.Kind != origin.Nixpkgs || strings.Join(value.Path, ".") != attribute || !sameNixpkgs(file, value, place.Near, attribute) {
		return false
	}
	if found.Binding == nil {
		// Sets of every kind may have a lib. One that has a pkgs means the package set by it.
		return file.OfRef(value.Holder).Is() && (!value.Doubtful || attribute == "")
	}
	// A variable whose definition needs this very place would recurse for ever.
	if file.DependsOn(found.Binding, place.At) {
		return false
	}
	return (!value.IsArgument || p.trusts(file, value.Argument)) && p.getsNixpkgs(file, found.Binding, value)
}

// getsNixpkgs reports whether no route gives a variable something of the project's own.
func (p *Planner) getsNixpkgs(file *origin.File, variable *scope.Binding, value origin.Value) bool {
	// A default such as null is in force wherever a call leaves the argument out.
	if formal, ok := variable.Decl.(*nixparse.Formal); ok && formal.Default != nil {
		if kind := file.Of(formal.Default).Kind; kind == origin.Null || kind == origin.Literal {
			return false
		}
	}
	use := resolve.Use{File: file, Node: variable.Decl, Question: resolve.Stdenv}
	if _, isCUDASet := value.IsCUDASet(); isCUDASet {
		use.Question = resolve.Package
	}
	return !slices.ContainsFunc(p.Resolver.Of(use), func(source resolve.Source) bool { return source.Owner == resolve.Project })
}

// sameNixpkgs reports whether two values may be taken to come from one package set. In an overlay,
// final and prev are not one: the first in the place of the second can recurse for ever.
func sameNixpkgs(file *origin.File, value, near origin.Value, attribute string) bool {
	if near.Root.Expr == nil {
		return true
	}
	if value.Root.Expr == nil {
		// An argument. Any lib will do, but a package must come from the set that the old one came from.
		return attribute == "lib" || attribute == "symlinkJoin" || attribute == "" && near.Argument == value.Argument ||
			file.OfRef(near.Root).Argument == nil && attribute == "" && !near.Root.IsName()
	}
	a, b := value.Root.Span(), near.Root.Span()
	return file.Source[a.Start:a.End] == file.Source[b.Start:b.End]
}

// trusts reports whether an argument called lib or pkgs is used as nixpkgs' own would be.
func (p *Planner) trusts(file *origin.File, argument *scope.Binding) bool {
	if argument.Name != "lib" && argument.Name != "pkgs" {
		return true
	}
	return p.recall(question{argument.Decl, "trust"}, func() bool {
		lambda, _ := argument.Owner.(*nixparse.Lambda)
		uses := file.Scopes.Uses(argument)
		isOfPackage := file.IsEntry(lambda) || takesPackages(callers.Function{File: file, Lambda: lambda}, argument.Name)
		// pkgs is a common name for a list, so it must show that it is a set, or be handed on under its name.
		_, isFormal := argument.Decl.(*nixparse.Formal)
		isShown := argument.Name == "lib" || slices.ContainsFunc(uses, isUsedAsSet) || file.OfBinding(argument).Is() && isFormal &&
			!slices.ContainsFunc(uses, func(use nixparse.Node) bool { _, isVariable := use.(*nixparse.Var); return isVariable })
		return isOfPackage && isShown && !slices.ContainsFunc(uses, isUsedAsData)
	})
}

// takesPackages reports whether a function has arguments, beside one, that only a package or a module takes.
func takesPackages(fn callers.Function, beside string) bool {
	return fn.Lambda.Formals != nil && slices.ContainsFunc(fn.Lambda.Formals.Items, func(formal *nixparse.Formal) bool {
		switch formal.Name {
		case beside:
			return false
		case "lib", "pkgs", "config", "callPackage", "fetchurl", "fetchFromGitHub", "buildPythonPackage", "cudaPackages":
			return true
		}
		return fn.File.Lookup(fn.Lambda.Body, formal.Name).IsStdenv()
	})
}

func isUsedAsSet(use nixparse.Node) bool {
	variable, ok := use.(*nixparse.Var)
	if ok {
		_, ok = picks(variable)
	}
	return ok
}

func isUsedAsData(use nixparse.Node) bool {
	switch parent := use.Parent().(type) {
	case *nixparse.Interpolation, *nixparse.List:
		return true
	case *nixparse.Operation:
		return parent.Op == nixparse.Concat || parent.Op == nixparse.Add
	case *nixparse.Assign:
		name := parent.Path[len(parent.Path)-1].Name
		return name == "paths" || strings.HasSuffix(name, "Inputs")
	case *nixparse.Apply:
		return strings.Contains(strings.ToLower(origin.FunctionName(parent)), "map") && parent.Args[len(parent.Args)-1] == use
	}
	return false
}

// isTaken reports whether the file uses the name for something else.
func (p *Planner) isTaken(place Place, name string) bool {
	return place.File.Scopes.Lookup(place.At, name).Binding != nil || p.recall(question{place.File.Root, "taken " + name}, func() bool {
		return slices.ContainsFunc(place.File.Scopes.Named(name), func(ref nixparse.Node) bool { return !meansOnly(place.File, ref, name) })
	})
}

// meansOnly reports whether a variable surely is the top-level attribute of its name.
func meansOnly(file *origin.File, ref nixparse.Node, name string) bool {
	value := file.Lookup(ref, name)
	return (value.Is(name) || name == "pkgs" && value.Is()) && !value.Doubtful
}

// byArgument adds an argument to the function that Near arrives by, or else to another around the place.
func (r *request) byArgument(fix *rewrite.Fix, place Place, name string) error {
	file, at := place.File, cmp.Or(place.Outside, place.At)
	var shadow nixparse.Node
	if binding := file.Scopes.Lookup(at, name).Binding; binding != nil {
		shadow = binding.Owner
	}
	var lambdas []*nixparse.Lambda
	for lambda := functionAround(file, at); lambda != nil; lambda = functionAround(file, lambda) {
		if shadow != nil && lambda.Span().Contains(shadow.Span()) {
			break
		}
		lambdas = append(lambdas, lambda)
	}
	slices.Reverse(lambdas)
	if near := place.Near.Argument; near != nil {
		if i := slices.IndexFunc(lambdas, func(lambda *nixparse.Lambda) bool { return lambda == near.Owner }); i > 0 {
			lambdas[0], lambdas[i] = lambdas[i], lambdas[0]
		}
	}
	var first error
	for _, lambda := range lambdas {
		add := func(fix *rewrite.Fix) error {
			return r.addArgument(fix, callers.Function{File: file, Lambda: lambda}, name, place.Near)
		}
		var err error
		if len(r.adding) == 0 {
			err = r.once(fix, question{lambda, name}, add)
			r.abandonFrom(0)
		} else {
			err = r.try(fix, add)
		}
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return cmp.Or(first, fmt.Errorf("no `%s` of nixpkgs is in scope at %s, and there is no argument list to add it to",
		name, r.Where(file, place.At)))
}

// functionAround returns the nearest function with named arguments that holds n, or nil.
func functionAround(file *origin.File, n nixparse.Node) *nixparse.Lambda {
	lambda, _ := file.Nearest(n.Parent(), "function", func(n nixparse.Node) bool {
		lambda, ok := n.(*nixparse.Lambda)
		return ok && lambda.Formals != nil
	}).(*nixparse.Lambda)
	return lambda
}

func aliasOf(name string) string { return "nixpkgs" + strings.ToUpper(name[:1]) + name[1:] }

// byAlias gives the attribute a second name outside the binding that hides its first.
func (r *request) byAlias(fix *rewrite.Fix, place Place, name string) (string, bool) {
	file := place.File
	shadow := file.Scopes.Lookup(cmp.Or(place.Outside, place.At), name).Binding
	if shadow == nil {
		return "", false
	}
	host, _ := shadow.Owner.(nixparse.Expr)
	for n := shadow.Owner; n != nil; n = n.Parent() {
		if e, ok := n.(nixparse.Expr); ok && !isSyntax(e) {
			host = e
		}
		// Not between the parameters of a curried function.
		outer, isCurried := n.Parent().(*nixparse.Lambda)
		if opensScope(n.Parent()) && (!isCurried || outer.Formals != nil || n != host || !leadsOn(host) || file.IsEntry(outer)) {
			break
		}
	}
	code, err := r.name(fix, Place{File: file, At: host, Near: place.Near}, name)
	if err != nil {
		return "", false
	}
	if strings.HasPrefix(code, aliasOf(name)) {
		return code, true
	}
	at := Host{Scope: host}
	if let, ok := host.Parent().(*nixparse.Let); ok && len(let.Bindings) > 0 {
		at = Before(let.Bindings[0])
	}
	alias := r.NewName(file, aliasOf(name), at.Scope, code)
	at.Bind(fix.In(file.File), alias, rewrite.Binding(alias, code))
	return alias, true
}

// isSyntax reports whether e is the parentheses of an inherit or the name of an attribute, which no let can surround.
func isSyntax(e nixparse.Expr) bool {
	switch e.Parent().(type) {
	case *nixparse.Inherit, *nixparse.Attr:
		return true
	}
	return false
}

func opensScope(n nixparse.Node) bool {
	switch n := n.(type) {
	case *nixparse.Lambda, *nixparse.Let, *nixparse.With, *nixparse.Formal:
		return true
	case *nixparse.Set:
		return n.Rec
	}
	return false
}
