package derivation

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file finds the code that a derivation builds with besides its `src`.

// extras is such code.
type extras struct {
	// files are the patches, scripts and folders that the expression names by a path.
	files []Source
	// unseen says why the first of the others cannot be read, or is nil.
	unseen   error
	unseenAt int32
	// hasUnreadPatches is set for patches that are fetched. They seldom bring in a library, so they stop no fix.
	hasUnreadPatches bool
	// suppliesDownloads is set if the build is told where to find what it would download.
	suppliesDownloads bool
}

func (a *Analysis) extrasOf(call *nixparse.Apply) *extras {
	found := &extras{}
	var ofSource map[nixparse.Node]bool
	if name := a.sourceName(call); name != nil && origin.IsReference(name) {
		ofSource = a.File.Reach(name)
	} else if name != nil {
		ofSource = a.File.Reach(name.Parent())
	}
	for _, part := range a.partsOf(call) {
		nixparse.Walk(part, func(n nixparse.Node) bool {
			if n != call && (ofSource[n] || a.isBuiltApart(n)) {
				return false
			}
			a.noteExtra(found, n)
			return true
		})
	}
	return found
}

// isBuiltApart reports whether n is no part of the build around it. Another package has its own inputs.
func (a *Analysis) isBuiltApart(n nixparse.Node) bool {
	switch n := n.(type) {
	case *nixparse.Assign:
		return n.Path[0].Name == "passthru" || n.Path[0].Name == "meta"
	case *nixparse.Apply:
		if name := a.File.Called(n); origin.IsBuilder(name) || origin.IsCallPackage(name) {
			return true
		}
	}
	e, ok := n.(nixparse.Expr)
	return ok && a.File.Of(e).Is()
}

func (a *Analysis) noteExtra(to *extras, n nixparse.Node) {
	var why string
	switch n := n.(type) {
	case *nixparse.Text:
		to.suppliesDownloads = to.suppliesDownloads || strings.Contains(n.Raw, "FETCHCONTENT_") || strings.Contains(n.Raw, "CPM_")
	case *nixparse.Path:
		if len(n.Parts) > 1 {
			why = "the file that line %d names is not known"
		} else if file, ok := a.extraFile(n); ok {
			to.files = append(to.files, file)
		}
	case *nixparse.Apply:
		if a.fetchesCode(n) {
			why = "the code that line %d fetches is not in view"
		}
	case *nixparse.Var, *nixparse.Select:
		e, _ := n.(nixparse.Expr)
		if name := origin.LastName(e); catalog.AsksForComponents(name) {
			why = "`" + name + "` on line %d may ask its users for more"
		} else if a.isOthersCode(e) {
			why = "the code that line %d brings in is not in view"
		}
	}
	switch {
	case why == "":
	case usage.Reaches(a.File, n, usage.Names("patches")):
		to.hasUnreadPatches = true
	case to.unseen == nil || n.Span().Start < to.unseenAt:
		to.unseenAt = n.Span().Start
		to.unseen = fmt.Errorf("the list is not complete, since "+why, a.File.Position(to.unseenAt).Line)
	}
}

// extraFile reports false for a path outside the project, which is the machine's business.
func (a *Analysis) extraFile(written *nixparse.Path) (Source, bool) {
	file := a.File.Text(written)
	if call, ok := written.Parent().(*nixparse.Apply); ok && origin.FunctionName(call) == "import" && path.Ext(file) != ".nix" {
		file += "/default.nix"
	}
	return Source{Path: path.Join(path.Dir(a.File.Path), file), SkipsIgnored: a.File.Outputs() != nil, IsExtra: true}, !strings.ContainsAny(file[:1], "/~<")
}

var (
	dataFile     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.(png|svg|ico|jpe?g|desktop|pdf|json|txt|md)"`) })
	namesSources = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([-_]s|[a-z]S)(rc|ource)$`) })
)

// fetchesCode leaves out the fetchers of a language's dependencies, for which the lock file in the sources speaks.
func (a *Analysis) fetchesCode(call *nixparse.Apply) bool {
	name := origin.FunctionName(call)
	if name == "fetchurl" || name == "requireFile" {
		return !dataFile().MatchString(a.File.Text(call))
	}
	return strings.HasPrefix(name, "fetch") && !strings.HasSuffix(name, "Deps") && !strings.HasPrefix(name, "fetchCargo")
}

// isOthersCode knows `ggml.src`, an argument such as `ggml-src`, and an input of the flake in a string.
func (a *Analysis) isOthersCode(e nixparse.Expr) bool {
	name, subject := origin.LastName(e), e
	selection, isSelection := e.(*nixparse.Select)
	if isSelection {
		subject = selection.Subject
	}
	variable, isVariable := subject.(*nixparse.Var)
	if !isVariable {
		return name == "src"
	}
	binding := a.File.Scopes.Resolve(variable).Binding
	if binding == nil {
		return isSelection && name == "src"
	}
	_, isArgument := binding.Decl.(*nixparse.Formal)
	_, isDefined := binding.Decl.(*nixparse.Attr)
	_, isInString := e.Parent().(*nixparse.Interpolation)
	switch {
	case origin.IsFlakeInput(binding) && isInString && name != "self":
		return !isSelection || len(selection.Path) == 1 && variable.Name == "inputs"
	case isSelection:
		// `finalAttrs.src` and `old.src` are the package's own.
		return name == "src" && (isArgument || isDefined || len(selection.Path) > 1)
	default:
		return isArgument && namesSources().MatchString(name)
	}
}
