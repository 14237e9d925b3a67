package need

import (
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rewrite"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// addArgument gives a function an argument, and has every call supply it.
func (r *request) addArgument(fix *rewrite.Fix, fn callers.Function, name string, near origin.Value) error {
	if r.isAdding(fn, name) {
		return nil
	}
	this := attempt{addition{fn.Lambda, name}, near.Argument, near.Root}
	if r.failed[this] == nil {
		r.setOutToAdd(fn.Lambda, name)
		r.failed[this] = r.supplyAndDeclare(fix, fn, name, near)
	}
	return r.failed[this]
}

func (r *request) supplyAndDeclare(fix *rewrite.Fix, fn callers.Function, name string, near origin.Value) error {
	calls := r.Calls(fn.File, fn.Lambda)
	byDefault := ""
	if slices.ContainsFunc(calls, func(call callers.Call) bool { return call.Kind == callers.Assumed }) {
		var err error
		if byDefault, err = r.defaultWithoutCaller(fn, name, near); err != nil {
			return err
		}
	}
	if err := r.supplyAll(fix, calls, name); err != nil {
		return err
	}
	var beside *nixparse.Formal
	if near.Argument != nil && near.Argument.Owner == fn.Lambda {
		beside, _ = near.Argument.Decl.(*nixparse.Formal)
	}
	return r.declare(fix, fn, name, byDefault, beside)
}

func (r *request) isAdding(fn callers.Function, name string) bool {
	return r.added[addition{fn.Lambda, name}]
}

// defaultWithoutCaller returns the default that a new argument needs if no caller is in view to supply it.
func (r *request) defaultWithoutCaller(fn callers.Function, name string, near origin.Value) (string, error) {
	if name != "lib" && name != "pkgs" && looksLikeModule(fn) {
		return "", fmt.Errorf("the function at %s may be a module, which gets no `%s`", r.Where(fn.File, fn.Lambda), name)
	}
	isNear := near.Argument != nil && near.Argument.Owner == fn.Lambda
	if needsCaller(fn) && (isNear || takesPackages(fn, "")) {
		return "", nil
	}
	return r.defaultFor(fn, name, near)
}

// looksLikeModule reports whether a function is like `{ config, ... }: { … }`, and takes nothing that only callPackage supplies.
func looksLikeModule(fn callers.Function) bool {
	_, givesSet := origin.Result(fn.Lambda.Body).(*nixparse.Set)
	return givesSet && fn.IsOpen() && fn.Formal("config") != nil && !slices.ContainsFunc(fn.Lambda.Formals.Items, func(formal *nixparse.Formal) bool {
		return formal.Name == "callPackage" || formal.Name != "pkgs" && fn.File.Lookup(fn.Lambda.Body, formal.Name).IsKnown()
	})
}

// needsCaller reports whether a function has an argument without a default.
func needsCaller(fn callers.Function) bool {
	return slices.ContainsFunc(fn.Lambda.Formals.Items, func(formal *nixparse.Formal) bool { return formal.Default == nil })
}

// defaultFor returns code that takes a new argument from a package set which the function has already.
func (r *request) defaultFor(fn callers.Function, name string, near origin.Value) (string, error) {
	if root, ok := fn.File.Spell(near.Root, fn.Lambda.Body); ok {
		return root + "." + name, nil
	}
	for _, formal := range fn.Lambda.Formals.Items {
		if formal.Default != nil && fn.File.Of(formal.Default).Is() {
			return formal.Name + "." + name, nil
		}
	}
	if needsCaller(fn) {
		return "", fmt.Errorf("the function at %s is no package, so callPackage cannot be assumed to supply `%s`", r.Where(fn.File, fn.Lambda), name)
	}
	return "", fmt.Errorf("the function at %s can be called with no arguments, and has no package set to take a default for `%s` from",
		r.Where(fn.File, fn.Lambda), name)
}

// declare writes a new argument, and sees to it that nothing else in the function changes by it.
func (r *request) declare(fix *rewrite.Fix, fn callers.Function, name, byDefault string, beside *nixparse.Formal) error {
	file, edit := fn.File, fix.In(fn.File.File)
	if file.Scopes.Declared(fn.Lambda, name) != nil {
		return fmt.Errorf("the function at %s has a `%s` that is not nixpkgs' own", r.Where(file, fn.Lambda), name)
	}
	if err := r.capture(edit, file, fn.Lambda, name); err != nil {
		return err
	}
	if byDefault == "" && file.IsEntry(fn.Lambda) && !needsCaller(fn) {
		// Whatever callers are in view, nix-build and nix-shell may call it too.
		var near origin.Value
		if beside != nil {
			near = file.Of(beside.Default)
		}
		var err error
		if byDefault, err = r.defaultFor(fn, name, near); err != nil {
			return err
		}
	}
	edit.AddArgument(fn.Lambda.Formals, name, byDefault, beside)
	uses := fn.WholeUses()
	if len(uses) == 0 {
		return nil
	}
	// If every call passes the name already, the @ set does not change.
	calls := r.Calls(file, fn.Lambda)
	passing := slices.DeleteFunc(slices.Clone(calls), func(call callers.Call) bool { return !r.passedBefore(call, name) })
	if len(passing) == len(calls) {
		return nil
	}
	for _, use := range uses {
		hiding := new(rewrite.Fix)
		hides, err := r.hideFromWhole(hiding, file, use, name)
		if err != nil {
			return err
		}
		if hides && len(passing) > 0 {
			return fmt.Errorf("only some calls, such as that at %s, pass `%s` on to the use of the whole argument set at %s",
				r.Where(passing[0].File, passing[0].Node), name, r.Where(file, use))
		}
		fix.Require(hiding)
	}
	return nil
}

// passedBefore reports whether a call passes the name as the code stands.
func (r *request) passedBefore(call callers.Call, name string) bool {
	return call.Args != nil && (len(r.Arguments(call).AllNamed(name)) > 0 || (&request{Planner: r.Planner}).alwaysHas(call.File, call.Args, name))
}

// capture allows a new binding in owner to take over the variables of its name, if they mean the same.
func (r *request) capture(edit rewrite.Editor, file *origin.File, owner nixparse.Node, name string) error {
	for _, ref := range file.NamedWithin(owner, name) {
		if binding := file.Scopes.Resolve(ref).Binding; r.dropped[ref] || binding != nil && owner.Span().Contains(binding.Owner.Span()) {
			continue
		}
		if !meansOnly(file, ref, name) {
			return fmt.Errorf("a new `%s` would capture the one at %s, which may mean something else", name, r.Where(file, ref))
		}
		edit.Rebind(name)
	}
	return nil
}

// hideFromWhole keeps a new argument from spreading through one use of the @ name. It reports
// whether it had to take the argument out of the set there.
func (r *request) hideFromWhole(fix *rewrite.Fix, file *origin.File, use nixparse.Node, name string) (bool, error) {
	edit := fix.In(file.File)
	variable, ok := use.(*nixparse.Var)
	if !ok {
		return false, fmt.Errorf("the whole argument set is handed on at %s, and `%s` would go with it", r.Where(file, use), name)
	}
	if picked, ok := picks(variable); ok {
		if slices.ContainsFunc(picked, func(attr *nixparse.Attr) bool { return attr.Name == name }) {
			return false, fmt.Errorf("%s asks whether `%s` was passed", r.Where(file, use), name)
		}
		return false, nil
	}
	if list := removedList(variable); list != nil && len(list.Items) > 0 {
		if lists(file, list, name) {
			return false, nil
		}
		edit.InsertAfter(list.Items[len(list.Items)-1], `"`+name+`"`)
		return true, nil
	}
	if callee, ok := r.Callee(file, variable); ok && r.accepts(fix, callee, name) {
		edit.Keep(variable)
		return false, nil
	}
	remove := "removeAttrs "
	if !file.Scopes.Lookup(variable, "removeAttrs").Global {
		remove = "builtins.removeAttrs "
	}
	edit.Wrap(variable, remove, ` [ "`+name+`" ]`, rewrite.Call)
	return true, nil
}

// accepts reports whether a function can be handed the attribute, if need be after it gains an
// argument that it has a use for.
func (r *request) accepts(fix *rewrite.Fix, fn callers.Function, name string) bool {
	if fn.Formal(name) != nil || r.isAdding(fn, name) {
		return true
	}
	usesWhole := slices.ContainsFunc(fn.WholeUses(), func(use nixparse.Node) bool { return !isUsedAsSet(use) })
	if fn.IsOpen() && !usesWhole {
		return true
	}
	for _, attr := range fn.File.AttrsNamed(name) {
		subject, _, _ := fn.File.Subject(attr)
		if subject.Argument != nil && subject.Argument.Owner == fn.Lambda && fn.File.Attribute(subject, origin.Ref{}, name).Is(name) {
			return fn.Lambda.Formals != nil && r.Locked(fn.File, fn.Lambda) == "" &&
				r.try(fix, func(fix *rewrite.Fix) error { return r.addArgument(fix, fn, name, subject) }) == nil
		}
	}
	return false
}

// picks returns the attributes taken from a set, if that is all that this use of it does.
func picks(use *nixparse.Var) ([]*nixparse.Attr, bool) {
	e := origin.Around(use)
	switch parent := e.Parent().(type) {
	case *nixparse.Select:
		return parent.Path[:1], parent.Subject == e
	case *nixparse.HasAttr:
		return parent.Path[:1], true
	case *nixparse.Inherit:
		return parent.Names, true
	case *nixparse.With:
		return nil, parent.Subject == e
	}
	return nil, false
}

// removedList returns the list in `removeAttrs use [ … ]`, or nil.
func removedList(use *nixparse.Var) *nixparse.List {
	call, ok := use.Parent().(*nixparse.Apply)
	if !ok || len(call.Args) != 2 || call.Args[0] != use || origin.FunctionName(call) != "removeAttrs" {
		return nil
	}
	list, _ := origin.Result(call.Args[1]).(*nixparse.List)
	return list
}

func lists(file *origin.File, list *nixparse.List, name string) bool {
	return slices.ContainsFunc(list.Items, func(item nixparse.Expr) bool { return file.Of(item).Text == name })
}

// Mandatory takes the default from an argument, and has every call supply it.
func (p *Planner) Mandatory(fix *rewrite.Fix, file *origin.File, argument *scope.Binding) error {
	formal, _ := argument.Decl.(*nixparse.Formal)
	lambda, _ := argument.Owner.(*nixparse.Lambda)
	if fn := callers.FunctionOf(file, formal); file.IsEntry(lambda) && !needsCaller(fn) {
		return fmt.Errorf("the function at %s can be called with no arguments, and `%s` would lose its default", p.Where(file, lambda), formal.Name)
	}
	r := request{Planner: p}
	r.setOutToAdd(lambda, formal.Name)
	for _, call := range p.Calls(file, lambda) {
		if call.Kind == callers.Opaque || len(p.Arguments(call).Named(formal.Name)) == 0 {
			if err := r.supply(fix, call, formal.Name); err != nil {
				return err
			}
		}
	}
	fix.In(file.File).ReplacePrefix(formal.Span(), formal.Name)
	fix.In(file.File).Rebind(formal.Name)
	return nil
}
