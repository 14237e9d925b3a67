package derivation

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
)

// This file finds the choices of gcc that cannot serve nvcc.

// HostCompiler is a place that asks nixpkgs for a gcc, or for its stdenv, which the target lacks or nvcc refuses.
type HostCompiler struct {
	AttributeUse
	IsStdenv bool
	// Major is the version of gcc.
	Major int
	// RefusedBy is the CUDA version that refuses it. It is zero if the target lacks the compiler.
	RefusedBy catalog.Version
	// Uses are those of its uses that stand beside nvcc, or are passed to it. It is never empty.
	Uses []CompilerUse
}

// CompilerUse is code that takes a compiler, and the builds that it shares with nvcc.
type CompilerUse struct {
	nixparse.Node
	Builds []*Build
	// IsShared is set if a build without nvcc has the compiler by this code too.
	IsShared bool
	// IsPassed is set if it is the stdenv argument of a package with nvcc. Builds are then out of this file.
	IsPassed bool
}

// HostCompilers returns those of the file.
func (a *Analysis) HostCompilers() []HostCompiler {
	if a.compilers != nil || !a.IsRelevant() {
		return a.compilers
	}
	a.compilers, a.isCompiler = []HostCompiler{}, map[nixparse.Node]bool{}
	candidates := slices.DeleteFunc(slices.Clone(a.AttributeUses()), func(u AttributeUse) bool {
		_, isGCC := gccNamed(u.Name)
		return !isGCC || u.Scope != catalog.TopLevel
	})
	for _, u := range append(candidates, a.defaultStdenvUses()...) {
		if compiler := a.judgeCompiler(u); len(compiler.Uses) > 0 && !a.hasFallback(u) {
			a.compilers, a.isCompiler[u.Node] = append(a.compilers, compiler), true
		}
	}
	return a.compilers
}

// defaultStdenvUses returns the places that take `stdenv.cc` from nixpkgs' top level, if the file has nvcc.
// An argument of that name is left out, since callers choose it.
func (a *Analysis) defaultStdenvUses() (uses []AttributeUse) {
	if len(a.Packages()) == 0 {
		return nil
	}
	add := func(n nixparse.Node, holder origin.Ref) {
		// Builds comes last, since it searches the project for callers.
		if set := a.File.OfRef(holder); set.Is() && strings.HasPrefix(a.File.Source[n.Span().End:], ".cc") && len(a.Builds()) > 0 {
			uses = append(uses, AttributeUse{Node: n, Name: "stdenv", Scope: catalog.TopLevel, Set: set, Holder: holder})
		}
	}
	for _, attr := range a.File.AttrsNamed("stdenv") {
		if _, holder, ok := a.File.Subject(attr); ok {
			add(attr, holder)
		}
	}
	for _, ref := range a.File.Scopes.Named("stdenv") {
		if holder := a.File.Lookup(ref, "stdenv").Holder; holder.Expr != nil && a.File.Scopes.Resolve(ref).With != nil {
			add(ref, holder)
		}
	}
	return uses
}

// isHostCompiler reports whether a use is one of the HostCompilers.
func (a *Analysis) isHostCompiler(u AttributeUse) bool {
	_, isGCC := gccNamed(u.Name)
	return isGCC && len(a.HostCompilers()) > 0 && a.isCompiler[u.Node]
}

// gccNamed returns the major version in a name such as gcc12 or gcc12Stdenv, or zero for gcc itself.
func gccNamed(name string) (major int, ok bool) {
	digits, ok := strings.CutPrefix(strings.TrimSuffix(name, "Stdenv"), "gcc")
	if !ok || digits == "" {
		return 0, ok
	}
	major, err := strconv.Atoi(digits)
	if digits == "48" || digits == "49" {
		major = 4
	}
	return major, err == nil && major > 0
}

func (a *Analysis) judgeCompiler(u AttributeUse) HostCompiler {
	pinned, _ := gccNamed(u.Name)
	compiler := HostCompiler{AttributeUse: u, IsStdenv: strings.HasSuffix(strings.ToLower(u.Name), "stdenv"), Major: cmp.Or(pinned, a.Facts.DefaultGCC())}
	isLacking := !a.Status(u).Evaluates()
	uses, _ := a.UsesOf(u)
	for _, n := range uses {
		// nixpkgs' nvcc has a compiler of its own, so the default gcc beside it does no harm unless nvcc is told to use that.
		if pinned == 0 && !a.IsGivenToNVCC(n) {
			continue
		}
		use, isForDependency := a.placeCompiler(n)
		if len(use.Builds) == 0 {
			if cuda, ok := a.passedToNVCC(n, compiler.Major); ok && isLacking {
				compiler.Uses = append(compiler.Uses, CompilerUse{Node: n, IsPassed: true})
			} else if !cuda.IsZero() {
				compiler.Uses, compiler.RefusedBy = append(compiler.Uses, CompilerUse{Node: n, IsPassed: true}), cuda
			}
			continue
		}
		if isLacking {
			compiler.Uses = append(compiler.Uses, use)
		} else if cuda := a.refusing(use.Builds, compiler.Major); !cuda.IsZero() && !isForDependency && !isForItsLibraries(a.File, n) && !asksForPlatform(n) {
			compiler.Uses, compiler.RefusedBy = append(compiler.Uses, use), cuda
		}
	}
	return compiler
}

// refusing returns a CUDA version of some builds that refuses a gcc, if every version that they may have does.
func (a *Analysis) refusing(builds []*Build, gcc int) (cuda catalog.Version) {
	for _, build := range builds {
		for _, nvcc := range build.NVCC {
			for _, pin := range a.VersionsOf(nvcc) {
				for _, cuda = range a.PossibleCUDA(pin) {
					if newest, known := catalog.NewestGCC(cuda); !known || gcc <= newest {
						return catalog.Version{}
					}
				}
			}
		}
	}
	return cuda
}
