package rewrite

import (
	"strings"

	"tflint/nixparse"
)

// New code is handed to this package as nixfmt would write it at the left margin: line feeds,
// and two spaces a level. layout turns that into the file's own style.

// layout indents every line of code but the first.
func (f *File) layout(code, indent string) string {
	if !strings.Contains(code, "\n") {
		return code
	}
	var out strings.Builder
	for i, line := range strings.Split(code, "\n") {
		if i == 0 {
			out.WriteString(line)
			continue
		}
		out.WriteString(f.newline())
		if line != "" {
			out.WriteString(indent)
		}
		text := strings.TrimLeft(line, " ")
		out.WriteString(strings.Repeat(f.unit(), (len(line)-len(text))/2))
		out.WriteString(text)
	}
	return out.String()
}

func (f *File) newline() string {
	if f.lineEnd == "" {
		f.lineEnd = "\n"
		if end := strings.IndexByte(f.Source, '\n'); end > 0 && f.Source[end-1] == '\r' {
			f.lineEnd = "\r\n"
		}
	}
	return f.lineEnd
}

// unit is one level of indentation: the smallest step from a set or let to its first binding.
func (f *File) unit() string {
	if f.indentUnit != "" {
		return f.indentUnit
	}
	for _, attr := range f.Attrs {
		binding, ok := attr.Parent().(nixparse.Binding)
		if !ok || bindingsOf(binding.Parent())[0] != binding || !f.startsLine(binding.Span().Start) {
			continue
		}
		step, ok := strings.CutPrefix(f.lineIndent(binding.Span().Start), f.lineIndent(binding.Parent().Span().Start))
		if ok && step != "" && (f.indentUnit == "" || len(step) < len(f.indentUnit)) {
			f.indentUnit = step
		}
	}
	if f.indentUnit != "\t" && f.indentUnit != "    " {
		f.indentUnit = "  "
	}
	return f.indentUnit
}

// lineIndent is the indentation of the line that holds offset.
func (f *File) lineIndent(offset int32) string {
	start := f.lineStart(offset)
	return f.Source[start:f.skipForward(start, blanks)]
}

// bindingIndent is the indentation that lines up with a binding, also in `let a = 1;`.
func (f *File) bindingIndent(binding nixparse.Binding) string {
	start := binding.Span().Start
	indent := f.lineIndent(start)
	if before := f.Source[f.lineStart(start)+offsetOf(len(indent)) : start]; strings.TrimSpace(before) == "let" {
		return indent + strings.Repeat(" ", len(before))
	}
	if let, ok := binding.Parent().(*nixparse.Let); ok && f.lineStart(let.Span().Start) == f.lineStart(start) {
		return indent + f.unit()
	}
	return indent
}

func bindingsOf(owner nixparse.Node) []nixparse.Binding {
	switch owner := owner.(type) {
	case *nixparse.Let:
		return owner.Bindings
	case *nixparse.Set:
		return owner.Bindings
	}
	return nil
}
