package lsp

import (
	"context"
	"strings"

	"tflint/cmd/tflint/internal/engine"
	"tflint/nixparse"
	"tflint/rewrite"
)

// ignoreAction is the quick fix for a finding that has no other: a suppression comment.
// It is offered only if a check of the new text shows that it works.
func (s *server) ignoreAction(ctx context.Context, doc *document, f engine.Finding) []codeAction {
	source := doc.text.source
	tree, err := nixparse.Parse(source)
	if err != nil {
		return nil
	}
	start := lineOutsideStrings(tree, doc.text.lines, f.Span.Start)
	line, _, _ := strings.Cut(source[start:], "\n")
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	comment := indent + "# tflint-nix: ignore " + f.Rule.Name + "\n"
	if strings.Contains(source, "\r\n") {
		comment = strings.Replace(comment, "\n", "\r\n", 1)
	}

	job, err := s.job(doc)
	if err != nil {
		return nil
	}
	job.Unsaved[doc.path] = source[:start] + comment + source[start:]
	if left, err := findingsIn(ctx, job, doc.path); err != nil || len(left) >= len(doc.findings) {
		return nil
	}
	edit := rewrite.Edit{Span: nixparse.Span{Start: start, End: start}, Text: comment}
	return []codeAction{{
		Title:       "Ignore " + f.Rule.Name + " here",
		Kind:        kindQuickFix,
		Diagnostics: []diagnostic{doc.diagnostic(f)},
		Edit:        s.workspaceEdit(doc, engine.FileEdits{Path: doc.path, Source: source, Edits: []rewrite.Edit{edit}}),
	}}
}

// lineOutsideStrings gives the start of the last line up to offset that does not begin in a string.
func lineOutsideStrings(tree *nixparse.File, lines nixparse.Lines, offset int32) int32 {
	for {
		start := lines.Line(lines.Position(offset).Line).Start
		offset = start
		nixparse.Walk(tree.Root, func(n nixparse.Node) bool {
			around := n.Span().Start < start && start < n.Span().End
			if _, isString := n.(*nixparse.String); isString && around {
				offset = min(offset, n.Span().Start)
			}
			return around
		})
		if offset == start {
			return start
		}
	}
}
