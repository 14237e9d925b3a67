package lsp

import (
	"context"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/walk"
	"tflint/rules"
)

// document is a file that is open in the editor.
type document struct {
	uri, path string
	version   int
	text      text
	// stale is set while the published diagnostics are out of date.
	stale bool
	// findings are those last published.
	findings []engine.Finding
}

func (s *server) sync(ctx context.Context, method string, params syncParams) error {
	item := params.TextDocument
	doc, open := s.documents[item.URI]
	switch {
	case method == "textDocument/didOpen":
		if path, ok := pathOf(item.URI); ok {
			s.documents[item.URI] = &document{uri: item.URI, path: path, version: item.Version, text: newText(item.Text), stale: true}
		}
	case !open:
	case method == "textDocument/didClose":
		delete(s.documents, item.URI)
		return s.publish(ctx, publishDiagnosticsParams{URI: item.URI, Diagnostics: []diagnostic{}})
	default:
		for _, change := range params.ContentChanges {
			source := change.Text
			if r, old := change.Range, doc.text; r != nil {
				source = old.source[:old.offset(r.Start)] + source + old.source[old.offset(r.End):]
			}
			doc.text = newText(source)
		}
		doc.version, doc.stale = item.Version, true
	}
	return nil
}

// pathOf gives the resolved path of a file URI. Buffers of other schemes, such as
// an old revision in a diff view, are not checked.
func pathOf(uri string) (string, bool) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || !filepath.IsAbs(u.Path) {
		return "", false
	}
	return walk.ResolveLinks(filepath.Clean(u.Path)), true
}

// job makes a job on doc in which the open buffers stand in for their files.
func (s *server) job(doc *document) (*engine.Job, error) {
	job, err := s.jobFor(doc.path)
	if err != nil {
		return nil, err
	}
	job.Unsaved = map[string]string{}
	for _, other := range s.documents {
		job.Unsaved[other.path] = other.text.source
	}
	job.Unsaved[doc.path] = doc.text.source // it may be open under two names
	return job, nil
}

// findingsIn checks the job, and gives the findings in one of its files.
func findingsIn(ctx context.Context, job *engine.Job, path string) ([]engine.Finding, error) {
	result, err := engine.Check(ctx, job)
	if err != nil {
		return nil, err
	}
	for _, failure := range result.Failures {
		if failure.Path == path {
			return nil, failure.Err
		}
	}
	for _, report := range result.Reports {
		if report.Path == path {
			return report.Findings, nil
		}
	}
	return nil, nil
}

func (s *server) publishStale(ctx context.Context) error {
	for _, uri := range slices.Sorted(maps.Keys(s.documents)) {
		if doc := s.documents[uri]; doc.stale {
			if err := s.publish(ctx, publishDiagnosticsParams{uri, &doc.version, s.check(ctx, doc)}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *server) publish(ctx context.Context, params publishDiagnosticsParams) error {
	return s.conn.Notify(ctx, "textDocument/publishDiagnostics", params)
}

// check brings doc's findings up to date. What keeps it from checking, such as a broken
// configuration, becomes a diagnostic too: silence would read as a clean file.
func (s *server) check(ctx context.Context, doc *document) []diagnostic {
	doc.stale, doc.findings = false, nil
	job, err := s.job(doc)
	if err == nil {
		doc.findings, err = findingsIn(ctx, job, doc.path)
	}
	if err != nil {
		return []diagnostic{{Severity: severityError, Source: serverName, Message: "not checked: " + err.Error()}}
	}
	diagnostics := make([]diagnostic, len(doc.findings))
	for i, finding := range doc.findings {
		diagnostics[i] = doc.diagnostic(finding)
	}
	return diagnostics
}

func (d *document) diagnostic(f engine.Finding) diagnostic {
	severity := severityWarning
	if f.Severity == rules.Error {
		severity = severityError
	}
	return diagnostic{
		Range:    d.text.rangeOf(f.Span),
		Severity: severity,
		Code:     f.Rule.Name,
		Source:   serverName,
		Message:  strings.TrimSpace(f.Message + "\n" + f.Help),
	}
}
