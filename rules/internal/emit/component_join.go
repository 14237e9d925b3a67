package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// This file writes a list of components, and a join of their outputs.

const componentsName = "cudaComponents"

// componentJoin is a join of components that is to stand in for a toolkit.
type componentJoin struct {
	*Writer
	toolkit origin.Value
	use     resolve.Use
	members []catalog.Member
	// forLoader is set if it only serves a run path, and so takes shared libraries alone.
	forLoader bool
	// listName, if set, names the list in the place of componentsName.
	listName string
}

// BindJoin binds a list of components and a join of their outputs where a use of the toolkit sees
// them, and returns the name of the join. Uses that see one let and give the same members share both.
func (w *Writer) BindJoin(fix *rewrite.Fix, toolkit *derivation.PackageUse, members []catalog.Member) (name string, err error) {
	c := componentJoin{Writer: w, toolkit: toolkit.Value, use: w.Code.AboutPackage(toolkit.Expr)[0], members: members}
	err = w.Need.AtHost(fix, toolkit.Expr, func(fix *rewrite.Fix, host need.Host) error {
		components, err := c.bindComponents(fix, host)
		if err != nil {
			return err
		}
		builder, err := w.Need.Name(fix, w.Need.PlaceAt(host.At, toolkit.Value), "symlinkJoin")
		if err != nil {
			return err
		}
		name, err = c.bindJoin(fix, host, toolkit.Expr, builder, components, nil)
		return err
	})
	return name, err
}

// bindComponents binds the list at a host, and returns its name.
func (c componentJoin) bindComponents(fix *rewrite.Fix, host need.Host) (string, error) {
	set, err := c.componentSet(fix, host.At)
	if err != nil {
		return "", err
	}
	lib, err := c.Need.Lib(fix, host.At, c.toolkit)
	if err != nil {
		return "", err
	}
	list := c.componentList(cudaSet{Writer: c.Writer, code: set, with: host.At}, lib)
	name := c.Need.NewName(c.File, cmp.Or(c.listName, componentsName), host.Scope, list)
	host.Bind(c.edit(fix), name, name+" ="+list+";")
	return name, nil
}

// bindJoin binds a new join of a named list at a host, for the code at a place. It returns the join's name.
func (c componentJoin) bindJoin(fix *rewrite.Fix, host need.Host, at nixparse.Expr, builder, components string, comments []string) (string, error) {
	set, err := c.componentSet(fix, host.At)
	if err != nil {
		return "", err
	}
	mapper, err := c.mapOutputs(fix, listPlace{at: at, host: &host, near: c.toolkit, forLoader: c.forLoader})
	code := c.plainJoin(builder, set, mapper+components, comments)
	name := c.Need.NewName(c.File, c.joinName(), host.Scope, code)
	host.Bind(c.edit(fix), name, name+" = "+code+";")
	return name, err
}

// mapComponents returns the start of the call that takes the list to its outputs, in the place of some code.
func (c componentJoin) mapComponents(fix *rewrite.Fix, at nixparse.Expr) (string, error) {
	return c.mapOutputs(fix, listPlace{at: at, near: c.toolkit, forLoader: c.forLoader})
}

// componentSet returns code for the package set that has the toolkit's components.
func (c componentJoin) componentSet(fix *rewrite.Fix, at nixparse.Node) (string, error) {
	return c.Need.SetOf(fix, at, c.use, c.toolkit, true)
}

func (c componentJoin) joinName() string {
	if c.forLoader {
		return "cudatoolkitLibMerged"
	}
	return "cudatoolkitDevMerged"
}

func (c componentJoin) derivationName(set string) string {
	kind := "dev"
	if c.forLoader {
		kind = "lib"
	}
	return `"cuda-${` + set + `.cudaMajorMinorVersion}-` + kind + `-merged"`
}

// plainJoin writes a new join.
func (c componentJoin) plainJoin(builder, set, paths string, comments []string) string {
	lines := slices.Concat([]string{"name = " + c.derivationName(set) + ";"}, comments, []string{"paths = " + paths + ";"})
	return builder + " {\n" + indented(strings.Join(lines, "\n")) + "\n}"
}

// componentList writes what follows `cudaComponents =`.
func (c componentJoin) componentList(set cudaSet, lib string) string {
	always, guarded := c.spellMembers(set, lib, c.members)
	with := "with " + set.code + ";"
	if len(guarded) == 0 {
		return " " + with + " " + List(always)
	}
	return "\n" + indented(strings.Join(slices.Concat([]string{with, List(always)}, guarded), "\n"))
}

// spellMembers returns the elements of a list. A component that only some of the possible CUDA
// versions have gets a list of its own under a guard, to follow that.
func (c componentJoin) spellMembers(set cudaSet, lib string, members []catalog.Member) (always, guarded []string) {
	possible := c.PossibleCUDA(c.toolkit)
	for _, member := range members {
		cuda := member.Component.CUDA
		if cuda.Until = cmp.Or(member.Until, cuda.Until); !slices.ContainsFunc(possible, cuda.Contains) {
			continue
		}
		item := set.component(member.Component)
		if member.BuildHost {
			item = fmt.Sprintf("(%s.__spliced.buildHost or %s)", item, item)
		}
		if test := set.inRange(lib, cuda, possible); test != "" {
			guarded = append(guarded, fmt.Sprintf("++ %s.optionals (%s) [ %s ]", lib, test, item))
		} else if member.Reason != "" {
			always = append(always, item+" # "+member.Reason)
		} else {
			always = append(always, item)
		}
	}
	return always, guarded
}

// PossibleCUDA returns the versions that the components of a toolkit may have once a fix has taken them from its set.
func (w *Writer) PossibleCUDA(toolkit origin.Value) []catalog.Version {
	pkg, _ := toolkit.Package()
	pin := pkg.CUDA
	if toolkit.IsArgument || w.Need.MovePins && pin != w.Need.CUDA {
		pin = catalog.Version{}
	}
	if possible := w.Code.PossibleCUDA(pin); len(possible) > 0 {
		return possible
	}
	return w.Code.PossibleCUDA(catalog.Version{})
}
