package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// concern tells the expressions that build TensorFlow or use CUDA from the others in their file.
// General matters are reported only in the former, never across a package set.
type concern struct {
	builds []*build
	// concerned holds the calls of those builds, and the definitions that they use.
	concerned map[nixparse.Node]*build
	// whole is set if the file is one such expression.
	whole *build
}

// build is a call that makes a derivation.
type build struct {
	call  nixparse.Expr
	reach map[nixparse.Node]bool
	// usesCUDA is set if it uses a CUDA package.
	usesCUDA bool
	// tensorFlow is the name attribute by which it is TensorFlow, if it is.
	tensorFlow *nixparse.Attr
}

func isBuilder(name string) bool {
	switch name {
	case "mkDerivation", "buildBazelPackage", "overrideAttrs", "overridePythonAttrs":
		return true
	}
	return strings.HasPrefix(name, "buildPython") || strings.HasPrefix(name, "mkShell") || strings.HasPrefix(name, "buildFHS")
}

// builderOf returns the name of the function that a call applies, seen through aliases and
// `.override`, and the attributes that it is given.
func builderOf(file *origin.File, call *nixparse.Apply) (name string, attrs nixparse.Expr) {
	if selection, ok := call.Func.(*nixparse.Select); ok && len(call.Args) == 2 && origin.FunctionName(call) == "override" {
		builder, _ := file.Prefix(selection, len(selection.Path)-1)
		return builder.Name(), call.Args[1]
	}
	return file.Called(call), call.Args[0]
}

func (s *survey) concerns() *concern {
	if s.concern != nil {
		return s.concern
	}
	c := &concern{concerned: map[nixparse.Node]*build{}}
	s.concern = c
	inv := s.cuda()
	var last nixparse.Span
	packages := 0
	for _, call := range inv.calls {
		if name, _ := builderOf(s.file, call); (isBuilder(name) || isBuilder(origin.FunctionName(call))) && !last.Contains(call.Span()) {
			c.builds, last = append(c.builds, &build{call: call}), call.Span()
		} else if origin.IsCallPackage(origin.FunctionName(call)) {
			packages++
		}
	}
	result := origin.Result(s.file.Root)
	for lambda, ok := result.(*nixparse.Lambda); ok; lambda, ok = result.(*nixparse.Lambda) {
		result = origin.Result(lambda.Body)
	}
	_, isCall := result.(*nixparse.Apply)
	isOne := inv.relevant && isCall && packages < 5 && (len(c.builds) == 0 || c.builds[len(c.builds)-1].call == result)
	if isOne && len(c.builds) == 0 {
		c.builds = append(c.builds, &build{call: result})
	}
	for _, b := range c.builds {
		s.examine(b)
	}
	if isOne {
		if b := c.builds[len(c.builds)-1]; b.usesCUDA || b.tensorFlow != nil {
			c.whole = b
		}
	}
	return c
}

func (s *survey) examine(b *build) {
	inv := s.cuda()
	isPackage := func(use *packageUse) bool { return !s.isTentative(use.Expr, use.value) }
	b.reach = s.file.Reach(b.call)
	for part := range b.reach {
		b.usesCUDA = b.usesCUDA || slices.ContainsFunc(origin.Within(inv.packages, part), isPackage) || len(origin.Within(inv.sets, part)) > 0
		for _, key := range []string{"pname", "name"} {
			for _, name := range origin.Within(s.file.AttrsNamed(key), part) {
				if s.namesTensorFlow(name) && (b.tensorFlow == nil || name.Span().Start < b.tensorFlow.Span().Start) {
					b.tensorFlow = name
				}
			}
		}
	}
	if b.usesCUDA || b.tensorFlow != nil {
		for part := range b.reach {
			s.concern.concerned[part] = b
		}
	}
}

var tensorFlowName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(lib)?tensorflow([-_](gpu|cpu|bin|build))*(-+(\d.*)?)?$`)
})

// namesTensorFlow reports whether an attribute gives TensorFlow's name to a derivation, and not to a shell or a download.
func (s *survey) namesTensorFlow(name *nixparse.Attr) bool {
	set, inSet := name.Parent().Parent().(*nixparse.Set)
	value := usage.ValueOf(s.file, name)
	if !inSet || value == nil {
		return false
	}
	if call, ok := origin.Around(set).Parent().(*nixparse.Apply); ok {
		if builder := origin.FunctionName(call); strings.HasPrefix(builder, "mkShell") || strings.HasPrefix(builder, "fetch") {
			return false
		}
	}
	text := s.knownText(value, 4)
	return strings.Contains(text, "tensorflow") && tensorFlowName().MatchString(text)
}

// knownText returns a string without the parts that are not constant.
func (s *survey) knownText(e nixparse.Expr, depth int) string {
	if value := s.file.Of(e); value.IsText || depth == 0 {
		return value.Text
	}
	var text strings.Builder
	switch e := s.file.Expand(e).(type) {
	case *nixparse.String:
		for _, part := range e.Parts {
			if inner, ok := part.(*nixparse.Interpolation); ok {
				text.WriteString(s.knownText(inner.Expr, depth-1))
			} else {
				text.WriteString(s.file.Text(part))
			}
		}
	case *nixparse.Operation:
		for _, operand := range e.Operands {
			text.WriteString(s.knownText(operand, depth-1))
		}
	}
	return text.String()
}

// buildOf returns the TensorFlow or CUDA build that a node is a part of, or nil.
func (s *survey) buildOf(n nixparse.Node) *build {
	c := s.concerns()
	if c.whole != nil {
		return c.whole
	}
	if formal, ok := n.(*nixparse.Formal); ok {
		for _, use := range need.Uses(s.file, formal) {
			if b := s.buildOf(use); b != nil {
				return b
			}
		}
	}
	for ; n != nil; n = n.Parent() {
		if b := c.concerned[n]; b != nil {
			return b
		}
	}
	return nil
}

// extentOf returns the code that belongs with a node: the parts of its build, or else the whole file.
func (s *survey) extentOf(n nixparse.Node) []nixparse.Node {
	b := s.buildOf(n)
	if b == nil || b == s.concerns().whole {
		return []nixparse.Node{s.file.Root}
	}
	return b.parts()
}

// parts returns the build's call and the definitions that it uses, in source order.
func (b *build) parts() []nixparse.Node {
	parts := make([]nixparse.Node, 0, len(b.reach))
	for part := range b.reach {
		parts = append(parts, part)
	}
	slices.SortFunc(parts, func(a, b nixparse.Node) int { return int(a.Span().Start - b.Span().Start) })
	return parts
}

// hasFixedOutput reports whether the code around a node feeds a hash that a change of inputs may outdate.
func (s *survey) hasFixedOutput(span nixparse.Span) bool {
	hashes := slices.Concat(s.file.AttrsNamed("fetchAttrs"), s.file.AttrsNamed("outputHash"))
	return slices.ContainsFunc(hashes, func(hash *nixparse.Attr) bool {
		b := s.buildOf(hash)
		if b == nil || b == s.concerns().whole {
			return b != nil
		}
		for part := range b.reach {
			if part.Span().Contains(span) {
				return true
			}
		}
		return false
	})
}
