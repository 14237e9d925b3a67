package need

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rewrite"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// conversion replaces some of the old CUDA arguments by cudaPackages.
type conversion struct {
	*unit
	names []string
	// wanted is set if cudaPackages is needed even where the old arguments are unused.
	wanted bool
	// components is set if it must be a set with redist components.
	components bool
	// takesSet holds the functions that end up with the argument; tested, those that keep a null test.
	takesSet, tested map[callers.Function]bool
}

// ConvertArguments has a function take the named CUDA packages from an argument cudaPackages.
func (p *Planner) ConvertArguments(fix *rewrite.Fix, fn callers.Function, names []string) error {
	return p.once(fix, question{fn.Lambda, strings.Join(names, " ")}, func(fix *rewrite.Fix) error {
		return p.convert(fix, fn, conversion{names: names})
	})
}

func (p *Planner) convert(fix *rewrite.Fix, fn callers.Function, c conversion) (err error) {
	if c.unit, err = p.newUnit(fn, c.names...); err != nil {
		return err
	}
	if err := c.includeSources(); err != nil {
		return err
	}
	if !c.wanted && c.allUnused() {
		return c.dropAll(fix)
	}
	c.takesSet, c.tested = map[callers.Function]bool{}, map[callers.Function]bool{}
	for _, member := range c.functions {
		if c.takesSet[member] = len(c.formals(member)) > 0; c.takesSet[member] {
			c.setOutToAdd(member.Lambda, "cudaPackages")
		}
	}
	// Pins come first: they are the user's to decide, whatever else stands in the way.
	for _, call := range c.calls {
		inherited, err := c.inherited(call)
		if err != nil {
			return err
		}
		if err := c.repin(fix, call.Arguments, inherited); err != nil {
			return err
		}
	}
	for _, member := range c.functions {
		if err := c.convertFunction(fix, member, member == fn); err != nil {
			return err
		}
	}
	for _, call := range c.calls {
		if err := c.complete(fix, call); err != nil {
			return err
		}
	}
	return nil
}

func (c *conversion) allUnused() bool {
	return !slices.ContainsFunc(c.functions, func(fn callers.Function) bool {
		return slices.ContainsFunc(c.formals(fn), func(formal *nixparse.Formal) bool {
			return slices.ContainsFunc(fn.File.UsesOf(formal), func(use nixparse.Node) bool { return !c.isPassed(use) })
		})
	})
}

func (c *conversion) dropAll(fix *rewrite.Fix) error {
	for _, fn := range c.functions {
		for _, formal := range c.formals(fn) {
			fix.In(fn.File.File).Remove(formal)
		}
	}
	return c.withdrawAll(fix, c.arguments())
}

// convertFunction changes one argument list, and binds the old names in the body.
func (c *conversion) convertFunction(fix *rewrite.Fix, fn callers.Function, isFirst bool) error {
	file, edit, formals := fn.File, fix.In(fn.File.File), c.formals(fn)
	if len(formals) == 0 {
		return nil
	}
	var uses []nixparse.Node
	for _, formal := range formals {
		if c.Locked(file, formal) != "" && isFirst {
			return fmt.Errorf("a comment suppresses the rule for the argument `%s`", formal.Name)
		}
		uses = append(uses, file.UsesOf(formal)...)
		edit.Remove(formal)
		edit.Rebind(formal.Name)
	}
	uses = guard.DropNullTests(edit, file, slices.DeleteFunc(uses, c.isPassed))
	uses = c.dropAgreements(edit, fn, uses)
	var inBody []nixparse.Node
	for _, use := range uses {
		if err := c.checkUse(fn, use); err != nil {
			return err
		}
		switch {
		case fn.Lambda.Body.Span().Contains(use.Span()):
			inBody = append(inBody, use)
		case !slices.ContainsFunc(formals, func(formal *nixparse.Formal) bool { return formal.Span().Contains(use.Span()) }):
			ReplaceReference(edit, use, "cudaPackages."+file.Text(use))
		}
	}
	for _, use := range inBody {
		if own := file.Scopes.Lookup(use, "cudaPackages").Binding; own != nil && fn.Lambda.Body.Span().Contains(own.Owner.Span()) {
			return fmt.Errorf("the function binds a `cudaPackages` of its own at %s; take `%s` from the set that is meant", c.Where(file, own.Decl), scope.Name(use))
		}
	}
	if len(inBody) > 0 {
		inheritFromSet(edit, fn, formals, inBody)
	}
	if fn.Formal("cudaPackages") != nil {
		return nil
	}
	byDefault, err := c.defaultOf(fix, fn, formals)
	if err != nil {
		return err
	}
	return c.declare(fix, fn, "cudaPackages", byDefault, formals[0])
}

// dropAgreements removes the assertions that test for null and speak of the old arguments alone,
// such as `cudnn == null || cudnn.cudatoolkit == cudatoolkit`: one set makes them agree. It returns the uses that stay.
func (c *conversion) dropAgreements(edit rewrite.Editor, fn callers.Function, uses []nixparse.Node) []nixparse.Node {
	dropped := map[*nixparse.Assert]bool{}
	for _, use := range uses {
		assert := guard.AssertionOf(fn.File, use)
		if assert == nil || guard.SelectsByNull(fn.File, use) == nil || !strings.Contains(fn.File.Text(assert.Cond), ".cudatoolkit") {
			continue
		}
		if !slices.ContainsFunc(fn.File.FreeReferences(assert.Cond), func(ref nixparse.Node) bool {
			return !slices.Contains(derivation.CUDAArguments, scope.Name(ref)) && !fn.File.Scopes.Resolve(ref).Global
		}) {
			edit.Remove(assert)
			dropped[assert] = true
		}
	}
	return slices.DeleteFunc(uses, func(use nixparse.Node) bool { return dropped[guard.AssertionOf(fn.File, use)] })
}

// checkUse refuses a use whose meaning rests on the argument being null.
func (c *conversion) checkUse(fn callers.Function, use nixparse.Node) error {
	file, name := fn.File, scope.Name(use)
	// callPackage still supplies the toolkit, so its default was never in force.
	byDefault := fn.Formal(name).Default
	isNull := byDefault != nil && name != "cudatoolkit" && file.IsNone(byDefault)
	isNullWithoutCUDA := isNull && c.hasCUDAFlag(fn)
	// In an assertion a test selects nothing, and can stay unless a build without CUDA passed by it.
	if test := guard.SelectsByNull(file, use); test != nil && (guard.AssertionOf(file, test) == nil || isNullWithoutCUDA) {
		c.tested[fn] = true
		if !guard.UnderCUDA(file, test) {
			return fmt.Errorf("the null test at %s makes `%s` a switch; give the package a flag for that, then fix again", c.Where(file, test), name)
		}
	}
	switch {
	case !isNull || refusesNull(use) || !guard.IsBuiltWithoutCUDA(file, use):
		return nil
	case !guard.IsAlwaysBuilt(file, use):
		return fmt.Errorf("the guard at %s is not about CUDA, which makes the null default of `%s` a switch; put it under `cudaSupport` too, then fix again",
			c.Where(file, use), name)
	case isNullWithoutCUDA:
		return fmt.Errorf("`%s` is used at %s without a guard, so a build without CUDA would start to need it", name, c.Where(file, use))
	}
	return nil
}

// refusesNull reports whether a use fails on null, so that no build that had null there is changed.
func refusesNull(use nixparse.Node) bool {
	switch parent := use.Parent().(type) {
	case *nixparse.Interpolation:
		return true
	case *nixparse.Select:
		return parent.Default == nil
	}
	return false
}

func (c *conversion) hasCUDAFlag(fn callers.Function) bool {
	return c.recall(question{fn.Lambda, "flag"}, func() bool {
		return len(fn.File.AttrsNamed("cudaSupport")) > 0 || slices.ContainsFunc(fn.Lambda.Formals.Items, func(formal *nixparse.Formal) bool {
			return guard.IsCUDAFlag(formal.Name) && formal.Default != nil && fn.File.Of(formal.Default).Kind != origin.Null
		}) || fn.Formal("cudaSupport") != nil
	})
}

// inheritFromSet binds the old arguments that have uses, in the body's let if it has one that holds them all.
func inheritFromSet(edit rewrite.Editor, fn callers.Function, formals []*nixparse.Formal, uses []nixparse.Node) {
	var names []string
	for _, formal := range formals {
		if slices.ContainsFunc(uses, func(use nixparse.Node) bool { return fn.File.Text(use) == formal.Name }) {
			names = append(names, formal.Name)
		}
	}
	code := "inherit (cudaPackages) " + strings.Join(names, " ") + ";"
	if len(names) > 3 {
		code = "inherit (cudaPackages)\n  " + strings.Join(names, "\n  ") + "\n  ;"
	}
	body := innermostBody(fn.Lambda.Body, uses)
	let, isLet := body.(*nixparse.Let)
	if isLet && len(let.Bindings) > 0 && !slices.ContainsFunc(append(names, "cudaPackages"), func(name string) bool {
		return fn.File.Scopes.Declared(let, name) != nil
	}) {
		edit.BindBefore(let.Bindings[0], "cudaPackages", code)
	} else {
		edit.BindAround(body, "cudaPackages", code)
	}
}

// innermostBody goes past the assertions and withs that start an expression and hold none of the uses.
func innermostBody(e nixparse.Expr, uses []nixparse.Node) nixparse.Expr {
	for {
		var inner nixparse.Expr
		switch e := e.(type) {
		case *nixparse.Assert:
			inner = e.Body
		case *nixparse.With:
			inner = e.Body
		default:
			return e
		}
		if slices.ContainsFunc(uses, func(use nixparse.Node) bool { return !inner.Span().Contains(use.Span()) }) {
			return e
		}
		e = inner
	}
}

// defaultOf returns the default for cudaPackages that keeps what the old arguments' defaults chose.
func (c *conversion) defaultOf(fix *rewrite.Fix, fn callers.Function, formals []*nixparse.Formal) (string, error) {
	var pins []pin
	for _, formal := range formals {
		if formal.Default == nil {
			continue
		}
		value := fn.File.Of(formal.Default)
		if _, isPackage := value.Package(); isPackage && !value.Overridden {
			choice, err := c.pinOf(resolve.Use{File: fn.File, Node: formal.Default}, value)
			if err != nil {
				return "", err
			}
			pins = append(pins, choice)
		} else if !fn.File.IsNone(formal.Default) {
			return "", fmt.Errorf("the default of `%s` at %s would be lost", formal.Name, c.Where(fn.File, formal))
		}
	}
	if len(pins) == 0 {
		// nix-build can call a function only while every argument has a default.
		return c.defaultWithoutCaller(fn, "cudaPackages", origin.Value{Argument: fn.File.Scopes.Declared(fn.Lambda, formals[0].Name)})
	}
	code, err := c.setFor(fix, pins, pins[0].at)
	if code == "cudaPackages" {
		code = ""
	}
	return code, err
}
