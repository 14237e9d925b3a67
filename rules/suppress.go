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
	// unclearIgnore is why a file is left as it is.
	unclearIgnore = "the file has an `ignore-file` comment that names no known rule"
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
	// unclear is set by an ignore-file that names no known rule. It may be meant for all, so no fix is made.
	unclear bool
}

func readSuppressions(file *rewrite.File) *suppressions {
	s := &suppressions{file: file}
	var code *outline
	// below is the code under the latest comment, and under any that are piled between the two.
	var below nixparse.Span
	for i, span := range file.Comments {
		text := strings.TrimSuffix(file.Source[span.Start:span.End], "*/")
		lead, directive, ok := strings.Cut(text, suppressionMark)
		if !ok {
			continue
		}
		before := strings.TrimRight(file.Source[:span.Start], " \t")
		endsCode := before != "" && !strings.HasSuffix(before, "\n")
		// At the end of a line it may follow another remark. On a line of its own, that would be disabled code.
		if strings.TrimLeft(lead, "#/* \t") != "" && (!endsCode || !strings.HasSuffix(strings.TrimRight(lead, " \t"), " #")) {
			continue
		}
		if s.byLine == nil {
			s.byLine, code = map[int][]*suppression{}, outlineOf(file)
		}
		comment, wholeFile := parseSuppression(directive)
		comment.span = span
		s.comments = append(s.comments, comment)
		first, last := 0, 0
		switch {
		case wholeFile:
			s.unclear = s.unclear || !slices.ContainsFunc(comment.rules, isRuleOrEvery)
		case endsCode:
			beside := code.beside(i, int32(len(before)))
			first, last = file.Position(beside.Start).Line, file.Position(beside.End).Line
		default:
			if below.Start < span.End {
				below = code.below(i)
			}
			first, last = file.Position(below.Start).Line, file.Position(below.End).Line
		}
		for line := first; line <= last; line++ {
			s.byLine[line] = append(s.byLine[line], comment)
		}
	}
	return s
}

func isRuleOrEvery(name string) bool {
	_, known := Named(name)
	return known || name == everyRule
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

// outline holds where the nodes of a file start and end.
type outline struct {
	file *rewrite.File
	// ends maps a start to the end of the longest node there.
	ends map[int32]int32
	// starts maps the end of a binding, a string or a pair of brackets to its start.
	starts map[int32]int32
	// closes maps an opening bracket to the end of what it opens.
	closes map[int32]int32
}

func outlineOf(file *rewrite.File) *outline {
	o := &outline{file, map[int32]int32{}, map[int32]int32{}, map[int32]int32{}}
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		span := n.Span()
		o.ends[span.Start] = max(o.ends[span.Start], span.End)
		switch n := n.(type) {
		case *nixparse.Set:
			o.closes[n.Open], o.starts[span.End] = span.End, span.Start
		case *nixparse.List, *nixparse.Paren, *nixparse.Formals:
			o.closes[span.Start], o.starts[span.End] = span.End, span.Start
		case *nixparse.String, nixparse.Binding:
			o.starts[span.End] = span.Start
		}
		return true
	})
	return o
}

// beside returns the code that a comment at the end of a line is for, given where the line's code
// ends: the binding, string or brackets that end there, or what opens there.
func (o *outline) beside(comment int, end int32) nixparse.Span {
	span := nixparse.Span{Start: end, End: max(end, o.closes[end-1])}
	if start, ok := o.starts[end]; ok {
		span.Start = start
	} else if o.file.Source[end-1] == '=' {
		span.End = o.below(comment).End
	}
	return span
}

// below returns the code that a comment stands above.
func (o *outline) below(comment int) nixparse.Span {
	file, ends := o.file, o.ends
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
