package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"tflint/nixparse"
)

// extent is the text that goes when n is removed.
func (f *File) extent(n nixparse.Node) nixparse.Span {
	if assert, ok := n.(*nixparse.Assert); ok {
		return nixparse.Span{Start: n.Span().Start, End: f.nextToken(assert.Cond.Span().End) + 1}
	}
	return n.Span()
}

func (l *lowering) remove(n nixparse.Node) {
	l.removed, l.removedInOrder = with(l.removed, n), append(l.removedInOrder, n)
	if _, ok := n.(*nixparse.Assert); ok {
		l.deletions = append(l.deletions, l.file.extent(n))
		return
	}
	switch parent := n.Parent().(type) {
	case *nixparse.Inherit:
		l.touch(parent.Parent())
	case *nixparse.List:
		l.deletions = append(l.deletions, n.Span())
		l.touch(parent)
	default:
		l.touch(parent)
	}
}

func (l *lowering) isDiscarded(n nixparse.Node) bool { return l.discarded[n] }

// planOperands removes operands, each with the operator before it, or after it if none stays before.
// At least one operand must stay.
func (l *lowering) planOperands(operation *nixparse.Operation) {
	f, kept := l.file, false
	for i, operand := range operation.Operands {
		span := operand.Span()
		switch {
		case !l.removed[operand]:
			kept = true
		case kept:
			previous := operation.Operands[i-1].Span().End
			if gap := (nixparse.Span{Start: previous, End: span.Start}); len(f.CommentsIn(gap))+len(l.remarksStaying(span)) == 0 {
				_, after := f.padding(span)
				l.edit(nixparse.Span{Start: previous, End: span.End}, after)
			} else {
				l.deletions = append(l.deletions, f.operatorAfter(previous), span)
			}
		case i+1 < len(operation.Operands):
			next := operation.Operands[i+1].Span().Start
			if gap := (nixparse.Span{Start: span.End, End: next}); len(f.CommentsIn(gap))+len(l.remarksStaying(span)) == 0 {
				before, _ := f.padding(span)
				l.edit(nixparse.Span{Start: span.Start, End: next}, before)
			} else {
				l.deletions = append(l.deletions, span, f.operatorAfter(span.End))
			}
		}
	}
}

// dropParentheses removes those around an operation that is left as one simple operand.
func (l *lowering) dropParentheses(operation *nixparse.Operation) {
	paren, ok := operation.Parent().(*nixparse.Paren)
	kept := slices.DeleteFunc(slices.Clone(operation.Operands), func(e nixparse.Expr) bool { return l.removed[e] })
	if ok && len(kept) == 1 && formOf(kept[0]) == Simple && l.file.isRedundant(paren) {
		span := paren.Span()
		l.edit(nixparse.Span{Start: span.Start, End: span.Start + 1}, "")
		l.edit(nixparse.Span{Start: span.End - 1, End: span.End}, "")
	}
}

func (f *File) operatorAfter(offset int32) nixparse.Span {
	start := f.nextToken(offset)
	if f.Source[start] == f.Source[start+1] {
		return nixparse.Span{Start: start, End: start + 2}
	}
	return nixparse.Span{Start: start, End: start + 1}
}

// widenDeletions turns the deletions into edits that leave no stray blanks or empty lines.
func (l *lowering) widenDeletions() {
	f := l.file
	l.deletions = l.aroundRemarks(l.deletions)
	slices.SortFunc(l.deletions, func(a, b nixparse.Span) int { return cmp.Compare(a.Start, b.Start) })
	var lines []nixparse.Span
	for _, span := range f.joinAcross(l.deletions, blanks) {
		next, endsLine := f.lineEndAfter(span.End)
		if after := f.commentAfter(span); len(after) > 0 && f.startsLine(span.Start) && !l.remarkGoes(after[0], span) {
			// The comment moves up into the place of the code.
			endsLine = false
		}
		switch before := f.skipBack(span.Start, blanks); {
		case f.startsLine(span.Start) && endsLine:
			lines = append(lines, nixparse.Span{Start: before, End: next})
		case f.startsLine(span.Start) || strings.IndexByte("[(", f.Source[span.Start-1]) >= 0:
			l.edit(nixparse.Span{Start: span.Start, End: f.skipForward(span.End, blanks)}, "")
		case strings.IndexByte(" \t\r\n,;", f.Source[span.End]) >= 0:
			l.edit(nixparse.Span{Start: before, End: span.End}, "")
		case before == span.Start && isWordByte(f.Source[span.End]):
			blank, _ := f.padding(span)
			l.edit(span, blank)
		default:
			l.edit(span, "")
		}
	}
	for _, span := range f.joinAcross(lines, "") {
		l.edit(f.withSpareBlankLine(span), "")
	}
}

// joinAcross merges sorted spans that overlap or have only bytes of the set between them.
func (f *File) joinAcross(spans []nixparse.Span, set string) []nixparse.Span {
	var joined []nixparse.Span
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && f.skipForward(joined[last].End, set) >= span.Start {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// withSpareBlankLine extends whole lines by a blank line that they alone set apart.
func (f *File) withSpareBlankLine(lines nixparse.Span) nixparse.Span {
	before, after := f.skipBack(lines.Start, " \t\r\n"), f.skipForward(lines.End, " \t\r")
	blankAbove := strings.Count(f.Source[before:lines.Start], "\n") > 1
	text := f.Source[:before]
	opens := text == "" || strings.HasSuffix(text, "let") || strings.HasSuffix(text, "{") || strings.HasSuffix(text, "[")
	rest := f.Source[after:]
	switch {
	case strings.HasPrefix(rest, "\n") && (blankAbove || opens):
		lines.End = after + 1
	case blankAbove && (strings.HasPrefix(rest, "}") || strings.HasPrefix(rest, "]") || strings.HasPrefix(rest, "in\n") || strings.HasPrefix(rest, "in\r")):
		lines.Start = f.lineStart(lines.Start - 1)
	}
	return lines
}
