package rewrite

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
)

// File is a parsed file with its scopes. It is for one goroutine at a time.
type File struct {
	*nixparse.File
	Path   string
	Scopes *scope.Table

	indentUnit string
	lineEnd    string
	words      map[string]bool
}

// NewFile prepares a syntax tree for rewriting.
func NewFile(path string, tree *nixparse.File) *File {
	return &File{File: tree, Path: path, Scopes: scope.New(tree)}
}

// CommentsAbove returns the comments on the lines directly above a node that starts its line.
func (f *File) CommentsAbove(n nixparse.Node) []nixparse.Span { return f.commentsAbove(n.Span().Start) }

func (f *File) commentsAbove(top int32) []nixparse.Span {
	if !f.startsLine(top) {
		return nil
	}
	end := f.firstCommentFrom(top)
	first := end
	for ; first > 0; first-- {
		comment := f.Comments[first-1]
		gap := f.Source[comment.End:top]
		if strings.TrimSpace(gap) != "" || strings.Count(gap, "\n") > 1 || !f.startsLine(comment.Start) {
			break
		}
		top = comment.Start
	}
	return f.Comments[first:end]
}

// CommentsIn returns the comments within a span.
func (f *File) CommentsIn(span nixparse.Span) []nixparse.Span {
	return f.Comments[f.firstCommentFrom(span.Start):f.firstCommentFrom(span.End)]
}

func (f *File) firstCommentFrom(offset int32) int {
	i, _ := slices.BinarySearchFunc(f.Comments, offset, func(c nixparse.Span, offset int32) int {
		return int(c.Start - offset)
	})
	return i
}

// nextToken returns the first offset from the given one that is neither space nor comment.
func (f *File) nextToken(offset int32) int32 {
	for comment := f.firstCommentFrom(offset); ; comment++ {
		offset = f.skipForward(offset, " \t\r\n")
		if comment == len(f.Comments) || f.Comments[comment].Start != offset {
			return offset
		}
		offset = f.Comments[comment].End
	}
}

func (f *File) skipForward(offset int32, set string) int32 {
	return offsetOf(len(f.Source) - len(strings.TrimLeft(f.Source[offset:], set)))
}

func (f *File) skipBack(offset int32, set string) int32 {
	return offsetOf(len(strings.TrimRight(f.Source[:offset], set)))
}

func (f *File) startsLine(offset int32) bool {
	offset = f.skipBack(offset, blanks)
	return offset == 0 || f.Source[offset-1] == '\n'
}

// lineEndAfter returns where the next line starts, if only blanks and a # comment follow offset.
func (f *File) lineEndAfter(offset int32) (next int32, ok bool) {
	rest := f.Source[f.skipForward(offset, " \t\r"):]
	if rest == "" || (rest[0] != '\n' && rest[0] != '#') {
		return 0, false
	}
	end := strings.IndexByte(rest, '\n')
	return offsetOf(len(f.Source) - len(rest) + end + 1), end >= 0
}

func (f *File) isBlankLine(start int32) bool {
	return strings.HasPrefix(f.Source[f.skipForward(start, " \t\r"):], "\n")
}

func (f *File) sameLine(from, to int32) bool {
	return !strings.Contains(f.Source[from:to], "\n")
}

func (f *File) lineStart(offset int32) int32 {
	return offset - offsetOf(f.Position(offset).Column-1)
}

const blanks = " \t"

// offsetOf narrows an index into a source, whose size the parser has limited.
func offsetOf(index int) int32 { return int32(index) } //nolint:gosec // At most nixparse.MaxSize.

func at(offset int32) nixparse.Span { return nixparse.Span{Start: offset, End: offset} }
