package need

import (
	"fmt"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// Rename is the change of an argument to the first name of an attribute path.
type Rename struct {
	// Path takes the place of the old name wherever that is used.
	Path string
	// Within makes what else must change in each function that takes the argument. It may be nil.
	Within func(fix *rewrite.Fix, fn callers.Function) error
}

// RenameArgument renames an argument, in its function and in the calls that pass it.
func (p *Planner) RenameArgument(fix *rewrite.Fix, file *origin.File, formal *nixparse.Formal, to Rename) error {
	u, err := p.newUnit(callers.FunctionOf(file, formal), formal.Name)
	if err != nil {
		return err
	}
	return u.rename(fix, to)
}

// rename changes the unit's one argument in all its functions and calls.
func (u *unit) rename(fix *rewrite.Fix, to Rename) error {
	name, _, _ := strings.Cut(to.Path, ".")
	if err := u.includeSources(); err != nil {
		return err
	}
	for _, fn := range u.functions {
		u.setOutToAdd(fn.Lambda, name)
	}
	for _, fn := range u.functions {
		for _, old := range u.formals(fn) {
			if err := u.renameFormal(fix, fn, old, name, to); err != nil {
				return err
			}
		}
	}
	for _, argument := range u.arguments() {
		if err := u.renamePassed(fix, argument, name); err != nil {
			return err
		}
	}
	return nil
}

func (u *unit) renameFormal(fix *rewrite.Fix, fn callers.Function, old *nixparse.Formal, name string, to Rename) error {
	file, edit := fn.File, fix.In(fn.File.File)
	for _, use := range file.UsesOf(old) {
		if old.Span().Contains(use.Span()) {
			continue
		}
		hiding := file.Scopes.Lookup(use, name).Binding
		if hiding != nil && (hiding.Owner == fn.Lambda || !fn.Lambda.Span().Contains(hiding.Owner.Span())) {
			hiding = nil
		}
		alias, _ := origin.Definition(hiding).(*nixparse.Var)
		switch isAlias := alias != nil && to.Path == name && file.Scopes.Resolve(alias) == file.Scopes.Resolve(use); {
		case fn.Formal(name) != nil && fn.Formal(name).Default == use && to.Path == name:
			// `new ? old` must not become `new ? new`.
			edit.Splice(fn.Formal(name).Span(), name)
			edit.Rebind(name)
		case hiding != nil && !isAlias:
			return fmt.Errorf("`%s` means something else at %s", name, u.Where(file, use))
		case isAlias && alias == use:
			// `new = old;` must not become `new = new;`.
			decl, _ := hiding.Decl.(*nixparse.Attr)
			Reinherit(edit, decl)
		case !u.isPassed(use):
			ReplaceReference(edit, use, to.Path)
		}
	}
	edit.Remove(old)
	if existing := fn.Formal(name); existing == nil {
		byDefault := ""
		if old.Default != nil && file.Of(old.Default).Kind == origin.Null && name == to.Path {
			byDefault = "null"
		} else if old.Default != nil {
			holder, ok := file.Spell(file.Of(old.Default).Holder, old.Default)
			if ok {
				byDefault = holder + "." + name
			}
		}
		if call, ok := u.relyingOnDefault(fn, old); ok && byDefault == "" {
			return fmt.Errorf("the call at %s leaves `%s` to its default, which the new argument cannot have; pass it or drop it there, then fix again",
				u.Where(call.File, call.Node), old.Name)
		}
		if err := u.declare(fix, fn, name, byDefault, old); err != nil {
			return err
		}
	} else if existing.Default != nil && file.Of(existing.Default).Kind == origin.Literal {
		return fmt.Errorf("the argument `%s` at %s means something else", name, u.Where(file, existing))
	}
	if to.Within != nil {
		return to.Within(fix, fn)
	}
	return nil
}

// relyingOnDefault returns a call that neither passes an argument nor has callPackage to fill it in.
func (u *unit) relyingOnDefault(fn callers.Function, formal *nixparse.Formal) (callers.Call, bool) {
	if formal.Default == nil {
		return callers.Call{}, false
	}
	for _, call := range u.calls {
		if call.callee == fn && call.Call.Kind == callers.Direct && len(call.AllNamed(formal.Name)) == 0 {
			return call.Call, true
		}
	}
	return callers.Call{}, false
}

func (u *unit) renamePassed(fix *rewrite.Fix, argument callers.Argument, name string) error {
	file, value := argument.Set.File, argument.Value()
	if value.Name() != argument.Name.Name && value.Name() != name || value.Overridden {
		return fmt.Errorf("the call at %s passes something else as `%s`", u.Where(file, argument.Name), argument.Name.Name)
	}
	if err := u.withdraw(fix, argument); err != nil || file.Member(argument.Set.Set, name) != nil {
		return err
	}
	code := name
	if u.source(argument) == nil {
		holder, ok := file.Spell(value.Holder, argument.Name)
		if !ok {
			return fmt.Errorf("it is not in view where the `%s` passed at %s comes from", argument.Name.Name, u.Where(file, argument.Name))
		}
		code = holder + "." + name
	}
	bindInstead(fix.In(file.File), argument, name, code)
	return nil
}

// Reinherit has a name mean what it does outside its binding: a let loses the binding, and a set inherits the name.
func Reinherit(edit rewrite.Editor, name *nixparse.Attr) {
	edit.Rebind(name.Name)
	if _, inLet := name.Parent().Parent().(*nixparse.Let); inLet {
		edit.RemoveDefinition(name)
	} else {
		edit.Redefine(name, name.Name, rewrite.Binding(name.Name, name.Name))
	}
}

// bindInstead adds a binding where an argument is withdrawn.
func bindInstead(edit rewrite.Editor, argument callers.Argument, name, code string) {
	binding, _ := argument.Name.Parent().(nixparse.Binding)
	edit.BindAfter(binding, name, rewrite.Binding(name, code))
}

// ReplaceReference puts simple code in the place of a variable. An attribute that inherits it keeps its name.
func ReplaceReference(edit rewrite.Editor, ref nixparse.Node, code string) {
	switch ref := ref.(type) {
	case *nixparse.Var:
		edit.Replace(ref, code, rewrite.Simple)
	case *nixparse.Attr:
		edit.Rebind(ref.Name)
		edit.Redefine(ref, ref.Name, rewrite.Binding(ref.Name, code))
	}
}
