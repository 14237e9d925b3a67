package rules

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file is the part of split-outputs for a package that is used as a root folder.

// isBrokenRoot reports whether a use wants both headers and libraries, and on a release lacks one of them.
func (s *splitPass) isBrokenRoot(use outputUse, release catalog.Release) bool {
	if use.Kind != usage.Root || use.isMissingOn(release) || s.isNCCLForTensorFlow(use) {
		return false
	}
	if isChosen := use.value.Getter != nil || use.outputOn(release) != "out"; isChosen && !use.isEmptyOn(release) {
		return false
	}
	// Naming the store path itself is what `remove-references-to -t` is for.
	if use.Interpolation != nil && strings.Contains(usage.Lead(s.file, use.Interpolation), "remove-references-to") {
		return false
	}
	return use.lacksOn(release, "include") || use.lacksOn(release, "lib")
}

// isEmptyOn reports whether a use gets an output that holds nothing to build with.
func (use outputUse) isEmptyOn(release catalog.Release) bool {
	output := use.outputOn(release)
	return (output == "out" || output == "dev") && !slices.ContainsFunc([]string{"bin", "include", "lib"}, func(folder string) bool {
		return use.Component.Holds(output, folder, release)
	})
}

func (s *splitPass) wrongRoot(use outputUse) (Finding, bool) {
	if s.isNCCLForTensorFlow(use) {
		return s.ncclHeaders(use)
	}
	if !s.isBrokenRoot(use, s.layout) {
		return Finding{}, false
	}
	return Finding{
		Severity: errorIf(s.isBrokenRoot(use, s.target.Release)),
		Message:  fmt.Sprintf("`%s` is used as a root, but no one output holds its headers and libraries on %s", use.Family, s.layout),
		Help:     fmt.Sprintf("join them in a `%s`", mergedName(use.Family)),
		plan: func(fix *rewrite.Fix) error {
			m := s.mergeOf(use)
			if err := m.refuses(use); err != nil {
				return err
			}
			return m.plan(fix)
		},
	}, true
}

func mergedName(family string) string { return family + "Merged" }

// merge is the join that the uses of one package in one build share.
type merge struct {
	*splitPass
	root outputUse
	// uses are all those of the package.
	uses     []outputUse
	nullness nullness
	// scope is the code that sees the join; it is known once the join is planned.
	scope nixparse.Span
}

type mergeKey struct {
	path   string
	source nixparse.Node
	holder string
	build  *build
}

func (s *splitPass) keyOf(use outputUse) mergeKey {
	key := mergeKey{path: strings.Join(use.value.Path, "."), build: s.buildOf(use.Expr)}
	bare, _ := s.barePackage(use.Expr)
	if bare.Expr == nil || use.value.Overridden {
		key.source = use.Expr
	}
	if bare.Expr != nil {
		// Two uses are of one package if they start at one variable, or under withs of one set.
		refs := s.file.FreeReferences(bare.Expr)
		if len(refs) > 0 && s.file.Scopes.Resolve(refs[0]).Binding != nil && (key.source == nil || refs[0] == bare.Expr) {
			key.source = s.file.Scopes.Resolve(refs[0]).Binding.Decl
		} else if use.value.Argument != nil && key.source == nil {
			key.source = use.value.Argument.Decl
		}
	}
	if use.value.Holder.Expr != nil {
		span := use.value.Holder.Span()
		key.holder = s.file.Source[span.Start:span.End]
	}
	return key
}

func (s *splitPass) findMerges() {
	for _, use := range s.uses {
		if s.isBrokenRoot(use, s.layout) && !s.suppressed(use.Expr) && s.mergeOf(use) == nil {
			s.merges[s.keyOf(use)] = &merge{splitPass: s, root: use, nullness: s.nullnessOf(use)}
		}
	}
	for _, use := range s.uses {
		if m := s.mergeOf(use); m != nil {
			m.uses = append(m.uses, use)
		}
	}
}

func (s *splitPass) mergeOf(use outputUse) *merge {
	if len(s.merges) == 0 {
		return nil
	}
	return s.merges[s.keyOf(use)]
}

// takes reports whether a use is to take the join. As upstream did, cudnn's paths and inputs do.
func (m *merge) takes(use outputUse) bool {
	switch {
	case m.suppressed(use.Expr) || m.refuses(use) != nil:
		return false
	case use.Kind == usage.Root:
		return m.isBrokenRoot(use, m.layout)
	case use.Family != "cudnn" || !use.value.IsBare():
		return false
	case use.Kind == usage.Path:
		home, known := use.Component.OutputHolding(use.Path, m.layout)
		return known && home.Path == use.Path && slices.Contains(m.outputs(), home.Output)
	}
	return use.Kind == usage.Input
}

// refuses returns the reason, if there is one, why the join cannot stand in for the package in a use.
func (m *merge) refuses(use outputUse) error {
	if m.mayPassNull(use) {
		return fmt.Errorf("`%s` may be null here, which a join of it would not be; put this use under a condition, then fix again", use.Family)
	}
	paths, selection := usage.Onward(m.file, use.Expr)
	if selection != nil {
		return fmt.Errorf("%s takes an attribute from this value, which a join would lack; take it from the package, then fix again",
			m.finder.Where(m.file, selection))
	}
	for _, path := range paths {
		home, known := use.Component.OutputHolding(path, m.layout)
		if known && (home.Path != path || !slices.Contains(m.outputs(), home.Output)) {
			return fmt.Errorf("through its name this root leads on to `/%s`, which a join of headers and libraries lacks; "+
				"give that a path of its own, then fix again", path)
		}
	}
	return nil
}

// outputs returns those that the join holds.
func (m *merge) outputs() []string {
	has, _ := m.root.Component.Outputs(m.layout)
	return slices.DeleteFunc([]string{"bin", "dev", "include", "lib"}, func(output string) bool {
		return (output == "bin" || output == "include") && !slices.Contains(has, output)
	})
}

// plan binds the join, and has all the uses take it that may.
func (m *merge) plan(fix *rewrite.Fix) error {
	return m.need().Shared(fix, m.root.Expr, "merge", func(fix *rewrite.Fix) error {
		m.uses = slices.DeleteFunc(m.uses, func(use outputUse) bool { return !m.takes(use) })
		if name := m.existing(); name != "" {
			m.redirect(fix, name)
			return nil
		}
		if binding := m.binding(); binding != nil {
			return m.bindBeside(fix, binding)
		}
		return m.need().AtHost(fix, m.root.Expr, func(fix *rewrite.Fix, host need.Host) error {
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
	name := mergedName(m.root.Family)
	binding := m.file.Scopes.Lookup(m.root.Expr, name).Binding
	call, ok := origin.Result(origin.Definition(binding)).(*nixparse.Apply)
	if !ok || m.file.DependsOn(binding, m.root.Expr) {
		return ""
	}
	join := usage.JoinAt(m.file, call)
	if join == nil || len(join.Members) < 2 || slices.ContainsFunc(join.Members, func(member usage.JoinMember) bool {
		return !member.Value.Is(m.root.value.Path...) || member.Value.Argument != m.root.value.Argument
	}) {
		return ""
	}
	m.scope = binding.Owner.Span()
	return name
}

// binding returns the name by which a let binds the package, if the root use is that variable.
func (m *merge) binding() *nixparse.Attr {
	variable, ok := m.root.Expr.(*nixparse.Var)
	if !ok || !m.root.value.IsBare() || m.isStorePath(variable) {
		return nil
	}
	binding := m.file.Scopes.Resolve(variable).Binding
	if binding == nil {
		return nil
	}
	if _, inLet := binding.Owner.(*nixparse.Let); !inLet {
		return nil
	}
	name, _ := binding.Decl.(*nixparse.Attr)
	return name
}

// bindBeside defines the join next to the package's binding, or in its place if that has no other use.
func (m *merge) bindBeside(fix *rewrite.Fix, old *nixparse.Attr) error {
	binding, _ := old.Parent().(nixparse.Binding)
	pkg, folds := old.Name, false
	if len(m.file.Scopes.Uses(m.file.Scopes.Declared(binding.Parent(), old.Name))) == len(m.uses) {
		definition := origin.Ref{Expr: usage.ValueOf(m.file, old)}
		if _, isAssigned := binding.(*nixparse.Assign); isAssigned && definition.IsName() {
			pkg, folds = m.file.Simple(definition.Expr), true
		} else if _, from, ok := m.file.Subject(old); ok {
			pkg, folds = m.file.Simple(from.Expr)+"."+old.Name, true
		}
	}
	if folds = folds && !strings.Contains(pkg, "\n"); !folds {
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
	lib, err := m.lib(fix, host.At, m.root.value)
	if err != nil {
		return "", "", err
	}
	join, err := m.need().Name(fix, m.place(host.At, m.root.value), "symlinkJoin")
	if err != nil {
		return "", "", err
	}
	m.scope = host.Scope.Span()
	name = m.need().NewName(m.file, mergedName(m.root.Family), host.Scope, pkg)
	m.redirect(fix, name)
	body := fmt.Sprintf("name = %q;\npaths = %s;", m.root.Family+"-merged", listOf(m.picks(lib, pkg, m.outputs())))
	return name, fmt.Sprintf("%s = %s {\n%s\n};", name, join, indented(body)), nil
}

func (m *merge) redirect(fix *rewrite.Fix, name string) {
	for _, use := range m.uses {
		switch {
		case !m.scope.Contains(use.Span()):
		case m.isStorePath(use.Expr):
			m.edit(fix).Replace(use.Expr, name+".outPath", rewrite.Simple)
		default:
			m.edit(fix).Replace(use.Expr, name, rewrite.Simple)
		}
	}
}
