package rewrite

import (
	"fmt"
	"sort"

	"tflint/nixparse"
	"tflint/nixparse/scope"
)

// checkNames proves that the edits left every untouched variable bound as it was, apart from the
// rebound names, which may pass to another binding, and that they brought in no unbound one.
func checkNames(before, after *File, edits []Edit, rebound map[string]bool) error {
	moves := newMoves(edits)
	fresh := after.Scopes.References()
	unbound := map[string]bool{}
	var written []nixparse.Node
	for _, old := range before.Scopes.References() {
		name, was := scope.Name(old), before.Scopes.Resolve(old)
		if was.Undefined() {
			unbound[name] = true
		}
		start, untouched := moves.follow(old.Span().Start)
		if !untouched {
			continue
		}
		for len(fresh) > 0 && fresh[0].Span().Start < start {
			written, fresh = append(written, fresh[0]), fresh[1:]
		}
		line := func() int { return before.Position(old.Span().Start).Line }
		if len(fresh) == 0 || fresh[0].Span().Start != start || scope.Name(fresh[0]) != name {
			return fmt.Errorf("`%s` on line %d would no longer be read as that variable", name, line())
		}
		now := after.Scopes.Resolve(fresh[0])
		fresh = fresh[1:]
		if !moves.same(was, now) && (!rebound[name] || now.Binding == nil) {
			return fmt.Errorf("`%s` on line %d would change its meaning", name, line())
		}
	}
	for _, ref := range append(written, fresh...) {
		if name := scope.Name(ref); after.Scopes.Resolve(ref).Undefined() && !unbound[name] {
			return fmt.Errorf("`%s` would be unbound", name)
		}
	}
	return nil
}

// moves maps offsets from before a list of edits to after it.
type moves struct {
	edits []Edit
	// shifts[i] is how far the text after the first i edits has moved.
	shifts []int32
}

func newMoves(edits []Edit) moves {
	shifts := make([]int32, len(edits)+1)
	for i, edit := range edits {
		shifts[i+1] = shifts[i] + offsetOf(len(edit.Text)) - (edit.Span.End - edit.Span.Start)
	}
	return moves{edits, shifts}
}

// follow returns where the byte at offset went, unless an edit replaced it.
func (m moves) follow(offset int32) (int32, bool) {
	i := sort.Search(len(m.edits), func(i int) bool { return m.edits[i].Span.End > offset })
	return offset + m.shifts[i], i == len(m.edits) || m.edits[i].Span.Start > offset
}

func (m moves) same(was, now scope.Resolution) bool {
	switch {
	case was.Binding != nil:
		return now.Binding != nil && m.became(was.Binding.Decl, now.Binding.Decl)
	case was.With != nil:
		return now.With != nil && m.became(was.With, now.With)
	}
	return was.Global == now.Global
}

func (m moves) became(old, fresh nixparse.Node) bool {
	start, untouched := m.follow(old.Span().Start)
	return untouched && start == fresh.Span().Start
}
