package rules

import (
	"fmt"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/shell"
	"tflint/rules/internal/usage"
)

var renamedAttribute = &Rule{
	Name:    "renamed-attribute",
	Summary: "A name that the target has renamed",
	Class:   Migration,
	Explanation: "Finds names of nixpkgs, `cudaPackages`, the toolkit, cudnn and TensorFlow's Python packages that\n" +
		"are aliases on the target, or gone with a successor: `cudaVersion`, `cuda_cccl`, `pkgs.cudnn`,\n" +
		"`cudatoolkit.cc`, `addOpenGLRunpath`, `tensorflow-tensorboard` and more. Python names are reported\n" +
		"only in an expression that builds TensorFlow or uses CUDA.\n\n" +
		"The fix renames to the end of the alias chain, in arguments and callers too. `cudatoolkit.majorVersion`\n" +
		"held major.minor, and so becomes `cudaMajorMinorVersion`. `addOpenGLRunpath` is also a shell command:\n" +
		"both are renamed or neither, and the command alone is renamed only where the new hook is an input.\n" +
		"An `a or b` that already works is left alone, as is a name that the project defines itself.\n\n" +
		"With `--pkgs`, any name in a TensorFlow or CUDA expression is renamed to which the alias files\n" +
		"of that nixpkgs give a plain successor.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ cudaPackages }:\n{\n  name = \"demo-cuda${cudaPackages.cudaVersion}\";\n}\n",
		After:   "{ cudaPackages }:\n{\n  name = \"demo-cuda${cudaPackages.cudaMajorMinorVersion}\";\n}\n",
	},
	check:           checkRenamed,
	checksEveryFile: true,
}

// checkRenamed gives a name its successor in
//
//	cudaPackages.cudaVersion    inherit (pkgs) cudnn;    with cudaPackages; cuda_cccl
//	{ addOpenGLRunpath }: …
//
// A use that has a working fallback is left alone, since the code deals with the rename already.
//
// The fix is declined where
//   - the successor's row is not verified;
//   - the new name would be taken from another CUDA than the derivation pins;
//   - an argument's successor is newer than an assumed target, since an argument can have no fallback;
//   - a hook's old command may run in code that is out of view, since it fails under the new hook.
func checkRenamed(p *pass) {
	checkOldCommand(p)
	for _, u := range p.code.AttributeUses() {
		to, ok := p.facts.Successor(u.Scope, u.Name)
		if !ok || !p.code.Matters(u) {
			continue
		}
		finding := Finding{
			about:    p.code.AboutAttribute(u),
			Severity: errorIf(!p.code.Status(u).Evaluates()),
			Message:  p.code.Fate(u),
			Help:     "use `" + describeSuccessor(u, to) + "`",
		}
		row, _ := catalog.Lookup(u.Scope, u.Name)
		switch {
		case !to.Verified:
			finding.Help = "its successor is not certain: " + adviceOnSuccessor(row, describeSuccessor(u, to))
		case row != nil && row.Command:
			finding.Help += ", in shell code too"
			finding.plan = func(fix *rewrite.Fix) error { return p.need().ReplaceWithCommand(fix, u, to) }
		default:
			finding.plan = func(fix *rewrite.Fix) error { return p.need().Replace(fix, u, to) }
		}
		p.report(p.code.NameSpan(u), finding)
	}
}

func describeSuccessor(u derivation.AttributeUse, to catalog.Replacement) string {
	switch {
	case to.Through != "":
		return fmt.Sprintf("lib.%s %s.%s", to.Through, u.Set.Name(), to.Path)
	case to.Scope == u.Scope:
		return to.Path
	case to.Scope == catalog.CUDAPackages:
		return "cudaPackages." + to.Path
	}
	return "pkgs." + to.Path
}

// adviceOnSuccessor gives the advice of a name's row. A name with a version in it has no row.
func adviceOnSuccessor(row *catalog.Attribute, successor string) string {
	if row == nil {
		return "see whether the target has `" + successor + "`"
	}
	return row.Advice
}

// checkOldCommand reports the old command where its file does not name the old hook. Where it
// does, the command is renamed with the hook.
func checkOldCommand(p *pass) {
	// This runs on every file, and a search that starts with a capital is several times as fast.
	isNamed := strings.Contains(p.file.Source, strings.TrimPrefix(derivation.OldDriverHook, "add"))
	if !isNamed || p.facts.Status(catalog.TopLevel, derivation.OldDriverHook) == catalog.Present {
		return
	}
	isApart := !definesOldCommand(p)
	var hooked derivation.Presence
	usage.EachText(p.file.Root, func(text *nixparse.Text) {
		for _, span := range shell.Commands(p.file, text, derivation.OldDriverHook) {
			if !isApart {
				// A comment here holds up the hook's rename, and so is in use.
				p.suppressions.Hide(p.rule.Name, span)
				continue
			}
			if hooked == nil {
				hooked = derivation.InputsNamed(p.file, derivation.NewDriverHook, "autoAddDriverRunpath")
			}
			p.report(span, Finding{
				Severity: Error,
				Message:  fmt.Sprintf("no hook defines the command `%s` on %s", derivation.OldDriverHook, p.facts.Release),
				Help:     fmt.Sprintf("run `%[1]s`, with `%[1]s` among the `nativeBuildInputs`", derivation.NewDriverHook),
				plan: func(fix *rewrite.Fix) error {
					if !hooked.Meets(p.file, text) {
						return fmt.Errorf("the hook `%s` is not among the inputs in view; see that it is, and rename the command by hand", derivation.NewDriverHook)
					}
					p.edit(fix).Splice(span, derivation.NewDriverHook)
					return nil
				},
			})
		}
	})
}

// definesOldCommand reports whether the file names the old hook, or has a function of that name.
func definesOldCommand(p *pass) bool {
	return len(p.file.Scopes.Named(derivation.OldDriverHook)) > 0 || len(p.file.AttrsNamed(derivation.OldDriverHook)) > 0 ||
		strings.Contains(p.file.Source, derivation.OldDriverHook+"()") || strings.Contains(p.file.Source, derivation.OldDriverHook+" ()")
}
