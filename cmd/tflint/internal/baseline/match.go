package baseline

import (
	"strings"

	"tflint/cmd/tflint/internal/engine"
	"tflint/nixparse"
	"tflint/rules"
)

// surroundings describes a finding by the code around it, with white space left out.
// Lines stand as numbers that are equal for equal text, so that a long one is read only once.
type surroundings struct {
	rule               *rules.Rule
	above, line, below int
	before, span       string
	after              string
}

// views are the ways in which two findings may be the same, the surest first.
var views = []func(surroundings) surroundings{
	// Nothing near it has changed.
	func(s surroundings) surroundings { return s },
	// A line was added or removed beside it. The other neighbour tells it from a copy.
	func(s surroundings) surroundings {
		return surroundings{rule: s.rule, span: s.span, line: s.line, above: s.above}
	},
	func(s surroundings) surroundings {
		return surroundings{rule: s.rule, span: s.span, line: s.line, below: s.below}
	},
	// Its line has moved.
	func(s surroundings) surroundings { return surroundings{rule: s.rule, span: s.span, line: s.line} },
	// Its lines were broken elsewhere, as by a formatter.
	func(s surroundings) surroundings {
		return surroundings{rule: s.rule, span: s.span, before: s.before, after: s.after}
	},
	// Its line was edited in place.
	func(s surroundings) surroundings {
		return surroundings{rule: s.rule, span: s.span, above: s.above, below: s.below}
	},
}

// unmatched returns the findings of now that have no partner in old. Each partner serves once,
// so the copy of an old line is new.
func unmatched(old, now engine.Report) []engine.Finding {
	if len(old.Findings) == 0 {
		return now.Findings
	}
	lineIDs := map[string]int{}
	olds, nows := describe(old, lineIDs), describe(now, lineIDs)
	oldMatched, nowMatched := make([]bool, len(olds)), make([]bool, len(nows))
	for _, view := range views {
		waiting := map[surroundings][]int{}
		for i, s := range olds {
			if !oldMatched[i] {
				waiting[view(s)] = append(waiting[view(s)], i)
			}
		}
		for i, s := range nows {
			if partners := waiting[view(s)]; !nowMatched[i] && len(partners) > 0 {
				nowMatched[i], oldMatched[partners[0]] = true, true
				waiting[view(s)] = partners[1:]
			}
		}
	}
	var fresh []engine.Finding
	for i, finding := range now.Findings {
		if !nowMatched[i] {
			fresh = append(fresh, finding)
		}
	}
	return fresh
}

func describe(report engine.Report, lineIDs map[string]int) []surroundings {
	ids := []int{-1} // so that lines count from 1, and the first has one above it
	lines := nixparse.NewLines(report.Source)
	for n := range lines.Position(int32(len(report.Source))).Line {
		span := lines.Line(n + 1)
		line := squeeze(report.Source[span.Start:span.End])
		if _, ok := lineIDs[line]; !ok {
			lineIDs[line] = len(lineIDs)
		}
		ids = append(ids, lineIDs[line])
	}
	ids = append(ids, -1)

	const reach, near = 200, 24
	source := report.Source
	described := make([]surroundings, len(report.Findings))
	for i, finding := range report.Findings {
		start, end := int(finding.Span.Start), int(finding.Span.End)
		line := finding.Start.Line
		// Of a span only the start counts: an edit deep in a legacy join does not make it new.
		span, _, _ := strings.Cut(source[start:min(end, start+reach)], "\n")
		span = squeeze(span)
		before, after := squeeze(source[max(start-reach, 0):start]), squeeze(source[start:min(start+reach, len(source))])
		described[i] = surroundings{
			rule: finding.Rule, above: ids[line-1], line: ids[line], below: ids[line+1],
			before: before[max(len(before)-near, 0):], span: span[:min(len(span), near)], after: after[:min(len(after), 2*near)],
		}
	}
	return described
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), "") }
