package rewrite

import (
	"slices"
	"strings"

	"tflint/nixparse"
)

// Comment returns the text of a comment, with line feeds for line ends.
func (f *File) Comment(comment nixparse.Span) string {
	return strings.ReplaceAll(f.Source[comment.Start:comment.End], "\r", "")
}

// CommentsOn returns the comments directly above a node, and one that ends its line.
func (f *File) CommentsOn(n nixparse.Node) []nixparse.Span {
	return slices.Concat(f.CommentsAbove(n), f.commentAfter(n.Span()))
}

// MoveComment puts a comment on a line of its own in front of a node.
func (e Editor) MoveComment(comment nixparse.Span, to nixparse.Node) {
	start := to.Span().Start
	e.RemoveComment(comment)
	e.Splice(at(start), e.file.commentLines([]nixparse.Span{comment}, e.file.lineIndent(start)))
}
