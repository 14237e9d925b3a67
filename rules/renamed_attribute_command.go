package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// Each of these is a setup hook, and the shell function that it defines.
const (
	oldDriverHook = "addOpenGLRunpath"
	newDriverHook = "addDriverRunpath"
)

// checkOldCommand reports the old command where its file does not name the old hook. Where it
// does, the command is renamed with the hook.
func checkOldCommand(p *pass) {
	row, _ := catalog.Lookup(catalog.TopLevel, oldDriverHook)
	if !row.Outdated(p.target.Release) || !strings.Contains(p.file.Source, oldDriverHook) {
		return
	}
	isApart := !definesOldCommand(p)
	var hooked routesByCall
	usage.EachText(p.file.Root, func(text *nixparse.Text) {
		for _, span := range commandsIn(p.file, text, oldDriverHook) {
			if !isApart {
				// A comment here holds up the hook's rename, and so is in use.
				p.suppressions.suppress(p.rule.Name, span)
				continue
			}
			if hooked == nil {
				hooked = inputsNamed(p.file, newDriverHook, "autoAddDriverRunpath")
			}
			p.report(span, Finding{
				Severity: Error,
				Message:  fmt.Sprintf("no hook defines the command `%s` on %s", oldDriverHook, p.target.Release),
				Help:     fmt.Sprintf("run `%[1]s`, with `%[1]s` among the `nativeBuildInputs`", newDriverHook),
				plan: func(fix *rewrite.Fix) error {
					if !slices.ContainsFunc(routesOf(p.file, text), func(r route) bool { return hooked[r.call] != nil }) {
						return fmt.Errorf("the hook `%s` is not among the inputs in view; see that it is, and rename the command by hand", newDriverHook)
					}
					p.edit(fix).Splice(span, newDriverHook)
					return nil
				},
			})
		}
	})
}

// definesOldCommand reports whether the file names the old hook, or has a function of that name.
func definesOldCommand(p *pass) bool {
	return len(p.file.Scopes.Named(oldDriverHook)) > 0 || len(p.file.AttrsNamed(oldDriverHook)) > 0 ||
		strings.Contains(p.file.Source, oldDriverHook+"()") || strings.Contains(p.file.Source, oldDriverHook+" ()")
}

// renameWithCommand renames a setup hook and the shell function that it defines, all at once.
func renameWithCommand(p *pass, fix *rewrite.Fix, m mention, to catalog.Replacement) error {
	rename := need.Rename{Path: to.Path, Within: func(fix *rewrite.Fix, fn callers.Function) error {
		return renameCommand(p, fix, fn.File, fn.Lambda, m.name, to.Path)
	}}
	return p.need().Shared(fix, p.file.Root, m.name, func(fix *rewrite.Fix) error {
		// A function that is given the hook runs the command, so the rename starts there.
		for _, pass := range p.file.AttrsNamed(m.name) {
			set, isDefined := pass.Parent().Parent().(*nixparse.Set)
			if !isDefined || p.file.Member(set, m.name) != pass {
				continue
			}
			if callee, ok := p.finder.Callee(p.file, set); ok && callee.Formal(m.name) != nil {
				return p.need().RenameArgument(fix, callee.File, callee.Formal(m.name), rename)
			}
			return fmt.Errorf("it is handed on at %s, to code that may run the old command", p.finder.Where(p.file, pass))
		}
		for _, other := range p.mentions() {
			if other.name != m.name || !p.matters(other) || !p.isNixpkgs(p.aboutMention(other)) {
				continue
			}
			if p.suppressed(other.Node) {
				return errors.New("a comment keeps the old name elsewhere in the file, and with it the old command")
			}
			if err := p.replaceMention(fix, other, to); err != nil {
				return err
			}
		}
		return renameCommand(p, fix, p.file, p.file.Root, m.name, to.Path)
	})
}

func renameCommand(p *pass, fix *rewrite.Fix, file *origin.File, extent nixparse.Node, old, name string) (err error) {
	isRun := false
	usage.EachText(extent, func(text *nixparse.Text) {
		for _, span := range commandsIn(file, text, old) {
			if reason := p.locked(file, textAt{text, span}); reason != "" {
				err = fmt.Errorf("the command at %s would have to change too, but %s", p.finder.Where(file, textAt{text, span}), reason)
			}
			fix.In(file.File).Splice(span, name)
			isRun = true
		}
		if mayRun(file, text, old) {
			err = fmt.Errorf("it is not clear whether the text at %s runs the old command; rename both by hand", p.finder.Where(file, text))
		}
	})
	switch script := scriptBeside(file, extent, old); {
	case script == nil || err != nil:
	case isRun:
		fix.In(file.File).Note(fmt.Sprintf("if %s runs `%s` too, rename the command there to `%s`", file.Text(script), old, name))
	default:
		err = fmt.Errorf("the script %s at %s may run the old command; rename both by hand", file.Text(script), p.finder.Where(file, script))
	}
	return err
}

// textAt is a stretch of a string's text.
type textAt struct {
	*nixparse.Text
	span nixparse.Span
}

func (t textAt) Span() nixparse.Span { return t.span }

// scriptBeside returns a script file that goes into a build which has a hook among its inputs, or nil.
func scriptBeside(file *origin.File, extent nixparse.Node, hook string) (script *nixparse.Path) {
	hooked := inputsNamed(file, hook)
	nixparse.Walk(extent, func(n nixparse.Node) bool {
		path, ok := n.(*nixparse.Path)
		if ok && (strings.HasSuffix(file.Text(path), ".sh") || strings.HasSuffix(file.Text(path), ".bash") || origin.BoundName(path) == "builder") &&
			slices.ContainsFunc(routesOf(file, path), func(r route) bool { return hooked[r.call] != nil }) {
			script = path
		}
		return script == nil
	})
	return script
}
