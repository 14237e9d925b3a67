package usage

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// Mapping is `map getter list` or `concatMap (p: [ getters ]) list`.
type Mapping struct {
	Call *nixparse.Apply
	// Picks holds, for each thing that it makes of a package, the outputs tried; none means the default.
	Picks [][]string
	// Items are the expressions of Picks, if they are a list. Style says how they are written.
	Items []nixparse.Expr
	Style Style
	// Param is the name of the package in Calls.
	Param string
	// Opaque is set if it is not understood.
	Opaque bool
}

// Style is the way in which a mapping lists outputs.
type Style uint8

// The styles.
const (
	Calls       Style = iota // concatMap (p: [ (getDev p) p.lib ]) packages
	Getters                  // concatMap (f: map f packages) [ getDev getLib ]
	OutputNames              // concatMap (p: map (o: getOutput o p) [ "dev" "lib" ]) packages
)

// mappingOf reads a call of map or concatMap, and returns the list of packages in it too.
func mappingOf(file *origin.File, call *nixparse.Apply) (*Mapping, nixparse.Expr) {
	mapping, packages := &Mapping{Call: call}, call.Args[1]
	if outputs, ok := file.Getter(call.Args[0], nil); ok {
		mapping.Picks = [][]string{outputs}
		return mapping, packages
	}
	lambda, ok := file.Expand(call.Args[0]).(*nixparse.Lambda)
	if !ok || lambda.Formals != nil {
		return &Mapping{Call: call, Opaque: true}, packages
	}
	mapping.Param = lambda.Param.Name
	switch body := origin.Result(lambda.Body).(type) {
	case *nixparse.List:
		mapping.Items = body.Items
		for _, item := range body.Items {
			mapping.add(pickOf(file, item, mapping.Param))
		}
	case *nixparse.Apply:
		switch {
		case origin.FunctionName(body) != "map" || len(body.Args) != 2:
			mapping.add(pickOf(file, body, mapping.Param))
		case file.Text(body.Args[0]) == mapping.Param:
			mapping.addListed(file, packages, Getters)
			packages = body.Args[1]
		default:
			mapping.addInner(file, body)
		}
	default:
		mapping.add(pickOf(file, body, mapping.Param))
	}
	return mapping, packages
}

// PicksOf returns the outputs that each item of `p: [ (getDev p) p.lib ]` tries, or nil for any other code.
func PicksOf(file *origin.File, function nixparse.Expr) [][]string {
	lambda, ok := function.(*nixparse.Lambda)
	if !ok || lambda.Formals != nil {
		return nil
	}
	var picks [][]string
	if list, ok := lambda.Body.(*nixparse.List); ok {
		for _, item := range list.Items {
			outputs, _ := pickOf(file, item, lambda.Param.Name)
			picks = append(picks, outputs)
		}
	}
	return picks
}

func (m *Mapping) add(outputs []string, understood bool) {
	m.Picks, m.Opaque = append(m.Picks, outputs), m.Opaque || !understood
}

// addInner reads `map (o: getOutput o p) names` or `map (f: f p) getters`.
func (m *Mapping) addInner(file *origin.File, call *nixparse.Apply) {
	lambda, ok := nixparse.Unparen(call.Args[0]).(*nixparse.Lambda)
	if !ok || lambda.Formals != nil {
		m.Opaque = true
		return
	}
	switch body, ok := origin.Result(lambda.Body).(*nixparse.Apply); {
	case !ok || file.Text(body.Args[len(body.Args)-1]) != m.Param:
		m.Opaque = true
	case len(body.Args) == 1 && file.Text(body.Func) == lambda.Param.Name:
		m.addListed(file, call.Args[1], Getters)
	case len(body.Args) == 2 && origin.FunctionName(body) == "getOutput" && file.Text(body.Args[0]) == lambda.Param.Name:
		m.addListed(file, call.Args[1], OutputNames)
	default:
		m.Opaque = true
	}
}

func (m *Mapping) addListed(file *origin.File, e nixparse.Expr, style Style) {
	list, ok := origin.Result(e).(*nixparse.List)
	if !ok || len(list.Items) == 0 {
		m.Opaque = true
		return
	}
	m.Items, m.Style = list.Items, style
	for _, item := range list.Items {
		if name := file.Of(item); style == OutputNames {
			m.add([]string{name.Text}, name.IsText)
		} else {
			m.add(file.Getter(item, nil))
		}
	}
}

// pickOf returns the outputs that an expression tries of a parameter.
func pickOf(file *origin.File, e nixparse.Expr, param string) ([]string, bool) {
	isParam := func(e nixparse.Expr) bool { return file.Text(nixparse.Unparen(e)) == param }
	switch e := origin.Result(e).(type) {
	case *nixparse.Apply:
		outputs, ok := file.Getter(e.Func, e.Args[:len(e.Args)-1])
		return outputs, ok && isParam(e.Args[len(e.Args)-1])
	case *nixparse.Select:
		outputs, ok := []string{e.Path[0].Name}, isParam(e.Subject) && len(e.Path) == 1 && e.Path[0].Name != "all"
		if e.Default != nil {
			more, _ := pickOf(file, e.Default, param)
			outputs = append(outputs, more...)
		}
		return outputs, ok
	default:
		return nil, isParam(e)
	}
}

// picksLibraries reports whether a function is like `p: p.out` or `p: "${p.lib or p}/lib"`, and gives the path of the latter.
func picksLibraries(file *origin.File, function nixparse.Expr) (path string, picks bool) {
	lambda, ok := file.Expand(function).(*nixparse.Lambda)
	if !ok || lambda.Formals != nil {
		return "", false
	}
	body := origin.Result(lambda.Body)
	if quoted, ok := body.(*nixparse.String); ok && len(quoted.Parts) == 2 {
		if first, ok := quoted.Parts[0].(*nixparse.Interpolation); ok && file.Text(quoted.Parts[1]) == "/lib" {
			body, path = first.Expr, "lib"
		}
	}
	outputs, ok := pickOf(file, body, lambda.Param.Name)
	if !ok || !slices.ContainsFunc(outputs, func(name string) bool { return name == "out" || name == "lib" || name == "outPath" }) {
		return "", false
	}
	return path, true
}

// inspectsElements reports whether a call that gives elements of a list asks more of them than whether they are null.
func inspectsElements(file *origin.File, call *nixparse.Apply) bool {
	if name := origin.FunctionName(call); name != "filter" {
		return name == "closePropagation"
	}
	uses := parameterUses(file, call.Args[0])
	return len(uses) == 0 || slices.ContainsFunc(uses, func(ref nixparse.Node) bool {
		switch parent := ref.Parent().(type) {
		case *nixparse.Operation:
			return !slices.ContainsFunc(parent.Operands, func(e nixparse.Expr) bool { return file.Text(e) == "null" })
		case *nixparse.Apply:
			return origin.FunctionName(parent) != "isNull"
		}
		return true
	})
}

// Selections returns what a call such as `map (p: p.lib) list` always selects from each element, and the elements.
func Selections(file *origin.File, call *nixparse.Apply) (selections []*nixparse.Select, elements []JoinMember) {
	for _, list := range call.Args {
		function := mapperOf(call, list)
		if function == nil {
			continue
		}
		for _, ref := range parameterUses(file, function) {
			switch parent := ref.Parent().(type) {
			case *nixparse.HasAttr:
				return nil, nil
			case *nixparse.Select:
				if parent.Subject == ref && parent.Default == nil && len(parent.Path) == 1 && !isChosen(parent) {
					selections = append(selections, parent)
				}
			}
		}
		if len(selections) > 0 {
			elements, _ = Elements(file, list)
			return selections, elements
		}
	}
	return nil, nil
}

// isChosen reports whether n is under a condition or a fallback within its function.
func isChosen(n nixparse.Node) bool {
	for ; n != nil; n = n.Parent() {
		switch parent := n.Parent().(type) {
		case *nixparse.Lambda:
			return false
		case *nixparse.Select:
			if parent.Default == n {
				return true
			}
		}
		if len(guard.On(n)) > 0 {
			return true
		}
	}
	return false
}
