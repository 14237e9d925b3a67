package report

import (
	"bytes"
	"encoding/json"
	"fmt"

	"tflint/rules"
)

type jsonFinding struct {
	Rule      string         `json:"rule"`
	Severity  rules.Severity `json:"severity"`
	Path      string         `json:"path"`
	Line      int            `json:"line"`
	Column    int            `json:"column"`
	EndLine   int            `json:"endLine"`
	EndColumn int            `json:"endColumn"`
	Message   string         `json:"message"`
	Help      string         `json:"help,omitempty"`
	Fix       rules.Class    `json:"fix,omitempty"`
}

type jsonSkipped struct {
	Rule       string         `json:"rule"`
	Path       string         `json:"path"`
	Line       int            `json:"line"`
	Column     int            `json:"column"`
	EndLine    int            `json:"endLine"`
	EndColumn  int            `json:"endColumn"`
	Name       string         `json:"name"`
	Evidence   string         `json:"evidence"`
	Definition jsonDefinition `json:"definition,omitzero"`
}

type jsonDefinition struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

// JSON prints the run as one object, with a finding or a skipped use on each line.
func (p *Printer) JSON(run *Run, statistics bool) {
	p.write(`{"nixpkgs":"`, run.Targets[0].Release.String(), `","findings":`)
	findings := newJSONList[jsonFinding](p)
	for path, f := range run.findings() {
		findings.add(&jsonFinding{
			Rule: f.Rule.Name, Severity: f.Severity, Path: path,
			Line: f.Start.Line, Column: f.Start.Column, EndLine: f.End.Line, EndColumn: f.End.Column,
			Message: f.Message, Help: f.Help, Fix: f.Rule.Class,
		})
	}
	findings.end()
	p.write(`,"skipped":`)
	skipped := newJSONList[jsonSkipped](p)
	for _, use := range run.Skipped {
		item := jsonSkipped{
			Rule: use.Rule.Name, Path: run.Display(use.Path),
			Line: use.Start.Line, Column: use.Start.Column, EndLine: use.End.Line, EndColumn: use.End.Column,
			Name: use.Name, Evidence: use.Evidence,
		}
		if use.DefinitionPath != "" {
			item.Definition = jsonDefinition{run.Display(use.DefinitionPath), use.DefinitionLine}
		}
		skipped.add(&item)
	}
	skipped.end()
	if statistics {
		p.write(`,"statistics":`)
		tallies := newJSONList[tally](p)
		for _, t := range run.byRule() {
			tallies.add(t)
		}
		tallies.end()
	}
	p.line("}")
}

// jsonList prints a list as its items come, so that a long one is never whole in memory.
type jsonList[Item any] struct {
	p       *Printer
	buffer  bytes.Buffer
	encoder *json.Encoder
	started bool
}

func newJSONList[Item any](p *Printer) *jsonList[Item] {
	list := &jsonList[Item]{p: p}
	list.encoder = json.NewEncoder(&list.buffer)
	list.encoder.SetEscapeHTML(false)
	p.write("[")
	return list
}

func (l *jsonList[Item]) add(item *Item) {
	if l.started {
		l.p.write(",")
	}
	l.started = true
	l.p.write("\n")
	l.buffer.Reset()
	if err := l.encoder.Encode(item); err != nil {
		panic(err) // items hold only strings, numbers, structs and slices
	}
	encoded := bytes.TrimSuffix(l.buffer.Bytes(), []byte("\n"))
	if isPlain(encoded) {
		_, _ = l.p.out.Write(encoded) // kept for Flush
		return
	}
	// The encoder lets DEL, the C1 controls and the bidirectional ones through.
	for _, r := range string(encoded) {
		if isControl(r) {
			l.p.write(fmt.Sprintf(`\u%04x`, r))
		} else {
			l.p.write(string(r))
		}
	}
}

func (l *jsonList[Item]) end() {
	if l.started {
		l.p.write("\n")
	}
	l.p.write("]")
}
