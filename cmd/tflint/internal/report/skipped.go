package report

import (
	"strconv"

	"tflint/cmd/tflint/internal/engine"
)

// SkippedText prints each skipped use with its evidence, in the layout of Text.
func (p *Printer) SkippedText(run *Run) {
	for _, use := range run.Skipped {
		p.line(p.paint(bold, place(run.Display(use.Path), use.Start)), ": ", p.paint(blue, "skipped"), "[", use.Rule.Name, "]")
		p.wrap(nil, "  ", "  ", ownPackage(use))
		p.wrap(cyan, "  evidence: ", "            ", use.Evidence)
		if use.DefinitionPath != "" {
			p.line(p.paint(cyan, "  defined at: "), Safe(run.definitionOf(use)))
		}
		p.line()
	}
}

// SkippedLines prints one line for each skipped use, in the layout of Lines.
func (p *Printer) SkippedLines(run *Run) {
	for _, use := range run.Skipped {
		text := ownPackage(use) + ": " + use.Evidence
		if use.DefinitionPath != "" {
			text += " (defined at " + run.definitionOf(use) + ")"
		}
		p.line(p.paint(bold, place(run.Display(use.Path), use.Start)), ": ", p.paint(blue, "skipped"), ": ", Safe(text), " [", use.Rule.Name, "]")
	}
}

func ownPackage(use engine.Skipped) string { return "`" + use.Name + "` is the project's own" }

func (r *Run) definitionOf(use engine.Skipped) string {
	return r.Display(use.DefinitionPath) + ":" + strconv.Itoa(use.DefinitionLine)
}

// skippedCount is a summary's line on the skipped uses. It names the way to list them, unless they were listed.
func (p *Printer) skippedCount(run *Run, howToList string) {
	switch uses := Count(len(run.Skipped), "use"); {
	case len(run.Skipped) == 0:
	case run.SkippedShown:
		p.Say("%s skipped as the project's own.", uses)
	default:
		p.Say("%s skipped as the project's own; see `%s`.", uses, howToList)
	}
}
