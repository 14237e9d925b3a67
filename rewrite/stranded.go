package rewrite

import (
	"slices"
	"strings"

	"tflint/nixparse"
)

// This file decides what becomes of the comments around code that goes. In doubt they stay.

// commentsLeft returns the comments above the siblings that go, where they would be left with nothing to speak of.
func commentsLeft[N nixparse.Node](f *File, siblings []N, goes func(nixparse.Node) bool) []nixparse.Span {
	var left []nixparse.Span
	for i, sibling := range siblings {
		if !goes(sibling) {
			continue
		}
		comments := f.commentsOver(sibling)
		if len(comments) == 0 || slices.ContainsFunc(comments, f.looksLikeCode) {
			continue
		}
		words := f.wordsOf(comments)
		if isTask(words) && !isNamed(sibling, words) {
			continue
		}
		// The comment may be a heading for all up to the next comment or blank line.
		headsOthers, namesOthers := false, false
		for j := i + 1; j < len(siblings) && !f.isSetApart(siblings[j-1], siblings[j]); j++ {
			if !goes(siblings[j]) {
				headsOthers, namesOthers = true, namesOthers || isNamed(siblings[j], words)
			}
		}
		isList := slices.Contains(words, "and") || strings.HasSuffix(strings.TrimSpace(f.Source[:comments[len(comments)-1].End]), ":")
		if !headsOthers || isNamed(sibling, words) && !namesOthers && !isList {
			left = append(left, comments...)
		}
	}
	return left
}

// commentsOver returns the comments above the line that n starts, after a comma or not. One that is
// indented deeper continues a remark at the end of the line before.
func (f *File) commentsOver(n nixparse.Node) []nixparse.Span {
	start := n.Span().Start
	if before := f.skipBack(start, blanks); before > 0 && f.Source[before-1] == ',' {
		start = before - 1
	}
	comments := f.commentsAbove(start)
	if len(comments) > 0 && comments[0].Start-f.lineStart(comments[0].Start) > n.Span().Start-f.lineStart(start) {
		return nil
	}
	return comments
}

func (f *File) isSetApart(previous, next nixparse.Node) bool {
	line, endsLine := f.lineEndAfter(f.skipForward(previous.Span().End, " \t,"))
	return endsLine && f.isBlankLine(line) || len(f.commentsOver(next)) > 0
}

// looksLikeCode reports whether a comment may be a sibling that was disabled.
func (f *File) looksLikeCode(comment nixparse.Span) bool {
	text := strings.Trim(f.Source[comment.Start:comment.End], "#/* \t\r\n")
	text, _, _ = strings.Cut(text, " #")
	return !strings.Contains(text, " ") || strings.HasPrefix(text, ",") || strings.HasPrefix(text, "(") || strings.HasSuffix(text, ";") ||
		strings.Contains(text, " ? ")
}

func (f *File) wordsOf(comments []nixparse.Span) []string {
	return strings.FieldsFunc(strings.ToLower(f.Source[comments[0].Start:comments[len(comments)-1].End]), endsName)
}

// isNamed reports whether the name of an argument, a binding or an element is among some words.
func isNamed(n nixparse.Node, words []string) bool {
	name := ""
	switch n := n.(type) {
	case *nixparse.Formal:
		name = n.Name
	case *nixparse.Var:
		name = n.Name
	case *nixparse.Attr:
		name = n.Name
	case *nixparse.Select:
		name = n.Path[len(n.Path)-1].Name
	case *nixparse.Assign:
		name = n.Path[0].Name
	case *nixparse.Inherit:
		return slices.ContainsFunc(n.Names, func(name *nixparse.Attr) bool { return isNamed(name, words) })
	}
	return slices.Contains(words, strings.ToLower(name))
}

// commentAfter returns the comment that ends the line of a span, if nothing else follows the span.
func (f *File) commentAfter(span nixparse.Span) []nixparse.Span {
	next, endsLine := f.lineEndAfter(span.End)
	if !endsLine {
		return nil
	}
	return f.CommentsIn(nixparse.Span{Start: span.End, End: next})
}

// commentLines spells comments one to a line, for code at some indentation to follow.
func (f *File) commentLines(comments []nixparse.Span, indent string) string {
	var lines strings.Builder
	for _, comment := range comments {
		lines.WriteString(strings.TrimSuffix(f.Source[comment.Start:comment.End], "\r") + f.newline() + indent)
	}
	return lines.String()
}
