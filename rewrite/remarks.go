package rewrite

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"tflint/nixparse"
)

// This file decides what becomes of a remark: a comment on the lines of code that goes. It goes
// too only if it is plainly about that code.

// remarkGoes reports whether a comment within some removed code, or at the end of its line, goes with it.
func (l *lowering) remarkGoes(comment, code nixparse.Span) bool {
	f := l.file
	text := strings.Trim(f.Source[comment.Start:comment.End], "#/* \t\r\n")
	words := strings.FieldsFunc(text, endsName)
	switch {
	case isLineDirective(text):
		// Left on a line of its own, it would speak for the next.
		return true
	case isTask(words), strings.Contains(text, "tflint-nix:"):
		return false
	case f.isDeepWithin(comment, code):
		return true
	}
	removed, namesIt := l.removedWithin(code), false
	for _, word := range words {
		if slices.ContainsFunc(removed, func(n nixparse.Node) bool { return isNamed(n, []string{strings.ToLower(word)}) }) {
			namesIt = true
		} else if len(removed) > 0 && f.Scopes.Lookup(removed[0], word).Binding != nil {
			// It speaks of something that stays, too.
			return false
		}
	}
	return namesIt
}

func endsName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
}

func isLineDirective(text string) bool {
	directive, isOurs := strings.CutPrefix(text, "tflint-nix:")
	return isOurs && strings.HasPrefix(strings.TrimSpace(directive), "ignore ") || strings.HasPrefix(text, "deadnix:")
}

// isTask reports whether the words of a comment mark something that is yet to be done.
func isTask(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.EqualFold(word, "todo") || strings.EqualFold(word, "fixme") || strings.EqualFold(word, "xxx")
	})
}

// isDeepWithin reports whether a comment stands on the inner lines of a value, and so is about a part of that.
func (f *File) isDeepWithin(comment, code nixparse.Span) bool {
	return code.Contains(comment) && !f.sameLine(code.Start, comment.Start) && !f.sameLine(comment.End, code.End) &&
		!strings.HasPrefix(f.Source[code.Start:], "inherit")
}

// removedWithin returns the removed nodes that start within a span.
func (l *lowering) removedWithin(span nixparse.Span) []nixparse.Node {
	from := func(offset int32) int {
		i, _ := slices.BinarySearchFunc(l.removedInOrder, offset, func(n nixparse.Node, offset int32) int {
			return cmp.Compare(n.Span().Start, offset)
		})
		return i
	}
	return l.removedInOrder[from(span.Start):from(span.End)]
}

// remarksStaying returns the comments within removed code that do not go with it.
func (l *lowering) remarksStaying(code nixparse.Span) []nixparse.Span {
	return slices.DeleteFunc(slices.Clone(l.file.CommentsIn(code)), func(comment nixparse.Span) bool {
		return l.deletedComments[comment] || l.remarkGoes(comment, code)
	})
}

// aroundRemarks cuts the comments that stay out of the deletions.
func (l *lowering) aroundRemarks(deletions []nixparse.Span) []nixparse.Span {
	const space = " \t\r\n"
	f := l.file
	var pieces []nixparse.Span
	for _, rest := range deletions {
		if inside := f.CommentsIn(rest); len(inside) == 1 && inside[0] == rest {
			pieces = append(pieces, rest)
			continue
		}
		for _, comment := range l.remarksStaying(rest) {
			if end := f.skipBack(comment.Start, space); end > rest.Start {
				pieces = append(pieces, nixparse.Span{Start: rest.Start, End: end})
			}
			rest.Start = f.skipForward(comment.End, space)
		}
		if rest.Start < rest.End {
			pieces = append(pieces, rest)
		}
	}
	return pieces
}
