package rules

import (
	"errors"
	"fmt"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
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
		"both are renamed or neither. An `a or b` that already works is left alone, as is a name that the\n" +
		"project defines itself.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ cudaPackages }:\n{\n  name = \"demo-cuda${cudaPackages.cudaVersion}\";\n}\n",
		After:   "{ cudaPackages }:\n{\n  name = \"demo-cuda${cudaPackages.cudaMajorMinorVersion}\";\n}\n",
	},
	check: checkRenamed,
}

// checkRenamed matches
//
//	cudaPackages.cudaVersion    inherit (pkgs) cudnn;    with cudaPackages; cuda_cccl
//	{ addOpenGLRunpath }: …
func checkRenamed(p *pass) {
	for _, m := range p.mentions() {
		to, ok := p.successorOf(m)
		if !ok || !p.isNixpkgs(m) {
			continue
		}
		finding := Finding{
			Severity: errorIf(!p.status(m).Evaluates()),
			Message:  p.fateOf(m),
			Help:     "use `" + describeSuccessor(m, to) + "`",
		}
		row, _ := catalog.Lookup(m.scope, m.name)
		switch {
		case !to.Verified:
			finding.Help = "its successor is not certain: " + row.Advice
		case row != nil && row.Command:
			finding.Help += ", in shell code too"
			finding.plan = func(fix *rewrite.Fix) error { return renameWithCommand(p, fix, m, to) }
		default:
			finding.plan = func(fix *rewrite.Fix) error { return p.replaceMention(fix, m, to) }
		}
		p.report(p.spelling(m), finding)
	}
}

func describeSuccessor(m mention, to catalog.Replacement) string {
	switch {
	case to.Through != "":
		return fmt.Sprintf("lib.%s %s.%s", to.Through, m.subject.Name(), to.Path)
	case to.Scope == m.scope:
		return to.Path
	case to.Scope == catalog.CUDAPackages:
		return "cudaPackages." + to.Path
	}
	return "pkgs." + to.Path
}

// renameWithCommand renames a setup hook and the shell function that it defines, all at once.
func renameWithCommand(p *pass, fix *rewrite.Fix, m mention, to catalog.Replacement) error {
	rename := need.Rename{Path: to.Path, Within: func(fix *rewrite.Fix, fn callers.Function) error {
		return renameCommand(p, fix, fn.File, fn.Lambda, m.name, to.Path)
	}}
	return p.need().Shared(fix, p.file.Root, m.name, func(fix *rewrite.Fix) error {
		// A function that is given the hook runs the command, so the rename starts there.
		for _, pass := range p.file.AttrsNamed(m.name) {
			set, isDefined := pass.Parent().Parent().(*nixparse.Set)
			if !isDefined || p.file.Member(set, m.name) != pass {
				continue
			}
			if callee, ok := p.finder.Callee(p.file, set); ok && callee.Formal(m.name) != nil {
				return p.need().RenameArgument(fix, callee.File, callee.Formal(m.name), rename)
			}
			return fmt.Errorf("it is handed on at %s, to code that may run the old command", p.finder.Where(p.file, pass))
		}
		for _, other := range p.mentions() {
			if other.name != m.name || !p.isNixpkgs(other) {
				continue
			}
			if p.suppressed(other.Node) {
				return errors.New("a comment keeps the old name elsewhere in the file, and with it the old command")
			}
			if err := p.replaceMention(fix, other, to); err != nil {
				return err
			}
		}
		return renameCommand(p, fix, p.file, p.file.Root, m.name, to.Path)
	})
}

func renameCommand(p *pass, fix *rewrite.Fix, file *origin.File, extent nixparse.Node, old, name string) (err error) {
	usage.EachText(extent, func(text *nixparse.Text) {
		for _, span := range commandsIn(text, old) {
			if reason := p.locked(file, text); reason != "" {
				err = fmt.Errorf("the command at %s would have to change too, but %s", p.finder.Where(file, text), reason)
			}
			fix.In(file.File).Splice(span, name)
		}
	})
	return err
}

// commandsIn returns where a word stands in shell text, other than in a longer name or a path.
func commandsIn(text *nixparse.Text, word string) []nixparse.Span {
	const inWord = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./$"
	var spans []nixparse.Span
	for from := 0; ; {
		at := strings.Index(text.Raw[from:], word)
		if at < 0 {
			return spans
		}
		start := from + at
		from = start + len(word)
		before, after := text.Raw[:start], text.Raw[from:]
		startsWord := strings.TrimRight(before, inWord) == before || strings.HasSuffix(before, `\n`)
		if startsWord && strings.TrimLeft(after, inWord) == after {
			spans = append(spans, nixparse.Span{Start: text.Span().Start + int32(start), End: text.Span().Start + int32(from)})
		}
	}
}
