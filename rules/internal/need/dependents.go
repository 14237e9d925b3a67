package need

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/usage"
)

// This file says when `--cuda` must leave a pin alone: where the code depends on the very version.

// mayMove returns the reason, if there is one, why the pin that some code takes must stay. It follows
// the pin through variables and into the functions that it is passed to.
func (p *Planner) mayMove(file *origin.File, uses ...nixparse.Node) error {
	walk := pinWalk{Planner: p, seen: map[nixparse.Node]bool{}}
	return walk.followAll(file, uses, false)
}

type pinWalk struct {
	*Planner
	seen map[nixparse.Node]bool
}

// followAll goes on from some uses. With isVersion set, they hold the pin's version and not the package.
func (w *pinWalk) followAll(file *origin.File, uses []nixparse.Node, isVersion bool) error {
	for _, use := range uses {
		if w.seen[use] {
			continue
		}
		w.seen[use] = true
		if err := w.follow(file, use, isVersion); err != nil {
			return err
		}
	}
	return nil
}

func (w *pinWalk) follow(file *origin.File, use nixparse.Node, isVersion bool) error {
	where := w.Where(file, use)
	isVersion = isVersion || asksVersion(use)
	if err := w.followAll(file, inheritedNames(use), isVersion); err != nil {
		return err
	}
	for n := use; n != nil; n = n.Parent() {
		switch {
		case isDownloadInput(file, n), isVersion && picksSource(n):
			return fmt.Errorf("the version goes into a package or download of the project's own at %s, whose hash would not follow; move it by hand", where)
		case isVersion && isDemand(file, n):
			return fmt.Errorf("the assertion at %s tests this version; mend the two together by hand", where)
		case !isVersion && isEntry(n) && w.listsVersions(file, n.Parent()):
			return fmt.Errorf("it is one of several versions in the list at %s, which would become copies of one; choose them by hand", w.Where(file, n.Parent()))
		}
		if call, ok := n.(*nixparse.Apply); ok {
			switch origin.BuilderNamed(origin.FunctionName(call)) {
			case origin.PackageBuilder, origin.ShellBuilder, origin.CommandBuilder:
				// From here on it is the derivation that goes on, and not the pin.
				return w.checkWheels(file, call)
			case origin.OverrideBuilder:
				if w.isForOtherCUDA(file.Text(call.Func), false) {
					return w.takesWheel(file, call)
				}
			default:
			}
		}
		if name := origin.NameGivenBy(n); name != nil {
			if err := w.followName(file, name, isVersion); err != nil {
				return err
			}
			if _, inLet := name.Parent().Parent().(*nixparse.Let); inLet {
				return nil
			}
		}
	}
	return nil
}

// followName goes on to the uses of a variable, or of the argument that a name is passed as.
func (w *pinWalk) followName(file *origin.File, name *nixparse.Attr, isVersion bool) error {
	owner := name.Parent().Parent()
	if binding := file.Scopes.Declared(owner, name.Name); binding != nil {
		if err := w.followAll(file, file.Scopes.Uses(binding), isVersion); err != nil {
			return err
		}
	}
	if callee, formal, ok := w.Receiver(file, name); ok {
		return w.followAll(callee, callee.UsesOf(formal), isVersion)
	}
	if _, inSet := owner.(*nixparse.Set); inSet && catalog.IsCUDAName(name.Name) {
		return w.followDefinition(resolve.Place{File: file, Node: name}, name.Name)
	}
	return nil
}

// followDefinition goes on to the code that gets a name from the overlay or scope that defines it.
func (w *pinWalk) followDefinition(definition resolve.Place, name string) error {
	isDefinition := func(source resolve.Source) bool { return source.Definition.IsSame(definition) }
	for _, file := range w.Mentioning(name) {
		uses := slices.Clone(file.Scopes.Named(name))
		for _, attr := range file.AttrsNamed(name) {
			if _, isSelected := attr.Parent().(*nixparse.Select); isSelected {
				uses = append(uses, attr)
			}
		}
		uses = slices.DeleteFunc(uses, func(use nixparse.Node) bool {
			return w.seen[use] || !slices.ContainsFunc(w.Resolver.Of(resolve.Use{File: file, Node: use}), isDefinition)
		})
		if err := w.followAll(file, uses, false); err != nil {
			return err
		}
	}
	return nil
}

func isVersionName(name string) bool {
	return strings.HasSuffix(name, "ersion") || name == "cudaOlder" || name == "cudaAtLeast"
}

// asksVersion reports whether a use takes the version of a package or a package set.
func asksVersion(use nixparse.Node) bool {
	isVersion := func(attr *nixparse.Attr) bool { return isVersionName(attr.Name) }
	if selection, ok := use.Parent().(*nixparse.Select); ok && selection.Default != use {
		use = selection
	}
	if selection, ok := use.(*nixparse.Select); ok && slices.ContainsFunc(selection.Path, isVersion) {
		return true
	}
	e, ok := use.(nixparse.Expr)
	if !ok {
		return isVersionName(scope.Name(use))
	}
	switch parent := origin.Around(e).Parent().(type) {
	case *nixparse.Select:
		return slices.ContainsFunc(parent.Path, isVersion)
	case *nixparse.Apply:
		return origin.FunctionName(parent) == "getVersion"
	}
	return false
}

// isDemand reports whether n is a condition that can stop the evaluation: that of an assert, a throw,
// meta.broken or one of a NixOS module's assertions.
func isDemand(file *origin.File, n nixparse.Node) bool {
	throws := func(e nixparse.Expr) bool {
		call, ok := origin.Result(e).(*nixparse.Apply)
		return ok && (origin.FunctionName(call) == "throw" || origin.FunctionName(call) == "abort")
	}
	switch parent := n.Parent().(type) {
	case *nixparse.Assign:
		if name := origin.BoundName(parent); name == "broken" || name == "assertion" {
			return true
		}
	case *nixparse.If:
		return parent.Cond == n && (throws(parent.Then) || throws(parent.Else))
	case *nixparse.Apply:
		return strings.HasPrefix(origin.FunctionName(parent), "throwIf") && parent.Args[0] == n
	}
	return guard.AssertionOf(file, n) != nil
}

// picksSource reports whether n is a derivation's source, or the computed name of an attribute, as in `hashes.${version}`.
func picksSource(n nixparse.Node) bool {
	switch n := n.(type) {
	case *nixparse.Assign:
		return n.Path[0].Name == "src" || n.Path[0].Name == "srcs"
	case *nixparse.Attr:
		_, isSelected := n.Parent().(*nixparse.Select)
		return n.Dynamic && isSelected
	}
	return false
}

// isDownloadInput reports whether n is an argument of a fetcher, or a package that is given another source.
func isDownloadInput(file *origin.File, n nixparse.Node) bool {
	call, ok := n.Parent().(*nixparse.Apply)
	if !ok {
		return false
	}
	name := origin.FunctionName(call)
	return strings.HasPrefix(name, "fetch") || call.Func == n && name == "overrideAttrs" && file.Of(call).Kind == origin.Made
}

// isEntry reports whether n may be one of entriesOf its parent.
func isEntry(n nixparse.Node) bool {
	assign, isAssigned := n.(*nixparse.Assign)
	return !isAssigned || origin.LastName(assign.Value) != "" && strings.ContainsAny(origin.BoundName(assign), "0123456789")
}

// entriesOf returns what stands side by side in n: the elements of a list, the parts of a sum of
// lists, or the values of a set whose attributes are named after versions, as in `{ cuda11 = …; cuda12 = …; }`.
func entriesOf(n nixparse.Node) []nixparse.Expr {
	switch n := n.(type) {
	case *nixparse.List:
		return n.Items
	case *nixparse.Operation:
		if n.Op == nixparse.Concat {
			return n.Operands
		}
	case *nixparse.Set:
		var values []nixparse.Expr
		for _, binding := range n.Bindings {
			if assign, ok := binding.(*nixparse.Assign); ok && isEntry(assign) {
				values = append(values, assign.Value)
			}
		}
		return values
	}
	return nil
}

// listsVersions reports whether the entries of a list or set hold one package, or package set, in several versions.
func (w *pinWalk) listsVersions(file *origin.File, n nixparse.Node) bool {
	return w.recall(question{n, "versions"}, func() bool {
		type choice struct {
			item      nixparse.Expr
			cuda, own catalog.Version
		}
		first, differs := map[string]choice{}, false
		for _, item := range entriesOf(n) {
			nixparse.Walk(item, func(n nixparse.Node) bool {
				e, ok := n.(nixparse.Expr)
				if !ok || differs || origin.LastName(e) == "" {
					return !differs
				}
				value := file.Of(e)
				pkg, isPackage := value.Package()
				if _, isSet := value.IsCUDASet(); !isPackage && !isSet {
					return true
				}
				this, family := newPin(file, e, value), cmp.Or(pkg.Family, "cudaPackages")
				if other, known := first[family]; !known {
					first[family] = choice{item, this.cuda, this.own}
				} else {
					differs = other.item != item && (other.cuda != this.cuda || other.own != this.own)
				}
				return false
			})
		}
		return differs
	})
}

// wheelTag matches the CUDA major version in the name of a Python wheel or its index: -cu11, +cu118, /cu121, cuda11x.
var wheelTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:[-+_/.\[]|%2[Bb])cu(da)?(9|1\d)\d?(?:\D|$)`)
})

// checkWheels refuses to move the CUDA of a derivation that takes a wheel for another major version.
func (w *pinWalk) checkWheels(file *origin.File, call *nixparse.Apply) error {
	if w.seen[call] {
		return nil
	}
	w.seen[call] = true
	var first *nixparse.Text
	for part := range file.Reach(call) {
		usage.EachText(part, func(text *nixparse.Text) {
			isOfWheel := strings.Contains(text.Raw, ".whl") || strings.Contains(text.Raw, "pip") || origin.BoundName(text) == "pname"
			if w.isForOtherCUDA(text.Raw, isOfWheel) && (first == nil || text.Span().Start < first.Span().Start) {
				first = text
			}
		})
	}
	if first != nil {
		return w.takesWheel(file, first)
	}
	return nil
}

// isForOtherCUDA reports whether a text has the tag of another major version than pins move to. Spelled
// out, as in cuda11, the tag is common in mere labels, and counts only in what is known to name a wheel.
func (w *pinWalk) isForOtherCUDA(text string, isOfWheel bool) bool {
	major := strconv.Itoa(cmp.Or(w.CUDA, w.Facts.CUDA.Default).Major)
	return slices.ContainsFunc(wheelTag().FindAllStringSubmatch(text, -1), func(match []string) bool {
		return match[2] != major && (match[1] == "" || isOfWheel)
	})
}

func (w *pinWalk) takesWheel(file *origin.File, at nixparse.Node) error {
	return fmt.Errorf("the same derivation takes a wheel for another CUDA at %s; move the two together by hand", w.Where(file, at))
}

// inheritedNames returns the names that `inherit (use) a b;` takes.
func inheritedNames(use nixparse.Node) []nixparse.Node {
	e, ok := use.(nixparse.Expr)
	if !ok {
		return nil
	}
	inherit, ok := origin.Around(e).Parent().(*nixparse.Inherit)
	if !ok {
		return nil
	}
	names := make([]nixparse.Node, len(inherit.Names))
	for i, name := range inherit.Names {
		names[i] = name
	}
	return names
}
