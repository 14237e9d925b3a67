package rules

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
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
		"The fix writes `bazelTargets = [ … ]`, and keeps the old attribute where other code reads it.\n" +
		"Choosing a Bazel is left to you. A `bazelTarget` given to any other builder is an ordinary shell\n" +
		"variable, and stays.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ buildBazelPackage, bazel, cudaPackages }:\nbuildBazelPackage {\n  inherit bazel;\n  bazelTarget = \"//demo:all\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
		After:   "{ buildBazelPackage, bazel, cudaPackages }:\nbuildBazelPackage {\n  inherit bazel;\n  bazelTargets = [ \"//demo:all\" ];\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
	},
	check: checkBazelArguments,
}

func checkBazelArguments(p *pass) {
	for _, call := range p.cuda().calls {
		if p.file.Called(call) != "buildBazelPackage" || p.buildOf(call) == nil {
			continue
		}
		sets, whole := usage.Sets(p.file, call.Args[0])
		target := usage.Member(p.file, sets, "bazelTarget")
		if target != nil && p.target.Release >= catalog.BazelTargetsBegin && usage.Member(p.file, sets, "bazelTargets") == nil {
			p.report(target.Span(), Finding{
				Severity: Error,
				Message:  fmt.Sprintf("`bazelTarget` is ignored from %s on, so nothing is built", catalog.BazelTargetsBegin),
				Help:     "list the targets in `bazelTargets`",
				plan:     func(fix *rewrite.Fix) error { return listTargets(p, fix, call, target) },
			})
		}
		if whole && p.target.Release >= catalog.BazelRequired && usage.Member(p.file, sets, "bazel") == nil {
			p.report(call.Func.Span(), Finding{
				Severity: Error,
				Message:  fmt.Sprintf("`buildBazelPackage` needs a `bazel` from %s on", catalog.BazelRequired),
				Help: fmt.Sprintf("pass one that the project builds with (the target has Bazel %s), check `bazelFlags` against it, and refresh the hash in `fetchAttrs`",
					catalog.BazelOn(p.target.Release)),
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
	for _, part := range p.extentOf(call) {
		usage.EachText(part, func(text *nixparse.Text) {
			isRead = isRead || strings.Contains(text.Raw, "$bazelTarget") || strings.Contains(text.Raw, "{bazelTarget")
		})
	}
	value := usage.ValueOf(p.file, target)
	assign, isAssigned := binding.(*nixparse.Assign)
	words := strings.Fields(p.file.OfDefinition(target).Text)
	if isAssigned && !isRead && len(words) < 2 {
		edit.Splice(target.Span(), "bazelTargets")
		edit.Enlist(assign.Value)
		return nil
	}
	var items []string
	switch {
	case len(words) > 1:
		for _, word := range words {
			items = append(items, strconv.Quote(word))
		}
	case own != nil || origin.IsReference(target):
		items = []string{target.Name}
	case isAssigned && !strings.Contains(p.file.Text(value), "\n"):
		items = []string{p.file.Simple(value)}
	default:
		return errors.New("its value cannot be repeated; bind it in a let, then fix again")
	}
	code := "bazelTargets = " + listOf(items) + ";"
	if isRead || own != nil && !origin.IsReference(target) && len(words) < 2 {
		edit.BindAfter(binding, "bazelTargets", code)
	} else {
		edit.Redefine(target, "bazelTargets", code)
	}
	return nil
}
