// Package suppress reads the `# tflint-nix:` comments of a file, and says which code each speaks for.
package suppress

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
)

const (
	mark = "tflint-nix:"
	// EveryRule is what an ignore-file comment without a list names.
	EveryRule = "*"
	// UnusedRule reports the comments themselves, so that only a comment which names it hides its findings.
	UnusedRule = "unused-suppression"
)

// Comment is one `# tflint-nix: ignore RULE[,RULE] reason` comment.
type Comment struct {
	Span      nixparse.Span
	Malformed bool
	// Used says for each of Rules whether the comment has hidden a finding of it.
	Rules []string
	Used  []bool
}

// Set holds the suppressions of one file.
type Set struct {
	File     *rewrite.File
	Comments []*Comment
	// byLine holds the comments that speak for each line; line 0 is the whole file.
	byLine map[int][]*Comment
	// Unclear is set by an ignore-file that names no known rule. It may be meant for all, so no fix is made.
	Unclear bool
}

// Read returns the suppressions of a file. isRule tells the names of rules from other words.
func Read(file *rewrite.File, isRule func(name string) bool) *Set {
	isRuleOrEvery := func(name string) bool { return name == EveryRule || isRule(name) }
	s := &Set{File: file}
	var code *outline
	// below is the code under the latest comment, and under any that are piled between the two.
	var below nixparse.Span
	for i, span := range file.Comments {
		text := strings.TrimSuffix(file.Source[span.Start:span.End], "*/")
		lead, directive, ok := strings.Cut(text, mark)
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
			s.byLine, code = map[int][]*Comment{}, outlineOf(file)
		}
		comment, wholeFile := parse(directive)
		comment.Span = span
		s.Comments = append(s.Comments, comment)
		first, last := 0, 0
		switch {
		case wholeFile:
			s.Unclear = s.Unclear || !slices.ContainsFunc(comment.Rules, isRuleOrEvery)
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

func parse(directive string) (comment *Comment, wholeFile bool) {
	words := strings.Fields(directive)
	if len(words) == 0 || words[0] != "ignore" && words[0] != "ignore-file" {
		return &Comment{Malformed: true}, false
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
		rules = []string{EveryRule}
	}
	return &Comment{Rules: rules, Used: make([]bool, len(rules)), Malformed: len(rules) == 0}, wholeFile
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

// Hide reports whether a comment hides a finding, and marks those that do as used.
func (s *Set) Hide(rule string, span nixparse.Span) bool {
	found := false
	s.each(rule, span, func(used *bool) { *used, found = true, true })
	return found
}

// Covers reports whether a comment would hide a finding there.
func (s *Set) Covers(rule string, span nixparse.Span) bool {
	found := false
	s.each(rule, span, func(*bool) { found = true })
	return found
}

func (s *Set) each(rule string, span nixparse.Span, visit func(used *bool)) {
	if s.byLine == nil {
		return
	}
	for _, line := range []int{0, s.File.Position(span.Start).Line, s.File.Position(span.End).Line} {
		for _, comment := range s.byLine[line] {
			if i := slices.Index(comment.Rules, rule); i >= 0 {
				visit(&comment.Used[i])
			} else if slices.Equal(comment.Rules, []string{EveryRule}) && rule != UnusedRule {
				visit(&comment.Used[0])
			}
		}
	}
}
