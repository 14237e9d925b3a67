package rules

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/need"
)

var removedAttribute = &Rule{
	Name:    "removed-attribute",
	Summary: "A name that the target has dropped, with no successor",
	Class:   Migration,
	Explanation: "Finds names that are gone from the target: CUDA and cuDNN versions such as `cudatoolkit_10`,\n" +
		"`cudaPackages_11` and `cudnn_8_6`, and, in an expression that builds TensorFlow or uses CUDA, names\n" +
		"such as `isPy38`, `backports_weakref` and `keras-applications`. As an argument, such a name stops\n" +
		"callPackage even if nothing uses it.\n\n" +
		"The fix deletes a name that is unused, or used only under a `pythonOlder` test that no Python 3 of\n" +
		"the target meets. A version moves only with `--cuda X.Y` or `--cuda default`, and the other CUDA\n" +
		"pins of that build then move with it. Otherwise the finding says what the target offers.\n\n" +
		"With `--pkgs`, any name in such an expression that Nix fails on is found, with nixpkgs' own message,\n" +
		"and so is an input that is marked broken, insecure or unavailable.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ stdenv, cudaPackages, cudatoolkit_10 }:\nstdenv.mkDerivation {\n  name = \"demo\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
		After:   "{ stdenv, cudaPackages }:\nstdenv.mkDerivation {\n  name = \"demo\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
	},
	check:       checkRemoved,
	reportsPins: true,
}

// checkRemoved reports a name that is gone, wherever code selects it, inherits it or takes it as an
// argument. It rewrites
//
//	{ stdenv, cudatoolkit_10 }: …                  =>  { stdenv }: …             if nothing uses it
//	lib.optional (pythonOlder "3.4") enum34        =>  [ ]
//	pkgs.cudatoolkit_10                            =>  pkgs.cudaPackages.cudatoolkit     with --cuda
//
// Without --cuda a version never moves. With it the fix is still declined where the code depends on
// the very version: in an assertion, a download, a wheel's name, or a list of several versions.
func checkRemoved(p *pass) {
	checkDeadMembers(p)
	for _, u := range p.code.AttributeUses() {
		if !p.code.IsRemoved(u) {
			checkRefused(p, u)
			continue
		}
		formal, isFormal := u.Node.(*nixparse.Formal)
		if isFormal && formal.Default != nil && p.code.IsPassedDriver(formal) {
			// callPackage never supplied it, so the default is there for the builds that do without.
			continue
		}
		finding := Finding{
			about: p.code.AboutAttribute(u),
			// A default steps in for a missing argument, until something insists on a value.
			Severity: errorIf(!isFormal || formal.Default == nil || p.code.Status(u) == catalog.Throws || len(p.file.UsesOf(formal)) > 0),
			Message:  p.code.Fate(u),
			Help:     adviceOn(p, u),
		}
		if u.Doubt != "" {
			finding.Severity, finding.Message = Warning, finding.Message+", "+u.Doubt
		}
		if cuda := p.code.ForeignCUDA(u); !cuda.IsZero() {
			finding.Message = fmt.Sprintf("the package set of CUDA %s has no `%s`", cuda, u.Name)
			finding.Help = "pin a CUDA that has it, or " + need.MoveAdvice
			pinned, _ := catalog.ParseVersioned(u.Name)
			if set, ok := p.facts.SetWhere(pinned.FitsCUDA); ok {
				finding.Help = fmt.Sprintf("take the CUDA packages from `%s`, or %s", set, need.MoveAdvice)
			}
		}
		if _, isPin := catalog.ParseVersioned(u.Name); isDead(p, u) {
			finding.Help = "delete it; nothing that is evaluated needs it"
			finding.plan = func(fix *rewrite.Fix) error { return deleteUse(p, fix, u) }
		} else if isPin && p.target.MovePins && u.Scope != catalog.Python {
			finding.plan = func(fix *rewrite.Fix) error { return p.need().MovePin(fix, u) }
		}
		p.report(p.code.NameSpan(u), finding)
	}
}

// checkRefused reports a package that exists, but that the real nixpkgs declines to build. A ban is
// only a warning, since a config out of view may waive it.
func checkRefused(p *pass, u derivation.AttributeUse) {
	finding, name := Finding{about: p.code.AboutAttribute(u), Severity: Warning}, strings.TrimPrefix(u.In+"."+u.Name, ".")
	switch refusal, ban := p.code.Refusal(u), p.code.Ban(u); {
	case refusal != "":
		finding.Severity, finding.Message = Error, fmt.Sprintf("`%s` throws on %s: %s", name, p.facts.Release, refusal)
		finding.Help = fmt.Sprintf("take it from the packages of another Python; nixpkgs %s offers %s", p.facts.Release, p.facts.Python)
	case ban != "":
		finding.Message = fmt.Sprintf("`%s` is marked %s on %s, so nixpkgs refuses to evaluate it for x86_64-linux", name, ban, p.facts.Release)
		finding.Help = "take another version or drop it, or allow it in nixpkgs' `config`"
	default:
		return
	}
	p.report(p.code.NameSpan(u), finding)
}

func checkDeadMembers(p *pass) {
	for _, member := range p.code.DeadMembers() {
		message := fmt.Sprintf("`%s` does not exist on %s", member.Path, p.facts.Release)
		if member.Answer.Status == catalog.Throws {
			message = fmt.Sprintf("`%s` throws on %s: %s", member.Path, p.facts.Release, member.Answer.Message)
		}
		if member.Doubt != "" {
			message += ", " + member.Doubt
		}
		p.report(member.Span(), Finding{Severity: errorIf(member.Doubt == ""), Message: message, Help: "choose what takes its place, or drop it"})
	}
}

func adviceOn(p *pass, u derivation.AttributeUse) string {
	versioned, ok := catalog.ParseVersioned(u.Name)
	switch {
	case !ok:
		row, hasRow := catalog.Lookup(u.Scope, u.Name)
		if hasRow && row.Advice != "" {
			return row.Advice
		}
		if p.facts.Answers != nil {
			return "nixpkgs names no plain successor: choose what takes its place, or drop it"
		}
		return "the target has nothing in its place"
	case u.Scope == catalog.Python:
		return "it is no Python package; take it from `pkgs`"
	case !versioned.CUDA.IsZero() && p.facts.HasDropped(versioned.CUDA):
		return p.need().Offered() + "; " + need.MoveAdvice + "; " + catalog.LegacyCUDA
	case !versioned.CUDA.IsZero():
		return p.need().Offered() + "; " + need.MoveAdvice
	case versioned.Family == "cudnn":
		return fmt.Sprintf("nixpkgs %s offers cuDNN %s; %s", p.facts.Release, p.facts.CuDNN, need.MoveAdvice)
	}
	return fmt.Sprintf("nixpkgs %s has `%s` without a version; %s", p.facts.Release, p.facts.MemberName(versioned.Family), need.MoveAdvice)
}

// isDead reports whether a use can go without a trace.
func isDead(p *pass, u derivation.AttributeUse) bool {
	uses, _ := p.need().LiveUses(new(rewrite.Fix), u)
	return !slices.ContainsFunc(uses, func(use nixparse.Node) bool {
		e, isExpr := use.(nixparse.Expr)
		return !isExpr || !guard.IsElement(e) || !p.code.IsForOldPython(use)
	})
}

func deleteUse(p *pass, fix *rewrite.Fix, u derivation.AttributeUse) error {
	uses, binds := p.need().LiveUses(fix, u)
	for _, use := range uses {
		e, _ := use.(nixparse.Expr)
		p.emit().RemoveElement(fix, e)
	}
	if formal, ok := u.Node.(*nixparse.Formal); ok {
		return p.need().DropArgument(fix, p.file, formal)
	}
	if binds {
		p.edit(fix).Discard(u.Node)
	}
	return nil
}
