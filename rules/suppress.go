package rules

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
)

const (
	suppressionMark = "tflint-nix:"
	// everyRule is what an ignore-file comment without a list names.
	everyRule = "*"
)

// suppression is one `# tflint-nix: ignore RULE[,RULE] reason` comment.
type suppression struct {
	span      nixparse.Span
	malformed bool
	rules     []string
	used      []bool
}

// suppressions are those of one file.
type suppressions struct {
	file     *rewrite.File
	comments []*suppression
	// byLine holds the comments that speak for each line; line 0 is the whole file.
	byLine map[int][]*suppression
}

func readSuppressions(file *rewrite.File) *suppressions {
	s := &suppressions{file: file}
	var ends map[int32]int32
	// below is the code under the latest comment, and under any that are piled between the two.
	var below nixparse.Span
	for i, span := range file.Comments {
		text := strings.TrimLeft(strings.TrimSuffix(file.Source[span.Start:span.End], "*/"), "#/* \t")
		directive, ok := strings.CutPrefix(text, suppressionMark)
		if !ok {
			continue
		}
		if s.byLine == nil {
			s.byLine, ends = map[int][]*suppression{}, nodeEnds(file)
		}
		comment, wholeFile := parseSuppression(directive)
		comment.span = span
		s.comments = append(s.comments, comment)
		first, last := 0, 0
		switch before := strings.TrimRight(file.Source[:span.Start], " \t"); {
		case wholeFile:
		case before != "" && !strings.HasSuffix(before, "\n"):
			first = file.Position(span.Start).Line
			last = first
		default:
			if below.Start < span.End {
				below = codeBelow(file, i, ends)
			}
			first, last = file.Position(below.Start).Line, file.Position(below.End).Line
		}
		for line := first; line <= last; line++ {
			s.byLine[line] = append(s.byLine[line], comment)
		}
	}
	return s
}

func parseSuppression(directive string) (comment *suppression, wholeFile bool) {
	words := strings.Fields(directive)
	if len(words) == 0 || words[0] != "ignore" && words[0] != "ignore-file" {
		return &suppression{malformed: true}, false
	}
	wholeFile = words[0] == "ignore-file"
	var rules []string
	for i, word := range words[1:] {
		if i > 0 && !strings.HasSuffix(words[i], ",") && !strings.HasPrefix(word, ",") {
			break
		}
		rules = append(rules, strings.FieldsFunc(word, func(r rune) bool { return r == ',' || r == ':' })...)
	}
	if len(rules) == 0 && wholeFile {
		rules = []string{everyRule}
	}
	return &suppression{rules: rules, used: make([]bool, len(rules)), malformed: len(rules) == 0}, wholeFile
}

// nodeEnds maps the start of each node to the end of the longest that starts there.
func nodeEnds(file *rewrite.File) map[int32]int32 {
	ends := map[int32]int32{}
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		ends[n.Span().Start] = max(ends[n.Span().Start], n.Span().End)
		return true
	})
	return ends
}

// codeBelow returns the code that a comment stands above.
func codeBelow(file *rewrite.File, comment int, ends map[int32]int32) nixparse.Span {
	// Commas and operators may lead the line.
	start := file.Comments[comment].End
	for next := comment + 1; ; next++ {
		for int(start) < len(file.Source) && ends[start] == 0 && strings.IndexByte(" \t\r\n,+&|", file.Source[start]) >= 0 {
			start++
		}
		if next == len(file.Comments) || file.Comments[next].Start != start {
			return nixparse.Span{Start: start, End: max(start, ends[start])}
		}
		start = file.Comments[next].End
	}
}

// suppress reports whether a comment hides a finding, and marks those that do as used.
func (s *suppressions) suppress(rule string, span nixparse.Span) bool {
	found := false
	s.each(rule, span, func(used *bool) { *used, found = true, true })
	return found
}

// covers reports whether a comment would hide a finding there.
func (s *suppressions) covers(rule string, span nixparse.Span) bool {
	found := false
	s.each(rule, span, func(*bool) { found = true })
	return found
}

func (s *suppressions) each(rule string, span nixparse.Span, visit func(used *bool)) {
	if s.byLine == nil {
		return
	}
	for _, line := range []int{0, s.file.Position(span.Start).Line, s.file.Position(span.End).Line} {
		for _, comment := range s.byLine[line] {
			if i := slices.Index(comment.rules, rule); i >= 0 {
				visit(&comment.used[i])
			} else if slices.Equal(comment.rules, []string{everyRule}) && rule != "unused-suppression" {
				visit(&comment.used[0])
			}
		}
	}
}
