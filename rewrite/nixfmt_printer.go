package rewrite

import (
	"strings"

	"tflint/nixparse"
)

// This file prints the code that puts lists together as nixfmt 1.0 does. All else is only indented.

// lineWidth is nixfmt's limit, which does not count indentation.
const lineWidth = 100

type printer struct {
	*File
	// written holds the new code, in which no line break is the author's choice.
	written []nixparse.Span
	// failed is set by a comment or a line break for which no layout is known.
	failed bool
}

// binding prints a binding that starts its line.
func (p *printer) binding(b *nixparse.Assign) (string, bool) {
	span, value := b.Span(), b.Value.Span()
	equals := p.nextToken(b.Path[len(b.Path)-1].Span().End) + 1
	head, indent := p.Source[span.Start:equals], p.lineIndent(span.Start)
	room := lineWidth - len(head) - len(" ;")
	line, isFlat := p.flat(b.Value)
	_, isCall := b.Value.(*nixparse.Apply)
	_, isWith := b.Value.(*nixparse.With)
	var code string
	switch sum, _ := b.Value.(*nixparse.Operation); {
	case p.hasComments(equals, value.Start):
		code = p.lineBreak(equals, value.Start, indent+"  ") + p.expr(b.Value, indent+"  ", lineWidth-1)
	case isFlat && len(line) <= room:
		code = " " + line
	case sum != nil && isList(sum.Operands[0]) && (partsOf(sum.Operands[0]) != nil || !p.startsLine(value.Start)):
		code = " " + p.broken(sum.Operands[0], indent, room) + p.operands(sum, indent)
	case p.opensWithin(b.Value, room) && (!isFlat || len(line) >= lineWidth || !isCall || strings.HasSuffix(line, ")")):
		code = " " + p.hanging(b.Value, indent, room)
	case isWith:
		code = p.newline() + indent + "  " + p.broken(b.Value, indent+"  ", lineWidth-1)
	default:
		code = p.newline() + indent + "  " + p.expr(b.Value, indent+"  ", lineWidth-1)
	}
	return head + code + ";", !p.failed && !p.hasComments(value.End, span.End)
}

// opensWithin reports whether a value can stay on the line of its name, up to the bracket that opens its one long part.
func (p *printer) opensWithin(e nixparse.Expr, room int) bool {
	switch e := e.(type) {
	case *nixparse.With:
		return isList(e.Body) && !p.hasComments(e.Subject.Span().End, e.Body.Span().Start)
	case *nixparse.Operation:
		first, isFlat := p.flat(e.Operands[0])
		last := e.Operands[1]
		return len(e.Operands) == 2 && isFlat && isList(last) && partsOf(last) != nil && len(first+" ++ [") <= room+1 &&
			!p.hasComments(e.Operands[0].Span().End, last.Span().Start)
	case *nixparse.Apply:
		opening, _, _ := strings.Cut(p.lead(e), "\n")
		return len(strings.TrimSuffix(opening, "\r")) <= room && !p.startsLine(partsOf(e)[0].Span().Start)
	}
	return true
}

// hanging prints a value that opensWithin its line.
func (p *printer) hanging(e nixparse.Expr, indent string, room int) string {
	if sum, ok := e.(*nixparse.Operation); ok {
		first, _ := p.flat(sum.Operands[0])
		return first + " ++ " + p.broken(sum.Operands[1], indent, room)
	}
	return p.broken(e, indent, room)
}

// expr prints code at a place that has so much room left in its line.
func (p *printer) expr(e nixparse.Expr, indent string, room int) string {
	if line, ok := p.flat(e); ok && len(line) <= room {
		return line
	}
	return p.broken(e, indent, room)
}

// flat returns the code on one line, if nixfmt allows that.
func (p *printer) flat(e nixparse.Expr) (string, bool) {
	span, parts := e.Span(), partsOf(e)
	if parts == nil {
		return p.Text(e), p.sameLine(span.Start, span.End)
	}
	if p.hasComments(span.Start, span.End) {
		return "", false
	}
	lines := make([]string, len(parts))
	for i, part := range parts {
		var ok bool
		if lines[i], ok = p.flat(part); !ok {
			return "", false
		}
	}
	switch e.(type) {
	case *nixparse.List:
		isNew := touches(p.written, span.Start, span.Start+1) || touches(p.written, span.End-1, span.End)
		return "[ " + lines[0] + " ]", len(parts) == 1 && (isNew || p.sameLine(span.Start, span.End))
	case *nixparse.Operation:
		return strings.Join(lines, " ++ "), true
	case *nixparse.Paren:
		return "(" + lines[0] + ")", true
	}
	lead := p.lead(e)
	return lead + lines[0], !strings.Contains(lead, "\n")
}

// broken prints code over several lines.
func (p *printer) broken(e nixparse.Expr, indent string, room int) string {
	span, parts, inner := e.Span(), partsOf(e), indent+"  "
	if parts == nil {
		return p.moved(span, indent)
	}
	switch e := e.(type) {
	case *nixparse.List:
		var items strings.Builder
		from := span.Start + 1
		for _, item := range parts {
			items.WriteString(p.lineBreak(from, item.Span().Start, inner) + p.moved(item.Span(), inner))
			from = item.Span().End
		}
		return "[" + items.String() + strings.TrimSuffix(p.lineBreak(from, span.End-1, inner), "  ") + "]"
	case *nixparse.Operation:
		return p.expr(parts[0], indent, lineWidth) + p.operands(e, indent)
	case *nixparse.Paren:
		return "(" + p.lineBreak(span.Start+1, e.Expr.Span().Start, inner) + p.expr(e.Expr, inner, lineWidth) +
			strings.TrimSuffix(p.lineBreak(e.Expr.Span().End, span.End-1, inner), "  ") + ")"
	case *nixparse.With:
		if _, isValue := e.Parent().(*nixparse.Assign); !isValue || !p.opensWithin(e, room) {
			end := p.nextToken(e.Subject.Span().End) + 1
			return p.moved(nixparse.Span{Start: span.Start, End: end}, indent) + p.lineBreak(end, e.Body.Span().Start, indent) + p.expr(e.Body, indent, room)
		}
	}
	lead := p.lead(e)
	if strings.Contains(lead, "\n") || p.startsLine(parts[0].Span().Start) {
		// A call with an argument on each line stays so.
		return p.moved(span, indent)
	}
	return lead + p.broken(parts[0], indent, room)
}

// operands prints all but the first, each behind a `++` that starts its line.
func (p *printer) operands(sum *nixparse.Operation, indent string) string {
	var code strings.Builder
	for i, operand := range sum.Operands[1:] {
		end, room := sum.Operands[i].Span().End, lineWidth-len("++ ")
		operator := p.operatorAfter(end)
		if i == len(sum.Operands)-2 && strings.HasPrefix(p.Source[sum.Span().End:], ";") {
			room--
		}
		code.WriteString(p.lineBreak(end, operator.Start, indent) + "++")
		if p.startsLine(operator.Start) && p.startsLine(operand.Span().Start) || p.hasComments(operator.End, operand.Span().Start) {
			code.WriteString(p.moved(nixparse.Span{Start: operator.End, End: operand.Span().End}, indent))
		} else {
			code.WriteString(" " + p.expr(operand, indent, room))
		}
	}
	return code.String()
}

// lead returns what stands in front of the one part of a call or a with.
func (p *printer) lead(e nixparse.Expr) string {
	return strings.TrimRight(p.Source[e.Span().Start:partsOf(e)[0].Span().Start], " \r\n") + " "
}

func (p *printer) hasComments(from, to int32) bool {
	return len(p.CommentsIn(nixparse.Span{Start: from, End: to})) > 0
}

// lineBreak prints the space between two tokens so that the second starts a line. Comments and blank lines stay.
func (p *printer) lineBreak(from, to int32, indent string) string {
	lines := strings.Split(p.Source[from:to], "\n")
	p.failed = p.failed || strings.Contains(p.Source[from:to], "/*")
	last := len(lines) - 1
	kept := []string{strings.TrimRight(lines[0], " \r")}
	for _, line := range lines[min(1, last):last] {
		if line = strings.TrimSuffix(strings.TrimLeft(line, blanks), "\r"); line != "" {
			line = indent + line
		}
		kept = append(kept, line)
	}
	return strings.Join(append(kept, indent), p.newline())
}

// moved returns code that is to start on a line of another indentation. Its other lines follow, which those of a string may not.
func (p *printer) moved(span nixparse.Span, indent string) string {
	code, old := p.Source[span.Start:span.End], p.lineIndent(span.Start)
	if old == indent || !strings.Contains(code, "\n") {
		return code
	}
	p.failed = p.failed || p.hasLongString(span)
	return strings.ReplaceAll(code, "\n"+old, "\n"+indent)
}

// hasLongString reports whether a string of several lines lies within a span.
func (p *printer) hasLongString(span nixparse.Span) (found bool) {
	nixparse.Walk(p.Root, func(n nixparse.Node) bool {
		_, isString := n.(*nixparse.String)
		found = found || isString && span.Contains(n.Span()) && !p.sameLine(n.Span().Start, n.Span().End)
		return !found && n.Span().Start < span.End && span.Start < n.Span().End
	})
	return found
}
