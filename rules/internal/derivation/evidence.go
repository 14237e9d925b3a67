package derivation

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file reads what an expression itself says of the components that it needs.

// partsOf returns a builder's call and the definitions that it uses.
func (a *Analysis) partsOf(call *nixparse.Apply) []nixparse.Node {
	return slices.SortedFunc(maps.Keys(a.File.Reach(call)), func(x, y nixparse.Node) int { return cmp.Compare(x.Span().Start, y.Span().Start) })
}

// word matches what may be a flag, or the name of a file, a program or a CMake target.
var word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:CUDA::)?[\w+.-]+`) })

// evidenceIn returns the paths below the toolkit and its joins in some code, and the flags, files and programs that its strings name.
func (a *Analysis) evidenceIn(parts []nixparse.Node) []catalog.Evidence {
	found := map[catalog.Evidence]bool{}
	add := func(kind catalog.EvidenceKind, name string) { found[catalog.Evidence{Kind: kind, Name: name}] = true }
	for _, part := range parts {
		nixparse.Walk(part, func(n nixparse.Node) bool {
			switch n := n.(type) {
			case *nixparse.Assign:
				return n.Path[0].Name != "meta" && n.Path[0].Name != "src"
			case *nixparse.Var, *nixparse.Select:
				if e, _ := n.(nixparse.Expr); a.isToolkitOrJoin(e) {
					for _, file := range a.filesBelow(e) {
						add(catalog.ByPath, file)
					}
				}
			case *nixparse.String:
				a.eachWord(n, func(name string) { add(evidenceKind(name)) })
			}
			return true
		})
		for _, below := range origin.Within(a.VariablePaths(), part) {
			if below.Package != nil && below.Package.IsToolkit() || below.Join != nil && below.Join.HoldsToolkit() {
				add(catalog.ByPath, below.Path)
			}
		}
	}
	evidence := slices.DeleteFunc(slices.Collect(maps.Keys(found)), func(e catalog.Evidence) bool { return !catalog.IsEvidence(e.Kind, e.Name) })
	slices.SortFunc(evidence, func(x, y catalog.Evidence) int { return strings.Compare(x.Name, y.Name) })
	return evidence
}

// filesBelow returns the files that a use of the toolkit is there for.
func (a *Analysis) filesBelow(toolkit nixparse.Expr) []string {
	use := usage.Of(a.File, toolkit)
	files, _ := usage.Onward(a.File, toolkit)
	if path.Clean(use.Path) == "lib/stubs" {
		return append(files, "lib/stubs/libcuda.so")
	}
	return append(files, use.Path)
}

func (a *Analysis) isToolkitOrJoin(e nixparse.Expr) bool {
	if call, ok := a.File.Expand(e).(*nixparse.Apply); ok {
		if join := usage.JoinAt(a.File, call); join != nil {
			return join.HoldsToolkit()
		}
	}
	return a.File.Of(e).IsToolkit()
}

// eachWord visits the words of a string, but for those in a shell's comments and in a path below
// another package: that package brings the file itself.
func (a *Analysis) eachWord(quoted *nixparse.String, visit func(string)) {
	for i, part := range quoted.Parts {
		text, ok := part.(*nixparse.Text)
		if !ok {
			continue
		}
		raw := text.Raw
		if i > 0 && strings.HasPrefix(raw, "/") && a.isComponent(quoted.Parts[i-1]) {
			raw = raw[len(word().FindString(strings.ReplaceAll(raw, "/", "."))):]
		}
		for line := range strings.Lines(raw) {
			if strings.HasPrefix(strings.TrimSpace(line), "# ") {
				continue
			}
			for _, name := range word().FindAllString(line, -1) {
				visit(name)
			}
		}
	}
}

func (a *Analysis) isComponent(part nixparse.Part) bool {
	interpolation, ok := part.(*nixparse.Interpolation)
	if !ok {
		return false
	}
	pkg, ok := a.File.Of(interpolation.Expr).Package()
	return ok && !pkg.IsToolkit()
}

func evidenceKind(name string) (catalog.EvidenceKind, string) {
	// A function or the shell's braces may make a flag or a file of it.
	if library, ok := catalog.LibraryIn(name); ok {
		return catalog.ByLinkFlag, library
	}
	switch {
	case strings.HasPrefix(name, "-l"):
		return catalog.ByLinkFlag, name
	case strings.HasPrefix(name, "lib") && (strings.Contains(name, ".so") || strings.HasSuffix(name, ".a")):
		return catalog.ByLibraryFile, name
	case strings.HasSuffix(name, ".h"):
		return catalog.ByInclude, name
	case strings.HasPrefix(name, "CUDA::"):
		return catalog.ByBuildName, name
	}
	return catalog.ByPath, "bin/" + name
}
