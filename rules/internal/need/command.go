package need

import (
	"errors"
	"fmt"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/shell"
	"tflint/rules/internal/usage"
)

// This file renames a setup hook together with the shell function that it defines.

// ReplaceWithCommand is Replace for such a hook. It changes all the file's uses and commands at once,
// since the old command fails under the new hook.
func (p *Planner) ReplaceWithCommand(fix *rewrite.Fix, u derivation.AttributeUse, to catalog.Replacement) error {
	rename := Rename{Path: to.Path, Within: func(fix *rewrite.Fix, fn callers.Function) error {
		return p.renameCommand(fix, fn.File, fn.Lambda, u.Name, to.Path)
	}}
	return p.Shared(fix, p.Code.File.Root, u.Name, func(fix *rewrite.Fix) error {
		// A function that is given the hook runs the command, so the rename starts there.
		for _, passed := range p.Code.File.AttrsNamed(u.Name) {
			set, isDefined := passed.Parent().Parent().(*nixparse.Set)
			if !isDefined || p.Code.File.Member(set, u.Name) != passed {
				continue
			}
			if callee, formal, ok := p.Receiver(p.Code.File, passed); ok {
				return p.RenameArgument(fix, callee, formal, rename)
			}
			return fmt.Errorf("it is handed on at %s, to code that may run the old command", p.Where(p.Code.File, passed))
		}
		for _, other := range p.Code.AttributeUses() {
			if other.Name != u.Name || !p.Code.Matters(other) || !p.Code.IsNixpkgs(p.Code.AboutAttribute(other)) {
				continue
			}
			if p.Suppressed(other.Node) {
				return errors.New("a comment keeps the old name elsewhere in the file, and with it the old command")
			}
			if err := p.Replace(fix, other, to); err != nil {
				return err
			}
		}
		return p.renameCommand(fix, p.Code.File, p.Code.File.Root, u.Name, to.Path)
	})
}

func (p *Planner) renameCommand(fix *rewrite.Fix, file *origin.File, extent nixparse.Node, old, name string) (err error) {
	isRun := false
	usage.EachText(extent, func(text *nixparse.Text) {
		for _, span := range shell.Commands(file, text, old) {
			if reason := p.Locked(file, textAt{text, span}); reason != "" {
				err = fmt.Errorf("the command at %s would have to change too, but %s", p.Where(file, textAt{text, span}), reason)
			}
			fix.In(file.File).Splice(span, name)
			isRun = true
		}
		if shell.MayRun(file, text, old) {
			err = fmt.Errorf("it is not clear whether the text at %s runs the old command; rename both by hand", p.Where(file, text))
		}
	})
	switch script := scriptBeside(file, extent, old); {
	case script == nil || err != nil:
	case isRun:
		fix.In(file.File).Note(fmt.Sprintf("if %s runs `%s` too, rename the command there to `%s`", file.Text(script), old, name))
	default:
		err = fmt.Errorf("the script %s at %s may run the old command; rename both by hand", file.Text(script), p.Where(file, script))
	}
	return err
}

// textAt is a stretch of a string's text.
type textAt struct {
	*nixparse.Text
	span nixparse.Span
}

// scriptBeside returns a script file that goes into a build which has a hook among its inputs, or nil.
func scriptBeside(file *origin.File, extent nixparse.Node, hook string) (script *nixparse.Path) {
	hooked := derivation.InputsNamed(file, hook)
	nixparse.Walk(extent, func(n nixparse.Node) bool {
		path, ok := n.(*nixparse.Path)
		if ok && (strings.HasSuffix(file.Text(path), ".sh") || strings.HasSuffix(file.Text(path), ".bash") || origin.BoundName(path) == "builder") &&
			hooked.Meets(file, path) {
			script = path
		}
		return script == nil
	})
	return script
}
