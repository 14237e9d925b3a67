package emit

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file joins the outputs of a package that is used as a root folder.

// MergedName is the name of the join for a package.
func MergedName(family string) string { return family + "Merged" }

// Merge binds the join for a use as a root, and has all the package's uses take it that may.
func (w *Writer) Merge(fix *rewrite.Fix, root derivation.OutputUse) error {
	m := w.mergeOf(root)
	if err := m.refuses(root); err != nil {
		return err
	}
	return m.plan(fix)
}

// MergeTaking returns the plan of the join that a use is to take because another use needs it, or nil.
func (w *Writer) MergeTaking(use derivation.OutputUse) func(*rewrite.Fix) error {
	if m := w.mergeOf(use); m != nil && m.takes(use) {
		return m.plan
	}
	return nil
}

// merge is the join that the uses of one package in one derivation share.
type merge struct {
	*Writer
	root derivation.OutputUse
	// uses are all those of the package.
	uses     []derivation.OutputUse
	nullness derivation.Nullness
	// scope is the code that sees the join; it is known once the join is planned.
	scope nixparse.Span
}

// mergeKey is the same for the uses of one package in one derivation.
type mergeKey struct {
	path       string
	source     nixparse.Node
	holder     string
	derivation *derivation.Derivation
}

func (w *Writer) keyOf(use derivation.OutputUse) mergeKey {
	key := mergeKey{path: strings.Join(use.Value.Path, "."), derivation: w.Code.DerivationOf(use.Expr)}
	bare, _ := w.Code.BarePackage(use.Expr)
	if bare.Expr == nil || use.Value.Overridden {
		key.source = use.Expr
	}
	if bare.Expr != nil {
		// Two uses are of one package if they start at one variable, or under withs of one set.
		refs := w.File.FreeReferences(bare.Expr)
		if len(refs) > 0 && w.File.Scopes.Resolve(refs[0]).Binding != nil && (key.source == nil || refs[0] == bare.Expr) {
			key.source = w.File.Scopes.Resolve(refs[0]).Binding.Decl
		} else if use.Value.Argument != nil && key.source == nil {
			key.source = use.Value.Argument.Decl
		}
	}
	if use.Value.Holder.Expr != nil {
		span := use.Value.Holder.Span()
		key.holder = w.File.Source[span.Start:span.End]
	}
	return key
}

func (w *Writer) mergeOf(use derivation.OutputUse) *merge {
	if w.merges == nil {
		w.findMerges()
	}
	if len(w.merges) == 0 {
		return nil
	}
	return w.merges[w.keyOf(use)]
}

func (w *Writer) findMerges() {
	w.merges = map[mergeKey]*merge{}
	for _, use := range w.Code.OutputUses() {
		if w.Code.IsBrokenRoot(use, w.Code.Layout()) && !w.Need.Suppressed(use.Expr) && w.mergeOf(use) == nil {
			w.merges[w.keyOf(use)] = &merge{Writer: w, root: use, nullness: w.Code.NullnessOf(use)}
		}
	}
	for _, use := range w.Code.OutputUses() {
		if m := w.mergeOf(use); m != nil {
			m.uses = append(m.uses, use)
		}
	}
}

// takes reports whether a use is to take the join. As upstream did, cudnn's paths and inputs do.
func (m *merge) takes(use derivation.OutputUse) bool {
	switch {
	case m.Need.Suppressed(use.Expr) || m.refuses(use) != nil:
		return false
	case use.Kind == usage.Root:
		return m.Code.IsBrokenRoot(use, m.Code.Layout())
	case use.Family != "cudnn" || !use.Value.IsBare():
		return false
	case use.Kind == usage.Path:
		home, known := m.Code.Layout().OutputHolding(use.Component, use.Path)
		return known && home.Path == use.Path && slices.Contains(m.outputs(), home.Output)
	}
	return use.Kind == usage.Input
}

// refuses returns the reason, if there is one, why the join cannot stand in for the package in a use.
func (m *merge) refuses(use derivation.OutputUse) error {
	if m.Code.MayPassNull(use, m.nullness) {
		return fmt.Errorf("`%s` may be null here, which a join of it would not be; put this use under a condition, then fix again", use.Family)
	}
	paths, selection := usage.Onward(m.File, use.Expr)
	if selection != nil {
		return fmt.Errorf("%s takes an attribute from this value, which a join would lack; take it from the package, then fix again",
			m.Need.Where(m.File, selection))
	}
	for _, path := range paths {
		home, known := m.Code.Layout().OutputHolding(use.Component, path)
		if known && (home.Path != path || !slices.Contains(m.outputs(), home.Output)) {
			return fmt.Errorf("through its name this root leads on to `/%s`, which a join of headers and libraries lacks; "+
				"give that a path of its own, then fix again", path)
		}
	}
	return nil
}

// outputs returns those that the join holds.
func (m *merge) outputs() []string {
	has, _ := m.Code.Layout().Outputs(m.root.Component)
	return slices.DeleteFunc([]string{"bin", "dev", "include", "lib"}, func(output string) bool {
		return (output == "bin" || output == "include") && !slices.Contains(has, output)
	})
}

// plan binds the join once for all its uses.
func (m *merge) plan(fix *rewrite.Fix) error {
	return m.Need.Shared(fix, m.root.Expr, "merge", func(fix *rewrite.Fix) error {
		m.uses = slices.DeleteFunc(m.uses, func(use derivation.OutputUse) bool { return !m.takes(use) })
		if name := m.existing(); name != "" {
			m.redirect(fix, name)
			return nil
		}
		if binding := m.binding(); binding != nil {
			return m.defineBeside(fix, binding)
		}
		return m.Need.AtHost(fix, m.root.Expr, func(fix *rewrite.Fix, host need.Host) error {
			pkg, err := m.spellBare(m.root.Expr, host.At)
			if err != nil {
				return err
			}
			name, code, err := m.define(fix, host, pkg)
			if err == nil {
				host.Bind(m.edit(fix), name, code)
			}
			return err
		})
	})
}

// existing returns the name of a join in scope that already merges the package, or "".
func (m *merge) existing() string {
	name := MergedName(m.root.Family)
	binding := m.File.Scopes.Lookup(m.root.Expr, name).Binding
	call, ok := origin.Result(origin.Definition(binding)).(*nixparse.Apply)
	if !ok || m.File.DependsOn(binding, m.root.Expr) {
		return ""
	}
	join := usage.JoinAt(m.File, call)
	if join == nil || len(join.Members) < 2 || slices.ContainsFunc(join.Members, func(member usage.JoinMember) bool {
		return !member.Value.Is(m.root.Value.Path...) || member.Value.Argument != m.root.Value.Argument
	}) {
		return ""
	}
	m.scope = binding.Owner.Span()
	return name
}

// binding returns the name by which a let binds the package, if the root use is that variable.
func (m *merge) binding() *nixparse.Attr {
	variable, ok := m.root.Expr.(*nixparse.Var)
	if !ok || !m.root.Value.IsBare() || m.Code.IsStorePath(variable) {
		return nil
	}
	binding := m.File.Scopes.Resolve(variable).Binding
	if binding == nil {
		return nil
	}
	if _, inLet := binding.Owner.(*nixparse.Let); !inLet {
		return nil
	}
	name, _ := binding.Decl.(*nixparse.Attr)
	return name
}

// defineBeside defines the join next to the package's binding, or in its place if that has no other use.
func (m *merge) defineBeside(fix *rewrite.Fix, old *nixparse.Attr) error {
	binding, _ := old.Parent().(nixparse.Binding)
	pkg, folds := old.Name, false
	if len(m.File.Scopes.Uses(m.File.Scopes.Declared(binding.Parent(), old.Name))) == len(m.uses) {
		definition := origin.Ref{Expr: usage.ValueOf(m.File, old)}
		if _, isAssigned := binding.(*nixparse.Assign); isAssigned && definition.IsName() {
			pkg, folds = m.File.Simple(definition.Expr), true
		} else if _, from, ok := m.File.Subject(old); ok {
			pkg, folds = m.File.Simple(from.Expr)+"."+old.Name, true
		}
	}
	// A path below a variable of the shell may come to use the name.
	isRead := slices.ContainsFunc(m.variablePaths(), func(v derivation.VariablePath) bool { return v.Package == m.root.PackageUse })
	if folds = folds && !isRead && !strings.Contains(pkg, "\n"); !folds {
		pkg = old.Name
	}
	name, code, err := m.define(fix, need.Before(binding), pkg)
	switch {
	case err != nil:
	case folds:
		m.edit(fix).Redefine(old, name, code)
	default:
		m.edit(fix).BindAfter(binding, name, code)
	}
	return err
}

// define returns the binding of the join, and has the uses in its scope take it.
func (m *merge) define(fix *rewrite.Fix, host need.Host, pkg string) (name, code string, err error) {
	lib, err := m.Need.Lib(fix, host.At, m.root.Value)
	if err != nil {
		return "", "", err
	}
	join, err := m.Need.Name(fix, m.Need.PlaceAt(host.At, m.root.Value), "symlinkJoin")
	if err != nil {
		return "", "", err
	}
	m.scope = host.Scope.Span()
	name = m.Need.NewName(m.File, MergedName(m.root.Family), host.Scope, pkg)
	m.redirect(fix, name)
	body := fmt.Sprintf("name = %q;\npaths = %s;", m.root.Family+"-merged", List(m.pickItems(lib, pkg, m.outputs())))
	return name, fmt.Sprintf("%s = %s {\n%s\n};", name, join, indented(body)), nil
}

func (m *merge) redirect(fix *rewrite.Fix, name string) {
	for _, use := range m.uses {
		switch {
		case !m.scope.Contains(use.Span()):
		case m.Code.IsStorePath(use.Expr):
			m.edit(fix).Replace(use.Expr, name+".outPath", rewrite.Simple)
		default:
			m.edit(fix).Replace(use.Expr, name, rewrite.Simple)
		}
	}
}
