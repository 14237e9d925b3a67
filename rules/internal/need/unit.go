package need

import (
	"cmp"
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// unit is all that must change when a function stops taking some arguments: the functions that
// those arguments travel through, and the calls that pass them.
type unit struct {
	*request
	names     []string
	functions []callers.Function
	included  map[callers.Function]bool
	calls     []unitCall
	passed    map[nixparse.Node]bool
}

type unitCall struct {
	callers.Arguments
	callee callers.Function
}

// include adds a function, and those that hand their arguments to it or get its own.
func (u *unit) include(fn callers.Function) error {
	if u.included[fn] {
		return nil
	}
	u.functions, u.included[fn] = append(u.functions, fn), true
	if len(u.functions) > 1 && len(u.formals(fn)) > 0 {
		if err := u.editable(fn.File, fn.Lambda.Formals); err != nil {
			return err
		}
	}
	for _, use := range fn.WholeUses() {
		if err := u.includeCallee(fn, use); err != nil {
			return err
		}
	}
	for _, call := range u.WithOverrides(u.Calls(fn.File, fn.Lambda), u.names...) {
		args := u.Arguments(call)
		u.calls = append(u.calls, unitCall{args, fn})
		if err := u.includeCallers(args); err != nil {
			return err
		}
	}
	return nil
}

func (u *unit) includeCallers(args callers.Arguments) error {
	if args.Unseen || args.Call.Kind == callers.Module || u.readsOldArguments(args.Call) {
		args.Call.Kind = callers.Opaque
		return u.NotUnderstood(args.Call)
	}
	for _, argument := range args.Named(u.names...) {
		if argument.Set.Shared {
			args.Call.Shared = true
			return u.NotUnderstood(args.Call)
		}
	}
	for _, forward := range args.Forwards {
		if forward.IsOpen() || len(u.formals(forward)) > 0 {
			if err := u.include(forward); err != nil {
				return err
			}
		}
	}
	for _, via := range args.Via {
		if err := u.includeCallers(via); err != nil {
			return err
		}
	}
	return nil
}

// readsOldArguments reports whether `.override (old: …)` asks old for one of the unit's names.
func (u *unit) readsOldArguments(call callers.Call) bool {
	lambda, ok := nixparse.Unparen(call.Args).(*nixparse.Lambda)
	if !ok || call.Kind != callers.Override {
		return false
	}
	fn := callers.Function{File: call.File, Lambda: lambda}
	return len(u.formals(fn)) > 0 || slices.ContainsFunc(fn.WholeUses(), func(use nixparse.Node) bool {
		variable, _ := use.(*nixparse.Var)
		if variable == nil {
			return true
		}
		picked, _ := picks(variable)
		return slices.ContainsFunc(picked, func(attr *nixparse.Attr) bool { return slices.Contains(u.names, attr.Name) })
	})
}

// includeCallee follows one use of a function's @ name, from which the arguments will vanish.
func (u *unit) includeCallee(fn callers.Function, use nixparse.Node) error {
	if variable, ok := use.(*nixparse.Var); ok {
		isOurs := func(attr *nixparse.Attr) bool { return attr.Dynamic || slices.Contains(u.names, attr.Name) }
		if picked, ok := picks(variable); ok && !slices.ContainsFunc(picked, isOurs) {
			return nil
		} else if ok {
			return fmt.Errorf("%s takes the argument from `%s`, which would lose it; use the argument's own name there, then fix again",
				u.Where(fn.File, use), variable.Name)
		}
		if list := removedList(variable); list != nil && !slices.ContainsFunc(u.formals(fn), func(formal *nixparse.Formal) bool {
			return !lists(fn.File, list, formal.Name)
		}) {
			return nil
		}
		if callee, ok := u.Callee(fn.File, variable); ok && callee.Lambda.Formals != nil {
			if len(u.formals(callee)) == 0 && len(callee.WholeUses()) == 0 {
				return nil
			}
			return u.include(callee)
		}
	}
	return fmt.Errorf("the whole argument set is used at %s, and would lose an argument there", u.Where(fn.File, use))
}

// formals returns those of the unit's names that a function declares, in its order.
func (u *unit) formals(fn callers.Function) []*nixparse.Formal {
	var found []*nixparse.Formal
	for _, name := range u.names {
		if formal := fn.Formal(name); formal != nil {
			found = append(found, formal)
		}
	}
	slices.SortFunc(found, func(a, b *nixparse.Formal) int { return int(a.Span().Start - b.Span().Start) })
	return found
}

// arguments returns every place where the unit's calls pass one of its names.
func (u *unit) arguments() []callers.Argument {
	var arguments []callers.Argument
	for _, call := range u.calls {
		arguments = append(arguments, call.AllNamed(u.names...)...)
	}
	return arguments
}

// isPassed reports whether a use of a variable is all that one of the unit's arguments consists of.
func (u *unit) isPassed(use nixparse.Node) bool {
	if u.passed == nil {
		u.passed = map[nixparse.Node]bool{}
		for _, argument := range u.arguments() {
			u.passed[argument.Name] = true
			if assign, ok := argument.Name.Parent().(*nixparse.Assign); ok {
				u.passed[nixparse.Unparen(assign.Value)] = true
			}
		}
	}
	return u.passed[use]
}

// includeSources adds the callers that pass on arguments of their own under the unit's names.
func (u *unit) includeSources() error {
	// Each function that joins brings its own calls.
	for done := 0; done < len(u.calls); {
		call := u.calls[done]
		done++
		for _, argument := range call.AllNamed(u.names...) {
			if from := u.source(argument); from != nil {
				if err := u.include(callers.FunctionOf(argument.Set.File, from)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// source returns the caller's own argument, of one of the unit's names, that a call hands on, or nil.
func (u *unit) source(argument callers.Argument) *nixparse.Formal {
	value := argument.Value()
	if !value.IsArgument || value.Overridden || !slices.Contains(u.names, value.Argument.Name) {
		return nil
	}
	formal, _ := value.Argument.Decl.(*nixparse.Formal)
	return formal
}

// newUnit finds all that changes with some arguments of a function.
func (p *Planner) newUnit(fn callers.Function, names ...string) (*unit, error) {
	u := &unit{request: &request{Planner: p}, names: names, included: map[callers.Function]bool{}}
	return u, u.include(fn)
}

// withdraw removes an argument from a call, and the let bindings that only it used.
func (u *unit) withdraw(fix *rewrite.Fix, argument callers.Argument) error {
	file := argument.Set.File
	if err := u.editable(file, argument.Name); err != nil {
		return err
	}
	if own := file.Scopes.Declared(argument.Set.Set, argument.Name.Name); own != nil && len(file.Scopes.Uses(own)) > 0 {
		return fmt.Errorf("the `%s` passed at %s is used by the set around it too", argument.Name.Name, u.Where(file, argument.Name))
	}
	fix.In(file.File).RemoveDefinition(argument.Name)
	DropAliases(fix, file, argument.Name.Parent())
	return nil
}

func (u *unit) withdrawAll(fix *rewrite.Fix, arguments []callers.Argument) error {
	for _, argument := range arguments {
		if err := u.withdraw(fix, argument); err != nil {
			return err
		}
	}
	return nil
}

// DropAliases has the let bindings that n uses removed, if they only name a part of nixpkgs and the
// fix leaves them unused.
func DropAliases(fix *rewrite.Fix, file *origin.File, n nixparse.Node) {
	for _, ref := range file.FreeReferences(n) {
		binding := file.Scopes.Resolve(ref).Binding
		if binding == nil || len(file.Scopes.Uses(binding)) == 0 {
			continue
		}
		if _, isLet := binding.Owner.(*nixparse.Let); isLet && file.OfBinding(binding).Kind == origin.Nixpkgs {
			fix.In(file.File).DropIfUnused(binding.Name)
		}
	}
}

// DropArgument removes an argument whose uses the fix removes, and has callers stop passing it.
func (p *Planner) DropArgument(fix *rewrite.Fix, file *origin.File, formal *nixparse.Formal) error {
	u, err := p.newUnit(callers.FunctionOf(file, formal), formal.Name)
	if err != nil {
		return err
	}
	for _, fn := range u.functions {
		for _, other := range u.formals(fn) {
			if other != formal && len(fn.File.UsesOf(other)) > 0 {
				return fmt.Errorf("the function at %s shares this argument, and uses it", p.Where(fn.File, other))
			}
			fix.In(fn.File.File).Remove(other)
		}
	}
	return u.withdrawAll(fix, u.arguments())
}

// includeReceivers adds every function to which one of the unit's hands its argument on under the
// same name, and those that give it to these.
func (u *unit) includeReceivers() error {
	for done := 0; done < len(u.functions); {
		round := u.functions[done:]
		done = len(u.functions)
		for _, fn := range round {
			for _, receiver := range u.receivers(fn) {
				if err := u.include(receiver); err != nil {
					return err
				}
			}
		}
		if err := u.includeSources(); err != nil {
			return err
		}
	}
	return nil
}

func (u *unit) receivers(fn callers.Function) []callers.Function {
	var found []callers.Function
	for _, formal := range u.formals(fn) {
		for _, use := range fn.File.UsesOf(formal) {
			name := cmp.Or(origin.NameGivenBy(use), origin.NameGivenBy(use.Parent()))
			if name == nil || name.Name != formal.Name {
				continue
			}
			if callee, receiver, ok := u.Receiver(fn.File, name); ok {
				found = append(found, callers.FunctionOf(callee, receiver))
			}
		}
	}
	return found
}

// nodes returns the unit's arguments, and the names by which its calls pass them.
func (u *unit) nodes() []nixparse.Node {
	var nodes []nixparse.Node
	for _, fn := range u.functions {
		for _, formal := range u.formals(fn) {
			nodes = append(nodes, formal)
		}
	}
	for _, argument := range u.arguments() {
		nodes = append(nodes, argument.Name)
	}
	return nodes
}
