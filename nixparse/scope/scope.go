// Package scope tells what each name in a Nix file refers to.
package scope

import "tflint/nixparse"

// Table answers questions about the names of one file. It computes nothing until it is asked,
// and is for one goroutine at a time.
type Table struct {
	file *nixparse.File

	bindings map[int32]*Binding                    // those of small scopes, by where they are declared
	indexes  map[nixparse.Node]map[string]*Binding // those of large scopes, by owner
	merged   *recMerges
	byOffset *regions

	references []nixparse.Node
	uses       map[*Binding][]nixparse.Node
	named      map[string][]nixparse.Node
	allUses    bool
	allNamed   bool
}

// New returns the table of a file.
func New(file *nixparse.File) *Table { return &Table{file: file} }

// Binding is a variable that the file declares. A Table has one pointer for each, so pointers compare.
type Binding struct {
	Name string
	// Owner is a *Lambda, a *Let or a rec *Set.
	Owner nixparse.Node
	// Decl is a *Formal, a *Param, or the first *Attr that declares the name.
	Decl nixparse.Node
	// Definitions is above 1 where definitions merge, as in `a.b = 1; a.c = 2;`.
	Definitions int
}

// Resolution is what a name means at some place. At most one field is set.
type Resolution struct {
	Binding *Binding
	// Global is set for a name that Nix itself binds, such as import.
	Global bool
	// With is the innermost with around the place. Which with supplies the name, if any does,
	// shows only in evaluation.
	With *nixparse.With
}

// Undefined reports whether Nix would refuse the name as an undefined variable.
func (r Resolution) Undefined() bool { return r == Resolution{} }

// Resolve returns the meaning of a reference: a *Var, or an *Attr that a plain inherit names.
func (t *Table) Resolve(ref nixparse.Node) Resolution { return t.Lookup(ref, Name(ref)) }

// Lookup returns what name would mean if it were written as a variable in place of at.
// A name of a plain inherit sees the scope around its let or set; an *Assign or an *Inherit
// as a whole sees the scope inside.
func (t *Table) Lookup(at nixparse.Node, name string) Resolution {
	if attr, ok := at.(*nixparse.Attr); ok && isInherited(attr) {
		at = attr.Parent().Parent()
	} else if assign, ok := at.(*nixparse.Assign); ok {
		at = assign.Value
	}
	if binding := t.bindingAround(at, name); binding != nil {
		return Resolution{Binding: binding}
	}
	if isGlobal(name) {
		return Resolution{Global: true}
	}
	return Resolution{With: t.EnclosingWith(at)}
}

func (t *Table) bindingAround(at nixparse.Node, name string) *Binding {
	merges := t.recMerges() != &noRecMerges
	for climbed, parent := 0, at.Parent(); parent != nil; climbed, at, parent = climbed+1, parent, parent.Parent() {
		// The scope of a merged set is not one region.
		if climbed > longClimb && !merges {
			if _, ok := at.(nixparse.Expr); ok {
				return t.Declared(t.regions().owners[name].at(at.Span().Start), name)
			}
		}
		var binding *Binding
		switch n := parent.(type) {
		case *nixparse.Lambda, *nixparse.Let, *nixparse.Set:
			binding = t.Declared(parent, name)
		case *nixparse.Assign:
			if merges {
				binding = t.declaredAlong(n.Path, at, name)
			}
		}
		if binding != nil {
			return binding
		}
	}
	return nil
}

// EnclosingWith returns the innermost with whose body holds at, or nil.
// For a *With, that is the next one out.
func (t *Table) EnclosingWith(at nixparse.Node) *nixparse.With {
	for range longClimb {
		parent := at.Parent()
		if parent == nil {
			return nil
		}
		if with, ok := parent.(*nixparse.With); ok && at == with.Body {
			return with
		}
		at = parent
	}
	with, _ := t.regions().withs.at(at.Span().Start).(*nixparse.With)
	return with
}
