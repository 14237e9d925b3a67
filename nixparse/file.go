// Package nixparse turns Nix source into a syntax tree with byte spans and comments.
// It accepts what Nix 2.26 accepts with pipe operators on, and works on bytes, so
// invalid UTF-8 in strings and comments is no obstacle.
package nixparse

import "sync"

// File is a parsed source text.
type File struct {
	Source   string
	Root     Expr
	Comments []Span  // in source order; a # comment ends before its line end
	Vars     []*Var  // every one in the file, in source order
	Attrs    []*Attr // likewise
	// Merges has an entry for each attribute that is defined in several pieces, as a is in
	// `a.b = 1; a = { c = 2; };`. The entry holds the name of each piece, in source order.
	Merges [][]*Attr

	indexLines sync.Once
	lines      Lines
}

// Text returns the source of n.
func (f *File) Text(n Node) string {
	span := n.Span()
	return f.Source[span.Start:span.End]
}

// Position returns the line and column of a byte offset.
func (f *File) Position(offset int32) Position {
	f.indexLines.Do(func() { f.lines = NewLines(f.Source) })
	return f.lines.Position(offset)
}
