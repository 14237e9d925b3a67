package usage

import (
	"path"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// maxLead is more than any command needs to say what a path is for.
const maxLead = 2000

// Lead returns the shell command in a string that leads up to a part of it.
func Lead(file *origin.File, part nixparse.Part) string {
	end := part.Span().Start
	text := file.Source[max(part.Parent().Span().Start, end-maxLead):end]
	for start := len(text); ; {
		start = strings.LastIndexByte(text[:start], '\n')
		if start < 0 || !strings.HasSuffix(strings.TrimSuffix(text[:start], "\r"), `\`) {
			return text[start+1:]
		}
	}
}

// Reaches reports whether n ends up in a setting that a test accepts. The test gets each attribute
// name, as SettingName gives it, and each lead of a shell command on the way, also through variables.
func Reaches(file *origin.File, n nixparse.Node, accepts func(setting string) bool) bool {
	return reaches(file, n, accepts, maxAliases, map[*nixparse.Attr]bool{})
}

func reaches(file *origin.File, n nixparse.Node, accepts func(string) bool, aliases int, seen map[*nixparse.Attr]bool) bool {
	for ; n != nil; n = n.Parent() {
		var name *nixparse.Attr
		switch n := n.(type) {
		case *nixparse.Interpolation:
			if accepts(Lead(file, n)) {
				return true
			}
			continue
		case *nixparse.Assign:
			name = n.Path[len(n.Path)-1]
		case *nixparse.Attr:
			name = n
		default:
			continue
		}
		if accepts(SettingName(file, name)) {
			return true
		}
		if seen[name] {
			return false
		}
		seen[name] = true
		binding := file.Scopes.Declared(name.Parent().Parent(), name.Name)
		return binding != nil && aliases > 0 && slices.ContainsFunc(file.Scopes.Uses(binding), func(use nixparse.Node) bool {
			return reaches(file, use, accepts, aliases-1, seen)
		})
	}
	return false
}

// Onward says what becomes of a use that is the whole value of a variable, as in `libs = "${cudnn}/lib"`.
// It returns the paths below the package that the variable leads to, and a selection from it, or nil.
func Onward(file *origin.File, e nixparse.Expr) (paths []string, selection nixparse.Node) {
	seen := map[*scope.Binding]bool{}
	var follow func(e nixparse.Expr, prefix string)
	follow = func(e nixparse.Expr, prefix string) {
		binding := variableHolding(file, e)
		if binding == nil || seen[binding] {
			return
		}
		seen[binding] = true
		for _, ref := range file.Scopes.Uses(binding) {
			variable, ok := ref.(*nixparse.Var)
			if !ok {
				continue
			}
			switch parent := origin.Around(variable).Parent().(type) {
			case *nixparse.Select, *nixparse.HasAttr, *nixparse.Inherit:
				selection = parent
			}
			use := Of(file, variable)
			if use.Kind == Path {
				paths = append(paths, path.Join(prefix, use.Path))
			}
			follow(variable, path.Join(prefix, use.Path))
		}
	}
	follow(e, Of(file, e).Path)
	return paths, selection
}

// variableHolding returns the variable whose value is e, or a string that starts with it, or nil.
func variableHolding(file *origin.File, e nixparse.Expr) *scope.Binding {
	for n := nixparse.Node(e); ; n = n.Parent() {
		leads := false
		switch parent := n.Parent().(type) {
		case *nixparse.Paren, *nixparse.Interpolation, *nixparse.If, *nixparse.With, *nixparse.Let:
			leads = true
		case *nixparse.String:
			leads = parent.Parts[0] == n
		case *nixparse.Operation:
			leads = parent.Operands[0] == n
		case *nixparse.Apply:
			leads = origin.FunctionName(parent) == "toString" || guard.IsConditional(parent)
		case *nixparse.Assign:
			if len(parent.Path) == 1 {
				return file.Scopes.Declared(parent.Parent(), parent.Path[0].Name)
			}
		}
		if !leads {
			return nil
		}
	}
}

// Names returns a test for Reaches that accepts the setting of one variable.
func Names(variable string) func(string) bool {
	return func(setting string) bool {
		at := strings.LastIndex(setting, variable)
		return at >= 0 && strings.Count(setting[at:], "=") <= 1
	}
}

// EachText visits the literal text of every string within n.
func EachText(n nixparse.Node, visit func(*nixparse.Text)) {
	nixparse.Walk(n, func(inner nixparse.Node) bool {
		if text, ok := inner.(*nixparse.Text); ok {
			if _, inString := text.Parent().(*nixparse.String); inString {
				visit(text)
			}
		}
		return true
	})
}

// Sets returns the set literals that a builder's argument is merged from, and whether they are all of it.
func Sets(file *origin.File, e nixparse.Expr) (sets []*nixparse.Set, whole bool) {
	return setsIn(file, e, maxAliases, map[*nixparse.Operation]bool{})
}

func setsIn(file *origin.File, e nixparse.Expr, depth int, seen map[*nixparse.Operation]bool) (sets []*nixparse.Set, whole bool) {
	if depth == 0 {
		return nil, false
	}
	switch e := file.Expand(e).(type) {
	case *nixparse.Set:
		return []*nixparse.Set{e}, !slices.ContainsFunc(e.Bindings, func(binding nixparse.Binding) bool {
			return slices.ContainsFunc(binding.Declares(), func(name *nixparse.Attr) bool { return name.Dynamic })
		})
	case *nixparse.Lambda:
		return setsIn(file, e.Body, depth-1, seen)
	case *nixparse.Apply:
		if origin.FunctionName(e) == "optionalAttrs" && len(e.Args) == 2 {
			return setsIn(file, e.Args[1], depth-1, seen)
		}
	case *nixparse.Operation:
		if seen[e] {
			return nil, false
		}
		seen[e], whole = true, true
		for _, operand := range e.Operands {
			more, all := setsIn(file, operand, depth-1, seen)
			sets, whole = append(sets, more...), whole && all
		}
	}
	return sets, whole
}

// Member returns the name by which the last of some sets defines an attribute, or nil.
func Member(file *origin.File, sets []*nixparse.Set, name string) *nixparse.Attr {
	for _, set := range slices.Backward(sets) {
		if member := file.Member(set, name); member != nil {
			return member
		}
	}
	return nil
}

// ValueOf returns the expression that a name is defined by with `=`, or inherited from, or nil.
func ValueOf(file *origin.File, name *nixparse.Attr) nixparse.Expr {
	if name == nil {
		return nil
	}
	if origin.IsReference(name) {
		return origin.Definition(file.Scopes.Resolve(name).Binding)
	}
	if assign, ok := name.Parent().(*nixparse.Assign); ok && assign.Path[len(assign.Path)-1] == name {
		return assign.Value
	}
	return nil
}
