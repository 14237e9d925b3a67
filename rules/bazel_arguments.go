package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/emit"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

var bazelArguments = &Rule{
	Name:    "bazel-arguments",
	Summary: "A buildBazelPackage call from before 23.05",
	Class:   Migration,
	Explanation: "In an expression that builds TensorFlow or uses CUDA, finds a `buildBazelPackage` call with\n" +
		"`bazelTarget`, which is silently ignored since 23.05, so that nothing is built, and one without\n" +
		"`bazel`, which no longer has a default.\n\n" +
		"The fix writes `bazelTargets = [ … ]`, with an element for each target, and keeps the old attribute\n" +
		"where other code reads it. Choosing a Bazel is left to you. A `bazelTarget` given to any other\n" +
		"builder is an ordinary shell variable, and stays.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ buildBazelPackage, bazel, cudaPackages }:\nbuildBazelPackage {\n  inherit bazel;\n  bazelTarget = \"//demo:all\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
		After:   "{ buildBazelPackage, bazel, cudaPackages }:\nbuildBazelPackage {\n  inherit bazel;\n  bazelTargets = [ \"//demo:all\" ];\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
	},
	check: checkBazelArguments,
}

// checkBazelArguments reports a buildBazelPackage call without `bazel`, and rewrites
//
//	bazelTarget = "//a //b";  =>  bazelTargets = [ "//a" "//b" ];
//
// `bazel` is missed only if all the attributes are in view. The old attribute stays where other code
// reads it. The fix is declined if the text does not show where one target ends, since Bazel would get
// several as one word.
func checkBazelArguments(p *pass) {
	for call, name := range p.code.Builders {
		if name != "buildBazelPackage" || p.code.DerivationOf(call) == nil {
			continue
		}
		_, attrs := derivation.BuilderOf(p.file, call)
		sets, whole := usage.Sets(p.file, attrs)
		target := usage.Member(p.file, sets, "bazelTarget")
		if target != nil && p.facts.Release >= catalog.BazelTargetsBegin && usage.Member(p.file, sets, "bazelTargets") == nil {
			p.report(target.Span(), Finding{
				about:    p.code.AboutBuilder(call),
				Severity: Error,
				Message:  fmt.Sprintf("`bazelTarget` is ignored from %s on, so nothing is built", catalog.BazelTargetsBegin),
				Help:     "list the targets in `bazelTargets`",
				plan:     func(fix *rewrite.Fix) error { return listTargets(p, fix, call, target) },
			})
		}
		if whole && p.facts.Release >= catalog.BazelRequired && usage.Member(p.file, sets, "bazel") == nil {
			p.report(call.Func.Span(), Finding{
				about:    p.code.AboutBuilder(call),
				Severity: Error,
				Message:  fmt.Sprintf("`buildBazelPackage` needs a `bazel` from %s on", catalog.BazelRequired),
				Help: fmt.Sprintf("pass one that the project builds with (the target has Bazel %s), check `bazelFlags` against it, and refresh the hash in `fetchAttrs`",
					p.facts.Bazel),
			})
		}
	}
}

func listTargets(p *pass, fix *rewrite.Fix, call *nixparse.Apply, target *nixparse.Attr) error {
	edit := p.edit(fix)
	binding, _ := target.Parent().(nixparse.Binding)
	own := p.file.Scopes.Declared(binding.Parent(), target.Name)
	isRead := own != nil && len(p.file.Scopes.Uses(own)) > 0 || !call.Span().Contains(binding.Span()) ||
		slices.ContainsFunc(p.file.AttrsNamed(target.Name), func(attr *nixparse.Attr) bool {
			_, isSelected := attr.Parent().(*nixparse.Select)
			return isSelected
		})
	for _, part := range p.code.ExtentOf(call) {
		usage.EachText(part, func(text *nixparse.Text) {
			isRead = isRead || strings.Contains(text.Raw, "$bazelTarget") || strings.Contains(text.Raw, "{bazelTarget")
		})
	}
	value := usage.ValueOf(p.file, target)
	assign, isAssigned := binding.(*nixparse.Assign)
	items, isPlain := []string(nil), value == nil || isOneWord(p.file, value, 8)
	if !isPlain {
		// The words are spelled where the attribute is, so their variables must be those of that place.
		quoted, _ := p.file.Expand(value).(*nixparse.String)
		if items = splitWords(p.file, quoted); items == nil || !binding.Span().Contains(quoted.Span()) && len(quoted.Parts) > 1 {
			return errors.New("its value may hold several targets; list them by hand")
		}
	}
	switch {
	case isAssigned && !isRead:
		edit.Splice(target.Span(), "bazelTargets")
		if isPlain {
			edit.Enlist(assign.Value)
		} else {
			edit.Replace(assign.Value, emit.List(items), rewrite.Simple)
		}
		return nil
	case !isPlain:
	case own != nil || origin.IsReference(target):
		items = []string{target.Name}
	case isAssigned && !strings.Contains(p.file.Text(value), "\n"):
		items = []string{p.file.Simple(value)}
	default:
		return errors.New("its value cannot be repeated; bind it in a let, then fix again")
	}
	code := "bazelTargets = " + emit.List(items) + ";"
	if isRead || own != nil && !origin.IsReference(target) {
		edit.BindAfter(binding, "bazelTargets", code)
	} else {
		edit.Redefine(target, "bazelTargets", code)
	}
	return nil
}

// isOneWord reports whether no string that may go into a value has a blank in it.
func isOneWord(file *origin.File, e nixparse.Expr, depth int) bool {
	isOne := depth > 0
	nixparse.Walk(e, func(n nixparse.Node) bool {
		switch n := n.(type) {
		case *nixparse.Text:
			isOne = isOne && !strings.ContainsAny(n.Raw, " \t\n\\")
		case *nixparse.Var:
			if definition := file.Expand(n); definition != n {
				isOne = isOne && isOneWord(file, definition, depth-1)
			}
		}
		return isOne
	})
	return isOne
}

// splitWords returns a string for each word of one, or nil if its text does not show where they part.
func splitWords(file *origin.File, quoted *nixparse.String) []string {
	if quoted == nil {
		return nil
	}
	var text strings.Builder
	for _, part := range quoted.Parts {
		code := file.Text(part)
		if inner, ok := part.(*nixparse.Interpolation); ok {
			if !isOneWord(file, inner.Expr, 8) || strings.Contains(code, "\n") {
				return nil
			}
			text.WriteString(code)
		} else if strings.ContainsAny(code, `\"'$#`) {
			return nil
		} else {
			// A line feed marks the ends of words, since an interpolation may hold blanks.
			text.WriteString(strings.NewReplacer(" ", "\n", "\t", "\n", "\r", "\n").Replace(code))
		}
	}
	var words []string
	for word := range strings.FieldsFuncSeq(text.String(), func(r rune) bool { return r == '\n' }) {
		words = append(words, `"`+word+`"`)
	}
	return words
}
