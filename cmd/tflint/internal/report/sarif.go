package report

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"tflint/cmd/tflint/internal/engine"
	"tflint/rules"
)

// MaxSARIFFixes is how many findings of a file get a fix of their own. Each is proven by
// parsing the file anew, so without a bound the work would grow with the square of the file.
const MaxSARIFFixes = 100

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type (
	sarifText struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifText `json:"help"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     rules.Severity  `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
		Fixes     []sarifFix      `json:"fixes,omitempty"`
	}
	sarifLocation struct {
		PhysicalLocation sarifPlace `json:"physicalLocation"`
	}
	sarifPlace struct {
		ArtifactLocation sarifArtifact `json:"artifactLocation"`
		Region           region        `json:"region"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifFix struct {
		Description     sarifText     `json:"description"`
		ArtifactChanges []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		ArtifactLocation sarifArtifact      `json:"artifactLocation"`
		Replacements     []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		DeletedRegion   region    `json:"deletedRegion"`
		InsertedContent sarifText `json:"insertedContent"`
	}
)

// SARIF prints the run as a SARIF 2.1.0 log, with the rules' help and the findings' quick fixes.
func (p *Printer) SARIF(run *Run, version string) {
	p.write(fmt.Sprintf(`{"$schema":%q,"version":"2.1.0","runs":[{"tool":{"driver":{"name":"tflint-nix","version":%q,"rules":`,
		sarifSchema, version))
	all := rules.All()
	described := newJSONList[sarifRule](p)
	for _, rule := range all {
		summary, _, _ := strings.Cut(strings.TrimSpace(rule.Explanation), "\n\n")
		described.add(&sarifRule{
			ID:               rule.Name,
			ShortDescription: sarifText{Text: rule.Summary},
			FullDescription:  sarifText{Text: strings.Join(strings.Fields(summary), " ")},
			Help:             sarifText{Text: rule.Explanation, Markdown: markdown(rule)},
		})
	}
	described.end()
	p.write(fmt.Sprintf(`}},"columnKind":"utf16CodeUnits","invocations":[{"executionSuccessful":%t}],"properties":{"nixpkgs":"%v"},"results":`,
		run.Failed == 0, run.Targets[0].Release))
	results := newJSONList[sarifResult](p)
	for _, report := range run.Reports {
		file := sarifArtifact{uri(run.FromRoot(report.Path))}
		regions := newRegions(report.Source)
		for _, f := range report.Findings {
			results.add(&sarifResult{
				RuleID: f.Rule.Name, RuleIndex: slices.Index(all, f.Rule), Level: f.Severity,
				Message:   sarifText{Text: withHelp(f.Message, f.Help)},
				Locations: []sarifLocation{{sarifPlace{file, regions.of(f.Span)}}},
				Fixes:     sarifFixes(run, &f),
			})
		}
	}
	results.end()
	p.line("}]}")
}

func sarifFixes(run *Run, finding *engine.Finding) []sarifFix {
	fix := sarifFix{Description: sarifText{Text: fmt.Sprintf("Apply the %s fix of %s", finding.Rule.Class, finding.Rule.Name)}}
	for _, file := range finding.QuickFix {
		change := sarifChange{ArtifactLocation: sarifArtifact{uri(run.FromRoot(file.Path))}}
		regions := newRegions(file.Source)
		for _, edit := range file.Edits {
			if !utf8.ValidString(edit.Text) {
				return nil // JSON cannot carry the bytes, and a fix must not alter them
			}
			change.Replacements = append(change.Replacements, sarifReplacement{regions.of(edit.Span), sarifText{Text: edit.Text}})
		}
		if len(change.Replacements) > 0 {
			fix.ArtifactChanges = append(fix.ArtifactChanges, change)
		}
	}
	if len(fix.ArtifactChanges) == 0 {
		return nil
	}
	return []sarifFix{fix}
}

func uri(path string) string {
	address := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		address.Scheme = "file"
	}
	return address.String()
}
