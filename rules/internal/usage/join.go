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

	followed map[visit]bool
}

// visit is a variable's list that is taken in already, as it is or through a function.
type visit struct {
	list    nixparse.Expr
	mapping *nixparse.Apply
}

// JoinMember is one element of a join's paths.
type JoinMember struct {
	Expr nixparse.Expr
	// Package is the code within Expr that has the Value: an expression, or the name of an attribute.
	Package nixparse.Node
	Value   origin.Value
	// Guard is the nearest conditional around it within the paths, or nil.
	Guard nixparse.Expr
	// Mapping is set if a function turns it into outputs.
	Mapping *Mapping
	// Shared is the variable by which the join reaches its list, if other code uses that too.
	Shared *nixparse.Var
	// Embedded is set if Expr is no element of its own: a branch of one, or a call of attrValues.
	Embedded bool
}

// Span is where the member is written.
func (m JoinMember) Span() nixparse.Span { return m.Expr.Span() }

// JoinAt returns the join that a call makes, or nil.
func JoinAt(file *origin.File, call *nixparse.Apply) *Join {
	if len(call.Args) != 1 {
		return nil
	}
	builder := file.Called(call)
	if builder != "symlinkJoin" && builder != "buildEnv" {
		return nil
	}
	join := &Join{Call: call, Builder: builder}
	join.Sets, _ = Sets(file, call.Args[0])
	name := Member(file, join.Sets, "paths")
	if join.Paths = ValueOf(file, name); join.Paths == nil {
		return nil
	}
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
		definition := origin.Definition(binding)
		this := visit{list: definition}
		if within.Mapping != nil {
			this.mapping = within.Mapping.Call
		}
		if definition != nil && aliases > 0 && !j.followed[this] {
			if j.followed == nil {
				j.followed = map[visit]bool{}
			}
			j.followed[this] = true
			_, isLocal := binding.Owner.(*nixparse.Let)
			if within.Shared == nil && (!isLocal || len(file.Scopes.Uses(binding)) > 1) {
				within.Shared = e
			}
			j.add(file, definition, within, aliases-1)
		} else {
			j.Partial = true
		}
	case *nixparse.Select:
		within.Expr, within.Package, within.Mapping = e, e.Subject, &Mapping{Opaque: true}
		if len(e.Path) > 1 {
			within.Package = e.Path[len(e.Path)-2]
		}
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
	if isList(file.Expand(item)) {
		j.add(file, item, within, aliases)
		return
	}
	if choice, ok := nixparse.Unparen(item).(*nixparse.If); ok {
		for _, branch := range []nixparse.Expr{choice.Then, choice.Else} {
			within.Guard, within.Embedded = branch, true
			j.addItem(file, branch, within, aliases)
		}
		return
	}
	within.Expr, within.Package, within.Value = item, item, file.Of(item)
	// Quotes change nothing for the toolkit. A component in them is judged as a root.
	if quoted, ok := item.(*nixparse.String); ok && len(quoted.Parts) == 1 {
		if only, ok := quoted.Parts[0].(*nixparse.Interpolation); ok && file.Of(only.Expr).IsToolkit() {
			within.Package, within.Value = only.Expr, file.Of(only.Expr)
		}
	}
	j.Members = append(j.Members, within)
}

func isList(e nixparse.Expr) bool {
	switch e := e.(type) {
	case *nixparse.List:
		return true
	case *nixparse.Operation:
		return e.Op == nixparse.Concat
	case *nixparse.Apply:
		name := origin.FunctionName(e)
		return name == "optional" || name == "optionals"
	}
	return false
}

func (j *Join) addCall(file *origin.File, call *nixparse.Apply, within JoinMember, aliases int) {
	last := call.Args[len(call.Args)-1]
	set, _ := origin.Result(last).(*nixparse.Set)
	switch name := origin.FunctionName(call); {
	case aliases == 0:
		j.Partial = true
	case guard.IsConditional(call) && name == "optional":
		within.Guard = call
		j.addItem(file, last, within, aliases)
	case guard.IsConditional(call):
		within.Guard = call
		j.add(file, last, within, aliases)
	case keepsElements(call):
		j.add(file, last, within, aliases)
	case name == "attrValues" && set != nil:
		for _, binding := range set.Bindings {
			for _, member := range binding.Declares() {
				within.Expr, within.Package, within.Value, within.Embedded = call, member, file.OfDefinition(member), true
				j.Members = append(j.Members, within)
			}
		}
	case (name == "map" || name == "concatMap") && len(call.Args) == 2:
		mapping, packages := mappingOf(file, call)
		mapping.Opaque = mapping.Opaque || within.Mapping != nil
		within.Mapping = mapping
		j.add(file, packages, within, aliases-1)
	default:
		j.Partial = true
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
