package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/need"
	"tflint/rules/internal/resolve"
)

var removedAttribute = &Rule{
	Name:    pinRule,
	Summary: "A name that the target has dropped, with no successor",
	Class:   Migration,
	Explanation: "Finds names that are gone from the target: CUDA and cuDNN versions such as `cudatoolkit_10`,\n" +
		"`cudaPackages_11` and `cudnn_8_6`, and, in an expression that builds TensorFlow or uses CUDA, names\n" +
		"such as `isPy38`, `backports_weakref` and `keras-applications`. As an argument, such a name stops\n" +
		"callPackage even if nothing uses it.\n\n" +
		"The fix deletes a name that is unused, or used only under a `pythonOlder` test that no Python 3 of\n" +
		"the target meets. A version moves only with `--cuda X.Y` or `--cuda default`, and the other CUDA\n" +
		"pins of that build then move with it. Otherwise the finding says what the target offers.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ stdenv, cudaPackages, cudatoolkit_10 }:\nstdenv.mkDerivation {\n  name = \"demo\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
		After:   "{ stdenv, cudaPackages }:\nstdenv.mkDerivation {\n  name = \"demo\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
	},
	check: checkRemoved,
}

// checkRemoved matches the same places as checkRenamed.
func checkRemoved(p *pass) {
	for _, m := range p.mentions() {
		if !p.isRemoved(m) {
			continue
		}
		formal, isFormal := m.Node.(*nixparse.Formal)
		finding := Finding{
			about: p.aboutMention(m),
			// A default steps in for a missing argument, until something insists on a value.
			Severity: errorIf(!isFormal || formal.Default == nil || p.status(m) == catalog.Throws || len(need.Uses(p.file, formal)) > 0),
			Message:  p.fateOf(m),
			Help:     p.adviceOn(m),
		}
		if cuda := p.foreignCUDA(m); !cuda.IsZero() {
			finding.Message = fmt.Sprintf("the package set of CUDA %s has no `%s`", cuda, m.name)
			finding.Help = "pin a CUDA that this cuDNN supports, or " + need.MoveAdvice
		}
		if versioned, ok := catalog.ParseVersioned(m.name); p.isDead(m) {
			finding.Help = "delete it; nothing that is evaluated needs it"
			finding.plan = func(fix *rewrite.Fix) error { return deleteMention(p, fix, m) }
		} else if ok && p.target.MovePins {
			finding.plan = func(fix *rewrite.Fix) error { return movePins(p, fix, m, versioned) }
		}
		p.report(p.spelling(m), finding)
	}
}

func (p *pass) isRemoved(m mention) bool {
	if p.status(m).Evaluates() {
		return !p.foreignCUDA(m).IsZero() && p.matters(m)
	}
	// A name that is yet to come was not removed.
	if row, ok := catalog.Lookup(m.scope, m.name); ok && !row.Outdated(p.target.Release) || p.target.Release < catalog.CUDAPackagesBegin {
		return false
	}
	_, renamed := p.successorOf(m)
	return !renamed && p.matters(m)
}

// foreignCUDA returns the version of the set that a cuDNN is taken from, if the target has that cuDNN
// only for others. A set that comes from no caller in view may well be the right one.
func (p *pass) foreignCUDA(m mention) catalog.Version {
	versioned, ok := catalog.ParseVersioned(m.name)
	if !ok || versioned.Family != "cudnn" || m.scope != catalog.CUDAPackages || !p.status(m).Evaluates() || m.holder.Expr == nil {
		return catalog.Version{}
	}
	sets := p.resolver.Of(resolve.UseOf(p.file, m.holder))
	if !sets.IsDecided() || m.subject.Overridden {
		return catalog.Version{}
	}
	var cuda catalog.Version
	for _, pin := range sets.Versions() {
		if cuda = cmp.Or(pin, catalog.CUDAOn(p.target.Release).Default); catalog.CuDNNSupports(versioned.Own, cuda) {
			return catalog.Version{}
		}
	}
	return cuda
}

func (p *pass) adviceOn(m mention) string {
	versioned, ok := catalog.ParseVersioned(m.name)
	switch {
	case !ok:
		if row, _ := catalog.Lookup(m.scope, m.name); row.Advice != "" {
			return row.Advice
		}
		return "the target has nothing in its place"
	case !versioned.CUDA.IsZero():
		return p.need().Offered() + "; " + need.MoveAdvice
	case versioned.Family == "cudnn":
		return fmt.Sprintf("nixpkgs %s offers cuDNN %s; %s", p.target.Release, catalog.CuDNNOn(p.target.Release), need.MoveAdvice)
	}
	return fmt.Sprintf("nixpkgs %s has `%s` without a version; %s", p.target.Release, p.memberName(versioned.Family), need.MoveAdvice)
}

// liveUses returns the code that takes a mention's value: the uses of what it binds, or itself.
func (p *pass) liveUses(fix *rewrite.Fix, m mention) (uses []nixparse.Node, binds bool) {
	if formal, ok := m.Node.(*nixparse.Formal); ok {
		return guard.DropNullTests(p.edit(fix), p.file, need.Uses(p.file, formal)), true
	}
	if let, ok := m.Parent().(*nixparse.Inherit); ok {
		if _, inLet := let.Parent().(*nixparse.Let); inLet {
			return p.file.Scopes.Uses(p.file.Scopes.Declared(let.Parent(), m.name)), true
		}
	}
	if selection, ok := m.Parent().(*nixparse.Select); ok {
		return []nixparse.Node{selection}, false
	}
	return []nixparse.Node{m.Node}, false
}

// isDead reports whether a mention can go without a trace.
func (p *pass) isDead(m mention) bool {
	uses, _ := p.liveUses(new(rewrite.Fix), m)
	return !slices.ContainsFunc(uses, func(use nixparse.Node) bool {
		e, isExpr := use.(nixparse.Expr)
		return !isExpr || !isElement(e) || !p.isForOldPython(use)
	})
}

// isForOldPython reports whether n is under a `pythonOlder` test that no Python 3 of the target meets.
func (p *pass) isForOldPython(n nixparse.Node) bool {
	for ; n != nil; n = n.Parent() {
		for _, condition := range guard.On(n) {
			if strings.Contains(p.file.Text(p.file.Expand(condition.Expr)), "pythonOlder") && p.forEveryPython(condition.Expr, condition.Negated) {
				return true
			}
		}
	}
	return false
}

func deleteMention(p *pass, fix *rewrite.Fix, m mention) error {
	uses, binds := p.liveUses(fix, m)
	for _, use := range uses {
		e, _ := use.(nixparse.Expr)
		removeElement(p, fix, e)
	}
	if formal, ok := m.Node.(*nixparse.Formal); ok {
		return p.need().DropArgument(fix, p.file, formal)
	}
	if binds {
		p.edit(fix).Discard(m.Node)
	}
	return nil
}
