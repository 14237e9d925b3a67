package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/usage"
)

// gap is a component of which a join lacks files that it means to have.
type gap struct {
	join      *usage.Join
	component *catalog.Component
	// member is the entry that falls short.
	member usage.JoinMember
	// picks holds the outputs that each entry for the component tries; none for its default output.
	picks   [][]string
	release catalog.Release
	missing []string
	// about holds the uses that the gap stands for: its member, and any that the same function maps.
	about []resolve.Use
}

// gapsIn returns the gaps of a join on a release, one for all the components that a function maps.
func (p *pass) gapsIn(join *usage.Join, release catalog.Release) []gap {
	var gaps []*gap
	byPackage := map[string]*gap{}
	for _, member := range join.Members {
		pkg, ok := member.Value.Package()
		if !ok || pkg.IsToolkit() {
			continue
		}
		key := strings.Join(member.Value.Path, ".")
		g := byPackage[key]
		if g == nil {
			g = &gap{join: join, component: pkg.Component, member: member, release: release}
			for _, output := range join.ExtraOutputs(p.file) {
				g.picks = append(g.picks, []string{output})
			}
			byPackage[key], gaps = g, append(gaps, g)
		}
		g.add(member)
	}
	var found []gap
	byMapping := map[*usage.Mapping]int{}
	for _, g := range gaps {
		if g.missing = g.lackedOn(release); len(g.missing) == 0 {
			continue
		}
		at, isKnown := byMapping[g.member.Mapping]
		if !isKnown || g.member.Mapping == nil {
			at, found = len(found), append(found, *g)
			byMapping[g.member.Mapping] = at
		}
		found[at].about = append(found[at].about, p.aboutPackage(g.member.Package)...)
	}
	return found
}

// everything stands for a function that is not understood, and is trusted to take what it needs.
var everything = [][]string{{"bin"}, {"dev"}, {"include"}, {"lib"}, {"static"}}

func (g *gap) add(member usage.JoinMember) {
	picks := [][]string{member.Value.Getter}
	switch {
	case member.Value.Output != "":
		picks = [][]string{{member.Value.Output}}
	case member.Value.Getter != nil || member.Mapping == nil:
	case member.Mapping.Opaque:
		picks = everything
	default:
		picks = member.Mapping.Picks
	}
	if takes(picks, "dev") {
		g.member = member
	}
	g.picks = append(g.picks, picks...)
}

func takes(picks [][]string, output string) bool {
	return slices.ContainsFunc(picks, func(tried []string) bool { return len(tried) > 0 && tried[0] == output })
}

// isDefaultOnly reports whether the join takes the component as it was when one output held it all.
func (g *gap) isDefaultOnly() bool {
	return !slices.ContainsFunc(g.picks, func(tried []string) bool { return len(tried) > 0 && tried[0] != "out" })
}

// lackedOn returns the folders that the join means to have of the component, and has not.
func (g *gap) lackedOn(release catalog.Release) []string {
	var wanted []string
	if g.isDefaultOnly() {
		wanted = []string{"bin", "include", "lib"}
	} else if takes(g.picks, "dev") {
		wanted = []string{"include"}
	}
	return slices.DeleteFunc(wanted, func(folder string) bool {
		_, known := g.component.OutputHolding(folder, release)
		return !known || slices.ContainsFunc(g.picks, func(tried []string) bool {
			return g.component.Holds(g.component.Pick(release, tried...), folder, release)
		})
	})
}

func (g gap) finding(p *pass) Finding {
	name := fmt.Sprintf("`%s`", g.member.Value.Name())
	if g.member.Mapping != nil {
		name = "its components"
	}
	finding := Finding{
		about:    g.about,
		Severity: errorIf(len(g.lackedOn(p.target.Release)) > 0),
		Message:  fmt.Sprintf("this join lacks the %s of %s on %s", contentsOf(g.missing), name, g.release),
		Help:     "`dev` holds no headers any more; add `lib.getInclude`",
		plan:     func(fix *rewrite.Fix) error { return g.fill(p, fix) },
	}
	if g.isDefaultOnly() {
		finding.Help = "the default output holds only leftovers; add the others with `lib.getDev`, `lib.getLib` and their kin"
	}
	return finding
}

// contentsOf says what some of the folders bin, include and lib hold.
func contentsOf(folders []string) string {
	words := strings.NewReplacer("bin", "programs", "include", "headers", "lib", "libraries")
	return words.Replace(strings.Replace(strings.Join(folders, " and "), " and ", ", ", max(len(folders)-2, 0)))
}

// span is what to mark: the function that picks the outputs, or the member.
func (g gap) span() nixparse.Span {
	if mapping := g.member.Mapping; mapping != nil {
		return mapping.Call.Func.Span()
	}
	return g.member.Expr.Span()
}

// additions returns the outputs that close the gap.
func (g gap) additions(p *pass) []string {
	if !g.isDefaultOnly() {
		// A join of every output had the stubs through lib, until 25.11.
		if g.member.Mapping != nil && takes(g.picks, "lib") && takes(g.picks, "static") && !takes(g.picks, "stubs") {
			return []string{"include", "stubs"}
		}
		return []string{"include"}
	}
	has, _ := g.component.Outputs(g.release)
	return slices.DeleteFunc(p.joinOutputs(), func(output string) bool {
		return g.member.Mapping == nil && !slices.Contains(has, output) || output == "static" && g.component.Separate && g.member.Mapping == nil
	})
}

func (g gap) fill(p *pass, fix *rewrite.Fix) error {
	member, edit := g.member, p.edit(fix)
	if member.Mapping != nil && !member.Value.IsBare() {
		return errors.New("the function cannot pick from an output that is chosen already; list the package itself, then fix again")
	}
	if member.Mapping != nil {
		return g.fillMapping(p, fix)
	}
	if list := g.listOfBareComponents(p); list != nil {
		lib, err := p.lib(fix, list, member.Value)
		edit.Call(list, p.allOutputs(lib))
		return err
	}
	if member.Shared != nil {
		return errors.New("other code uses the same list; give the join a list of its own, then fix again")
	}
	if member.Embedded {
		return errors.New("the package is no element of its own in the join's paths; list it there, then fix again")
	}
	lib, err := p.lib(fix, member.Expr, member.Value)
	if err != nil {
		return err
	}
	// Code that is more than a name is written once.
	if _, isCall := nixparse.Unparen(member.Expr).(*nixparse.Apply); isCall && member.Value.IsBare() && len(g.additions(p)) > 1 {
		return g.fillByMapping(p, fix, lib)
	}
	pkg, err := p.spellBare(member.Expr, member.Expr)
	if err != nil {
		return err
	}
	items := p.picks(lib, pkg, g.additions(p))
	if makePlural(edit, member.Expr) {
		edit.Wrap(member.Expr, "[ ", " "+strings.Join(items, " ")+" ]", rewrite.Simple)
		return nil
	}
	edit.InsertAfter(member.Expr, items...)
	return nil
}

// fillByMapping has a function take the outputs of the member.
func (g gap) fillByMapping(p *pass, fix *rewrite.Fix, lib string) error {
	member, edit := g.member.Expr, p.edit(fix)
	mapper := p.mapper(lib, g.additions(p), true) + " "
	list, isListed := member.Parent().(*nixparse.List)
	code, isOneLine := p.file.Spell(origin.Ref{Expr: member}, member)
	switch {
	case makePlural(edit, member):
		edit.Wrap(member, mapper+"[ ", " ]", rewrite.Call)
	case isListed && len(list.Items) == 1:
		edit.Call(list, mapper)
	case isListed && isOneLine && len(p.file.CommentsOn(member)) == 0:
		replaceByList(edit, member, mapper+"[ "+code+" ]", nil)
	default:
		return errors.New("the package would be written once for each output; bind it in a let, then fix again")
	}
	return nil
}

// listOfBareComponents returns the join's paths if they are nothing but several toolkit components.
func (g gap) listOfBareComponents(p *pass) nixparse.Expr {
	isComponent := func(member usage.JoinMember) bool {
		_, ok := member.Value.Package()
		return ok && !member.Value.IsToolkit() && member.Value.IsBare() && member.Mapping == nil && !p.suppressed(member.Expr)
	}
	others := slices.ContainsFunc(g.join.Members, func(member usage.JoinMember) bool { return !isComponent(member) })
	name := usage.Member(p.file, g.join.Sets, "paths")
	if others || g.join.Partial || origin.IsReference(name) || len(g.join.Members) < 2 && g.member.Shared == nil && !g.member.Embedded {
		return nil
	}
	return origin.Result(g.join.Paths)
}

func (g gap) fillMapping(p *pass, fix *rewrite.Fix) error {
	mapping, edit := g.member.Mapping, p.edit(fix)
	if len(mapping.Items) > 0 {
		lib, err := p.lib(fix, mapping.Items[0], g.member.Value)
		last := len(mapping.Items) - 1
		afterDev := slices.IndexFunc(mapping.Picks, func(tried []string) bool { return takes([][]string{tried}, "dev") })
		items := p.itemsOf(mapping, lib, g.additions(p))
		if afterDev >= 0 && afterDev < last {
			edit.InsertAfter(mapping.Items[afterDev], items[0])
			items = items[1:]
		}
		if len(items) > 0 {
			edit.InsertAfter(mapping.Items[last], items...)
		}
		return err
	}
	call := mapping.Call
	lib, err := p.lib(fix, call, g.member.Value)
	outputs := g.additions(p)
	if !g.isDefaultOnly() {
		outputs = append([]string{"dev"}, outputs...)
	}
	edit.ReplacePrefix(nixparse.Span{Start: call.Span().Start, End: call.Args[0].Span().End}, p.mapper(lib, outputs, false))
	return err
}

// itemsOf returns an item for each of some outputs, in the style of a mapping.
func (p *pass) itemsOf(mapping *usage.Mapping, lib string, outputs []string) []string {
	if mapping.Style == usage.Calls {
		return p.picks(lib, mapping.Param, outputs)
	}
	items := make([]string, len(outputs))
	for i, output := range outputs {
		switch getter := p.joinGetter(output); {
		case mapping.Style == usage.OutputNames:
			items[i] = `"` + output + `"`
		case strings.Contains(getter, " "):
			items[i] = "(" + lib + "." + getter + ")"
		default:
			items[i] = lib + "." + getter
		}
	}
	return items
}
