package derivation

import (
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

// This file recognises a derivation of TensorFlow, and reads its version.

var tensorFlowName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(lib)?tensorflow([-_](gpu|cpu|bin|build))*(-+(\d.*)?)?$`)
})

// namesTensorFlow reports whether an attribute gives TensorFlow's name to a derivation, and not to a shell or a download.
func (a *Analysis) namesTensorFlow(name *nixparse.Attr) bool {
	set, inSet := name.Parent().Parent().(*nixparse.Set)
	value := usage.ValueOf(a.File, name)
	if !inSet || value == nil {
		return false
	}
	if call, ok := origin.Around(set).Parent().(*nixparse.Apply); ok {
		if builder := origin.FunctionName(call); strings.HasPrefix(builder, "mkShell") || strings.HasPrefix(builder, "fetch") {
			return false
		}
	}
	text := a.knownText(value, 4)
	return strings.Contains(text, "tensorflow") && tensorFlowName().MatchString(text)
}

// knownText returns a string without the parts that are not constant.
func (a *Analysis) knownText(e nixparse.Expr, depth int) string {
	if value := a.File.Of(e); value.IsText || depth == 0 {
		return value.Text
	}
	var text strings.Builder
	switch e := a.File.Expand(e).(type) {
	case *nixparse.String:
		for _, part := range e.Parts {
			if inner, ok := part.(*nixparse.Interpolation); ok {
				text.WriteString(a.knownText(inner.Expr, depth-1))
			} else {
				text.WriteString(a.File.Text(part))
			}
		}
	case *nixparse.Operation:
		for _, operand := range e.Operands {
			text.WriteString(a.knownText(operand, depth-1))
		}
	}
	return text.String()
}

// TensorFlowVersion returns the version that goes with a derivation's name, and the binding that spells it.
func (a *Analysis) TensorFlowVersion(name *nixparse.Attr) (catalog.Version, nixparse.Node, bool) {
	set, _ := name.Parent().Parent().(*nixparse.Set)
	at, text := name, tensorFlowName().FindStringSubmatch(a.knownText(usage.ValueOf(a.File, name), 4))[5]
	if member := a.File.Member(set, "version"); member != nil {
		at, text = member, a.textOf(member)
	}
	// The place to change is the one that spells the version.
	for _, other := range a.File.AttrsNamed("version") {
		if assign, ok := other.Parent().(*nixparse.Assign); ok && a.File.Text(assign.Value) == `"`+text+`"` {
			at = other
			break
		}
	}
	version, err := catalog.ParseVersion(text)
	return version, at.Parent(), err == nil
}

// textOf returns the string that a name is bound to, also where a file of hashes beside this one holds it.
func (a *Analysis) textOf(name *nixparse.Attr) string {
	if value := a.File.OfDefinition(name); value.IsText {
		return value.Text
	}
	_, from, ok := a.File.Subject(name)
	if selection, isSelected := usage.ValueOf(a.File, name).(*nixparse.Select); isSelected {
		from, ok = origin.Ref{Expr: selection.Subject}, true
	}
	if !ok {
		return ""
	}
	call, ok := a.File.Expand(from.Expr).(*nixparse.Apply)
	if !ok || origin.FunctionName(call) != "import" {
		return ""
	}
	imported := a.Finder.Open(path.Join(path.Dir(a.File.Path), a.File.Text(call.Args[0])))
	if imported == nil {
		return ""
	}
	return imported.Attribute(imported.Of(imported.Root), origin.Ref{}, "version").Text
}

// UsesBazel reports whether a derivation builds from source with Bazel, and not from a wheel.
func (a *Analysis) UsesBazel(d *Derivation) bool {
	namesBazel := func(v *nixparse.Var) bool { return strings.Contains(strings.ToLower(v.Name), "bazel") }
	return slices.ContainsFunc(d.Parts(), func(part nixparse.Node) bool {
		return slices.ContainsFunc(origin.Within(a.File.Vars, part), namesBazel) || len(origin.Within(a.File.AttrsNamed("buildBazelPackage"), part)) > 0
	})
}
