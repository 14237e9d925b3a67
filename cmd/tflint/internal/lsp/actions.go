package lsp

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/engine"
	"tflint/nixparse"
	"tflint/rewrite"
)

// codeActions offers nothing where the engine fails, which the diagnostics have told already.
func (s *server) codeActions(ctx context.Context, params codeActionParams) []codeAction {
	actions := []codeAction{}
	doc, open := s.documents[params.TextDocument.URI]
	if !open {
		return actions
	}
	// Editors ask whenever the cursor moves, so the last findings decide whether to plan anything.
	asked := doc.askedFor(params)
	if wants(params, kindQuickFix) && slices.ContainsFunc(doc.findings, func(f engine.Finding) bool { return asked(f.Span) }) {
		actions = append(actions, s.quickFixes(ctx, doc, asked)...)
	}
	if wants(params, kindFixAll) && slices.ContainsFunc(doc.findings, func(f engine.Finding) bool { return f.Fixable }) {
		actions = append(actions, s.fixAll(ctx, doc)...)
	}
	return actions
}

func wants(params codeActionParams, kind string) bool {
	return len(params.Context.Only) == 0 || slices.ContainsFunc(params.Context.Only, func(only string) bool {
		return strings.HasPrefix(kind+".", only+".")
	})
}

// askedFor picks the spans that touch the request's range or that it lists as diagnostics.
func (d *document) askedFor(params codeActionParams) func(nixparse.Span) bool {
	selection := d.text.spanOf(params.Range)
	listed := map[nixparse.Span]bool{}
	for _, diag := range params.Context.Diagnostics {
		if diag.Source == serverName {
			listed[d.text.spanOf(diag.Range)] = true
		}
	}
	return func(span nixparse.Span) bool {
		return span.Start <= selection.End && selection.Start <= span.End || listed[span]
	}
}

func (s *server) quickFixes(ctx context.Context, doc *document, asked func(nixparse.Span) bool) []codeAction {
	job, err := s.job(doc)
	if err != nil {
		return nil
	}
	job.QuickFixes = func(path string, span nixparse.Span) bool { return path == doc.path && asked(span) }
	findings, err := findingsIn(ctx, job, doc.path)
	declined := func(f engine.Finding) bool { return f.Fixable && asked(f.Span) && len(f.QuickFix) == 0 }
	if slices.ContainsFunc(findings, declined) {
		// The fix may have to change callers. Only now is the whole project worth its cost.
		admitCallers(job, doc.path)
		findings, err = findingsIn(ctx, job, doc.path)
	}
	if err != nil {
		return nil
	}
	var actions []codeAction
	for _, f := range findings {
		if !asked(f.Span) {
			continue
		}
		action := codeAction{Title: "Fix " + f.Rule.Name, Kind: kindQuickFix, Diagnostics: []diagnostic{doc.diagnostic(f)}}
		if len(f.QuickFix) > 0 {
			action.Title += alsoIn(job, doc, f.QuickFix)
			action.IsPreferred, action.Edit = true, s.workspaceEdit(doc, f.QuickFix...)
			actions = append(actions, action)
			continue
		}
		if f.Declined != "" && s.client.TextDocument.CodeAction.DisabledSupport {
			action.Disabled = &disabled{f.Declined}
			actions = append(actions, action)
		}
		actions = append(actions, s.ignoreAction(ctx, doc, f)...)
	}
	return actions
}

// admitCallers lets the job change every file of the project that is not excluded.
func admitCallers(job *engine.Job, path string) {
	for _, file := range job.Project(path).Files() {
		if file != path && (job.Excluded == nil || !job.Excluded(file)) {
			job.Files = append(job.Files, file)
		}
	}
}

// alsoIn warns, for a title, of the changes to files that the user does not see.
func alsoIn(job *engine.Job, doc *document, fix []engine.FileEdits) string {
	var others []string
	for _, file := range fix {
		if file.Path != doc.path {
			others = append(others, job.Display(file.Path))
		}
	}
	switch len(others) {
	case 0:
		return ""
	case 1:
		return " (also changes " + others[0] + ")"
	}
	return fmt.Sprintf(" (also changes %d other files)", len(others))
}

// fixAll runs on saving, unseen, so it changes this file alone. The engine then declines
// a fix that has to change a caller, and the quick fix remains for it.
func (s *server) fixAll(ctx context.Context, doc *document) []codeAction {
	job, err := s.job(doc)
	if err != nil {
		return nil
	}
	plan, err := engine.Fix(ctx, job)
	if err != nil || len(plan.Units) == 0 {
		return nil
	}
	change := plan.Units[0][0]
	edits := rewrite.LineEdits(change.Before, change.After)
	return []codeAction{{
		Title: "Fix all " + serverName + " findings in this file",
		Kind:  kindFixAll,
		Edit:  s.workspaceEdit(doc, engine.FileEdits{Path: change.Path, Source: change.Before, Edits: edits}),
	}}
}

// identify names a file as the editor does, if it has it open.
func (s *server) identify(path string, current *document) versionedDocument {
	if path == current.path {
		return versionedDocument{current.uri, &current.version}
	}
	for _, doc := range s.documents {
		if doc.path == path {
			return versionedDocument{doc.uri, &doc.version}
		}
	}
	return versionedDocument{URI: (&url.URL{Scheme: "file", Path: path}).String()}
}

// workspaceEdit uses versions where it can, so that the editor refuses an edit to a changed buffer.
func (s *server) workspaceEdit(doc *document, fix ...engine.FileEdits) *workspaceEdit {
	var files []documentEdit
	for _, file := range fix {
		source, edits := newText(file.Source), make([]textEdit, len(file.Edits))
		for i, edit := range file.Edits {
			edits[i] = textEdit{source.rangeOf(edit.Span), edit.Text}
		}
		files = append(files, documentEdit{s.identify(file.Path, doc), edits})
	}
	if s.client.Workspace.WorkspaceEdit.DocumentChanges {
		return &workspaceEdit{DocumentChanges: files}
	}
	changes := map[string][]textEdit{}
	for _, file := range files {
		changes[file.TextDocument.URI] = file.Edits
	}
	return &workspaceEdit{Changes: changes}
}
