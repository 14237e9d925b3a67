// Package rewrite builds edits to Nix source, applies them, and proves that names keep their
// meaning. It splices bytes: whatever no edit covers stays as it was.
package rewrite

import (
	"strings"

	"tflint/nixparse"
)

// Edit replaces a span with Text. An empty span inserts.
type Edit struct {
	Span nixparse.Span
	Text string
}

// splice applies edits, which are sorted and disjoint.
func splice(source string, edits []Edit) string {
	size := len(source)
	for _, edit := range edits {
		size += len(edit.Text)
	}
	var out strings.Builder
	out.Grow(size)
	var done int32
	for _, edit := range edits {
		out.WriteString(source[done:edit.Span.Start])
		out.WriteString(edit.Text)
		done = edit.Span.End
	}
	out.WriteString(source[done:])
	return out.String()
}
