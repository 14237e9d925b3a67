package derivation

import (
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file finds the paths that reach a CUDA package through a variable of the shell or of Make.

// VariablePath is a path below a variable that the same script, or its derivation, sets to a CUDA package or to a join.
type VariablePath struct {
	usage.Reading
	// Package is what the variable is set to. It is nil for a Join.
	Package *PackageUse
	Join    *usage.Join
	// IsSetTwice is set if the variable may hold something else.
	IsSetTwice bool
	// Obstacle is the reason why the path must stay as it is, or nil.
	Obstacle error
}

// Span is the variable and the path.
func (v VariablePath) Span() nixparse.Span {
	return nixparse.Span{Start: v.Variable.Start, End: max(v.Variable.End, v.PathSpan.End)}
}

// VariablePaths returns those of the file, in source order.
func (a *Analysis) VariablePaths() []VariablePath {
	if a.variablePaths == nil {
		a.variablePaths = new(a.findVariablePaths())
	}
	return *a.variablePaths
}

func (a *Analysis) findVariablePaths() []VariablePath {
	if len(a.Packages()) == 0 && !slices.ContainsFunc(a.File.Attrs, func(name *nixparse.Attr) bool { return a.inheritedPackage(name) != nil }) {
		return nil
	}
	var paths []VariablePath
	env := &environment{Analysis: a, assignments: map[string]byBuilder{}}
	for _, reading := range usage.Readings(a.File, func(name string) bool { return len(env.assignmentsTo(name)) > 0 }) {
		if found, ok := env.resolve(reading); ok {
			paths = append(paths, found)
		}
	}
	return paths
}

// MayBeNull reports whether the variable may be set to null for the code that reads it.
func (a *Analysis) MayBeNull(v VariablePath) bool {
	nullness := a.NullnessOf(OutputUse{PackageUse: v.Package})
	return nullness != neverNull && !origin.IsCoerced(v.Package.Expr) && (nullness != nullWithoutCUDA || !guard.UnderCUDA(a.File, v.Text))
}

// inheritedPackage returns the package that a set inherits by a name, or nil.
func (a *Analysis) inheritedPackage(name *nixparse.Attr) *PackageUse {
	inherit, ok := name.Parent().(*nixparse.Inherit)
	if !ok || !catalog.IsCUDAName(name.Name) {
		return nil
	}
	value := a.File.OfDefinition(name)
	set, inSet := inherit.Parent().(*nixparse.Set)
	if pkg, isPackage := value.Package(); isPackage && inSet {
		return &PackageUse{Expr: set, Value: value, Package: pkg, Inherited: name}
	}
	return nil
}

func (a *Analysis) packageAt(e nixparse.Node) *PackageUse {
	if e == nil {
		return nil
	}
	if name, isName := e.(*nixparse.Attr); isName {
		return a.inheritedPackage(name)
	}
	if uses := origin.Within(a.Packages(), e); len(uses) > 0 && uses[0].Expr == e {
		return uses[0]
	}
	return nil
}

func (a *Analysis) joinAt(e nixparse.Node) *usage.Join {
	call, _ := e.(*nixparse.Apply)
	return a.list().joinAt[call]
}

// environment matches the readings of a file with its assignments.
type environment struct {
	*Analysis
	assignments map[string]byBuilder
}

// byBuilder holds the assignments to one variable under each builder that gets them, or under nil.
type byBuilder map[*nixparse.Apply][]assignment

type assignment struct {
	usage.Assignment
	// ends are those in that builder.
	ends []usage.End
}

func (env *environment) assignmentsTo(name string) byBuilder {
	all, known := env.assignments[name]
	if known {
		return all
	}
	all = byBuilder{}
	for _, found := range usage.Assignments(env.File, name) {
		ends := map[*nixparse.Apply][]usage.End{}
		for _, end := range env.Ends(found.At, found.Offset) {
			ends[end.Call] = append(ends[end.Call], end)
		}
		for call, there := range ends {
			all[call] = append(all[call], assignment{found, there})
		}
	}
	env.assignments[name] = all
	return all
}

// maxCopies bounds a chain such as CUDA_HOME=$CUDA_PATH, and the builders around a script that are searched.
const maxCopies = 4

func (env *environment) resolve(reading usage.Reading) (VariablePath, bool) {
	found := VariablePath{Reading: reading}
	var values []nixparse.Node
	isConditional := false
	for _, end := range env.Ends(reading.Text, reading.Variable.Start) {
		seen := env.valuesAt(end, reading.Name, maxCopies)
		if seen == nil || env.isSetLater(reading, end) {
			// The variable comes from outside on this way.
			seen = []nixparse.Node{nil}
		}
		for _, value := range seen {
			if !slices.Contains(values, value) || value == nil {
				values = append(values, value)
			}
			isConditional = isConditional || value != nil && !env.isSetWhenever(value, end)
		}
	}
	for _, value := range values {
		if found.Package, found.Join = env.packageAt(value), env.joinAt(value); found.Package != nil || found.Join != nil {
			break
		}
	}
	switch found.IsSetTwice = len(values) > 1; {
	case found.IsSetTwice:
		found.Obstacle = fmt.Errorf("`%s` is set twice, or elsewhere too, so it may hold something else here; mend the path by hand", reading.Name)
	case isConditional && !guard.UnderCUDA(env.File, reading.Text):
		found.Obstacle = fmt.Errorf("`%s` is set under a condition that this code is not under, so other builds would change too; put it there, then fix again", reading.Name)
	}
	return found, found.Package != nil || found.Join != nil
}

// isSetLater reports whether the shell reads a variable before the one script that sets it does. Make has no such order.
func (env *environment) isSetLater(reading usage.Reading, reader usage.End) bool {
	seen := env.seenFrom(reader, reading.Name)
	return env.File.Source[reading.Variable.End-1] != ')' && len(seen) > 0 && !slices.ContainsFunc(seen, func(to assignment) bool {
		return to.At.Parent() != reading.Text.Parent() || to.Offset < reading.Variable.Start
	})
}

// isSetWhenever reports whether a value is evaluated in every build that has some code.
func (env *environment) isSetWhenever(value nixparse.Node, code usage.End) bool {
	isMet := func(needed guard.Condition) bool {
		return slices.ContainsFunc(code.Conditions, func(c guard.Condition) bool {
			return c.Negated == needed.Negated && env.File.Text(c.Expr) == env.File.Text(needed.Expr)
		})
	}
	return slices.ContainsFunc(env.Ends(value, value.Span().Start), func(end usage.End) bool {
		return !slices.ContainsFunc(end.Conditions, func(c guard.Condition) bool { return !isMet(c) })
	})
}

// valuesAt returns what a variable may hold for the code that ends at a place.
func (env *environment) valuesAt(reader usage.End, name string, depth int) []nixparse.Node {
	if depth == 0 {
		return []nixparse.Node{nil}
	}
	var values []nixparse.Node
	assignments := env.seenFrom(reader, name)
	for _, assignment := range assignments {
		more := assignment.Values
		if assignment.Copies != "" {
			if copied := env.valuesAt(reader, assignment.Copies, depth-1); copied != nil {
				more = copied
			}
		}
		values = append(values, more...)
	}
	if len(assignments) == 0 && reader.Call != nil {
		// A script among the packages of a shell runs in that shell.
		for _, outer := range env.Ends(reader.Call, reader.Call.Span().Start) {
			if outer.Call != nil && origin.BuilderNamed(env.File.Called(outer.Call)) == origin.ShellBuilder {
				values = append(values, env.valuesAt(outer, name, depth-1)...)
			}
		}
	}
	return values
}

// seenFrom returns the assignments to a variable that bear on the code that ends at a place.
func (env *environment) seenFrom(reader usage.End, name string) []assignment {
	return slices.DeleteFunc(slices.Clone(env.assignmentsTo(name)[reader.Call]), func(to assignment) bool {
		_, isAttribute := to.At.(*nixparse.Attr)
		return !slices.ContainsFunc(to.ends, func(writer usage.End) bool { return bearsOn(writer, reader, isAttribute) })
	})
}

// environmentNames are the attributes in which builders and modules take variables.
var environmentNames = []string{"env", "runtimeEnv", "environment", "variables", "sessionVariables"}

// bearsOn reports whether code sees what is set at some end in the same builder. All the scripts of a builder share their
// variables. Without one, as in a module, a script has its own, and those of the sets around it.
func bearsOn(writer, reader usage.End, isAttribute bool) bool {
	holder := writer.Fields
	if isAttribute && len(holder) > 0 {
		for holder = holder[:len(holder)-1]; len(holder) > 0 && slices.Contains(environmentNames, holder[len(holder)-1].Name); {
			holder = holder[:len(holder)-1]
		}
	}
	if writer.Call != nil {
		return !writer.IsBelow("passthru", "meta") && (!isAttribute || len(holder) == 0) || slices.Equal(writer.Fields, reader.Fields)
	}
	return len(holder) <= len(reader.Fields) && slices.EqualFunc(holder, reader.Fields[:len(holder)], func(a, b *nixparse.Attr) bool { return a.Name == b.Name })
}

// ToolkitHolds reports whether the redist toolkit links a component's file. It leaves out some components, and archives.
func (a *Analysis) ToolkitHolds(component *catalog.Component, path string) bool {
	home, _ := a.HomeOf(component, path)
	return home.Output != "static" && slices.ContainsFunc(a.Facts.ToolkitComponents(), func(member catalog.Member) bool { return member.Component == component })
}
