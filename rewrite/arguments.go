package rewrite

import (
	"slices"

	"tflint/nixparse"
)

// argumentList is the layout of an argument list. Lists are written on one line, with commas
// that lead their lines, with commas that end them, and in every mixture of these.
type argumentList struct {
	*File
	span nixparse.Span
	// items are the arguments and the ellipsis; commas[i], if it exists, follows items[i].
	items  []nixparse.Span
	commas []int32
}

func (f *File) argumentList(formals *nixparse.Formals) argumentList {
	list := argumentList{File: f, span: formals.Span()}
	for _, formal := range formals.Items {
		list.items = append(list.items, formal.Span())
		if next := f.nextToken(formal.Span().End); f.Source[next] == ',' {
			list.commas = append(list.commas, next)
		}
	}
	if formals.Ellipsis.End > formals.Ellipsis.Start {
		list.items = append(list.items, formals.Ellipsis)
	}
	return list
}

// planArguments makes all changes to one argument list.
func (l *lowering) planArguments(formals *nixparse.Formals) {
	list := l.file.argumentList(formals)
	added := l.additions[formals]
	for _, add := range added {
		l.outcome.Added = append(l.outcome.Added, add.name)
	}
	dropped := make([]bool, len(list.items))
	gone := map[nixparse.Node]bool{}
	last := -1 // the last argument that stays, of those without a default if there are any
	for i, formal := range formals.Items {
		if l.removed[formal] {
			l.outcome.Dropped = append(l.outcome.Dropped, formal.Name)
			if dropped[i] = len(added) == 0; dropped[i] {
				gone[formal] = true
				continue
			}
			remarks := l.file.commentLines(l.remarksStaying(formal.Span()), l.file.lineIndent(formal.Span().Start))
			l.edit(formal.Span(), remarks+added[0].text)
			added = added[1:]
		}
		if last < 0 || formal.Default == nil || formals.Items[last].Default != nil {
			last = i
		}
	}
	for _, add := range added {
		beside := slices.IndexFunc(formals.Items, func(formal *nixparse.Formal) bool { return formal == add.anchor })
		if beside < 0 || dropped[beside] {
			beside = last
		}
		l.edits = append(l.edits, list.insertion(beside, add.text, len(added))...)
	}
	l.dropArguments(list, dropped)
	l.deletions = append(l.deletions, commentsLeft(l.file, formals.Items, func(n nixparse.Node) bool {
		// A name that is bound anew lives on, and so does the comment above it unless that is about the argument itself.
		formal, _ := n.(*nixparse.Formal)
		comments := l.file.commentsOver(n)
		return gone[n] && (!l.rebound[formal.Name] || len(comments) == 0 || isNamed(n, l.file.wordsOf(comments)))
	})...)
}

// insertion adds an argument after item i, or to a list without arguments if i is negative.
func (a argumentList) insertion(i int, text string, count int) []Edit {
	if i < 0 {
		if len(a.items) > 0 || count > 1 {
			text += ","
		}
		if a.Source[a.span.Start+1] != ' ' {
			text += " "
		}
		return []Edit{{at(a.span.Start + 1), " " + text}}
	}
	item := a.items[i]
	inline := []Edit{{at(item.End), a.separator() + text}}
	if i > 0 && a.sameLine(a.items[i-1].End, item.Start) {
		return inline
	}
	trailing := i < len(a.commas) && a.sameLine(item.End, a.commas[i])
	end := item.End
	if trailing {
		end = a.commas[i] + 1
	}
	next, endsLine := a.lineEndAfter(end)
	if !endsLine {
		return inline
	}
	line := func(text string) Edit { return Edit{at(next), text + a.newline()} }
	switch {
	case trailing && i == 0 && len(a.items) > 1 && !a.startsLine(item.Start):
		return []Edit{line(a.lineIndent(a.items[1].Start) + text + ",")}
	case trailing:
		return []Edit{line(a.lineIndent(item.Start) + text + ",")}
	case i < len(a.commas):
		return []Edit{line(a.lineIndent(a.commas[i]) + ", " + text)}
	case !a.startsLine(item.Start):
		return []Edit{line(a.lineIndent(item.Start) + ", " + text)}
	case count > 1:
		return inline
	}
	return []Edit{{at(item.End), ","}, line(a.lineIndent(item.Start) + text)}
}

// separator is what parts two arguments on one line.
func (a argumentList) separator() string {
	if len(a.commas) > 0 && len(a.items) > 1 && a.commas[0]+1 == a.items[1].Start {
		return ","
	}
	return ", "
}

// dropArguments deletes each dropped item with one comma: the one before it on its line, or else
// the next that is still there.
func (l *lowering) dropArguments(list argumentList, dropped []bool) {
	taken := make([]bool, len(list.commas))
	var gone []nixparse.Span
	for i, item := range slices.Backward(list.items) {
		if !dropped[i] {
			continue
		}
		gone = append(gone, item)
		comma := i - 1
		if i == 0 || !list.sameLine(list.commas[comma], item.Start) {
			for comma = i; comma < len(taken) && taken[comma]; {
				comma++
			}
		}
		if comma < len(taken) {
			taken[comma] = true
			gone = append(gone, nixparse.Span{Start: list.commas[comma], End: list.commas[comma] + 1})
		}
	}
	// The first argument that stays moves up beside the brace, if one stood there.
	if first := slices.Index(dropped, false); first > 0 && !list.startsLine(list.items[0].Start) {
		head := nixparse.Span{Start: list.items[0].Start, End: list.items[first].Start}
		if len(list.CommentsIn(head)) == 0 {
			l.edit(head, "")
			gone = slices.DeleteFunc(gone, head.Contains)
		}
	}
	l.deletions = append(l.deletions, gone...)
}
