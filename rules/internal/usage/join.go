package usage

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// Join is a call of symlinkJoin or buildEnv.
type Join struct {
	Call    *nixparse.Apply
	Builder string
	Sets    []*nixparse.Set
	Paths   nixparse.Expr
	Members []JoinMember
	// Partial is set if some members are not in view.
	Partial bool

	// followed holds the variables' lists that are taken in already.
	followed map[nixparse.Expr]bool
}

// JoinMember is one element of a join's paths.
type JoinMember struct {
	Expr  nixparse.Expr
	Value origin.Value
	// Guard is the nearest conditional around it within the paths, or nil.
	Guard nixparse.Expr
	// Mapping is set if a function turns it into outputs.
	Mapping *Mapping
	// Shared is set if its list has a name that other code uses too.
	Shared bool
}

// Span is where the member is written.
func (m JoinMember) Span() nixparse.Span { return m.Expr.Span() }

// Mapping is `map getter list` or `concatMap (p: [ getters ]) list`.
type Mapping struct {
	Call *nixparse.Apply
	// Picks holds, for each thing that it makes of a package, the outputs tried; none means the default.
	Picks [][]string
	// Items are the expressions of Picks and Param the name in them, if the function gives a list.
	Items []nixparse.Expr
	Param string
	// Opaque is set if it is not understood.
	Opaque bool
}

// JoinAt returns the join that a call makes, or nil.
func JoinAt(file *origin.File, call *nixparse.Apply) *Join {
	if len(call.Args) != 1 {
		return nil
	}
	join := &Join{Call: call, Builder: file.Called(call)}
	if join.Builder != "symlinkJoin" && join.Builder != "buildEnv" {
		return nil
	}
	join.Sets, _ = Sets(file, call.Args[0])
	name := Member(file, join.Sets, "paths")
	if join.Paths = ValueOf(file, name); join.Paths == nil {
		return nil
	}
	join.followed = map[nixparse.Expr]bool{}
	join.add(file, join.Paths, JoinMember{}, maxAliases)
	return join
}

// add takes in the elements of a list.
func (j *Join) add(file *origin.File, list nixparse.Expr, within JoinMember, aliases int) {
	switch e := origin.Result(list).(type) {
	case *nixparse.List:
		for _, item := range e.Items {
			j.addItem(file, item, within, aliases)
		}
	case *nixparse.Operation:
		for _, operand := range e.Operands {
			j.add(file, operand, within, aliases)
		}
	case *nixparse.If:
		for _, branch := range []nixparse.Expr{e.Then, e.Else} {
			within.Guard = branch
			j.add(file, branch, within, aliases)
		}
	case *nixparse.Var:
		binding := file.Scopes.Resolve(e).Binding
		if definition := origin.Definition(binding); definition != nil && aliases > 0 && !j.followed[definition] {
			j.followed[definition] = true
			_, isLocal := binding.Owner.(*nixparse.Let)
			within.Shared = within.Shared || !isLocal || len(file.Scopes.Uses(binding)) > 1
			j.add(file, definition, within, aliases-1)
		} else {
			j.Partial = true
		}
	case *nixparse.Select:
		within.Expr, within.Mapping = e, &Mapping{Opaque: true}
		if within.Value, _ = file.Prefix(e, len(e.Path)-1); origin.LastName(e) == "all" {
			j.Members = append(j.Members, within)
		} else {
			j.Partial = true
		}
	case *nixparse.Apply:
		j.addCall(file, e, within, aliases)
	default:
		j.Partial = true
	}
}

func (j *Join) addItem(file *origin.File, item nixparse.Expr, within JoinMember, aliases int) {
	if nested, ok := nixparse.Unparen(item).(*nixparse.List); ok {
		j.add(file, nested, within, aliases)
		return
	}
	within.Expr, within.Value = item, file.Of(item)
	j.Members = append(j.Members, within)
}

func (j *Join) addCall(file *origin.File, call *nixparse.Apply, within JoinMember, aliases int) {
	last := call.Args[len(call.Args)-1]
	switch name := origin.FunctionName(call); {
	case guard.IsConditional(call) && name == "optional":
		within.Guard = call
		j.addItem(file, last, within, aliases)
	case guard.IsConditional(call):
		within.Guard = call
		j.add(file, last, within, aliases)
	case name == "flatten", name == "concatLists", name == "unique":
		j.add(file, last, within, aliases)
	case (name == "map" || name == "concatMap") && len(call.Args) == 2:
		mapping := mappingOf(file, call)
		mapping.Opaque = mapping.Opaque || within.Mapping != nil
		within.Mapping = mapping
		j.add(file, last, within, aliases)
	default:
		j.Partial = true
	}
}

func mappingOf(file *origin.File, call *nixparse.Apply) *Mapping {
	mapping := &Mapping{Call: call}
	if outputs, ok := file.Getter(call.Args[0], nil); ok {
		mapping.Picks = [][]string{outputs}
		return mapping
	}
	lambda, ok := file.Expand(call.Args[0]).(*nixparse.Lambda)
	if !ok || lambda.Formals != nil {
		return &Mapping{Call: call, Opaque: true}
	}
	items := []nixparse.Expr{lambda.Body}
	if list, ok := origin.Result(lambda.Body).(*nixparse.List); ok {
		items = list.Items
		mapping.Items, mapping.Param = items, lambda.Param.Name
	}
	for _, item := range items {
		outputs, ok := pickOf(file, item, lambda.Param.Name)
		mapping.Picks, mapping.Opaque = append(mapping.Picks, outputs), mapping.Opaque || !ok
	}
	return mapping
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

// HoldsToolkit reports whether cudatoolkit or an output of it is a member.
func (j *Join) HoldsToolkit() bool {
	return slices.ContainsFunc(j.Members, func(member JoinMember) bool { return member.Value.IsToolkit() })
}

// ExtraOutputs returns the outputs that buildEnv is told to add for every member.
func (j *Join) ExtraOutputs(file *origin.File) []string {
	var outputs []string
	if list, ok := ValueOf(file, Member(file, j.Sets, "extraOutputsToInstall")).(*nixparse.List); ok {
		for _, item := range list.Items {
			outputs = append(outputs, file.Of(item).Text)
		}
	}
	return outputs
}
