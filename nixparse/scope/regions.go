package scope

// A lookup climbs from node to parent, which is the quickest way in real code but quadratic for
// a file nested thousands of levels deep. So a long climb ends with a search by offset.

import (
	"sort"

	"tflint/nixparse"
)

// longClimb is the most parents that a lookup visits. Real code is not nested that deep.
const longClimb = 128

// regions holds, for each offset, the innermost with and the innermost owner of each name.
type regions struct {
	withs  timeline
	owners map[string]*timeline
}

// A timeline says which node holds from which offset on.
type timeline []turn

type turn struct {
	from int32
	node nixparse.Node
}

func (line *timeline) at(offset int32) nixparse.Node {
	if line == nil {
		return nil
	}
	after := sort.Search(len(*line), func(i int) bool { return (*line)[i].from > offset })
	if after == 0 {
		return nil
	}
	return (*line)[after-1].node
}

// enter lets n hold within span, and returns the function that ends it.
func (line *timeline) enter(span nixparse.Span, n nixparse.Node) (leave func()) {
	outer := line.at(span.Start)
	*line = append(*line, turn{span.Start, n})
	return func() { *line = append(*line, turn{span.End, outer}) }
}

func (t *Table) regions() *regions {
	if t.byOffset == nil {
		t.byOffset = &regions{owners: map[string]*timeline{}}
		nixparse.Walk(t.file.Root, t.addRegions)
	}
	return t.byOffset
}

// addRegions is a visitor that walks the children of a scope itself, so as to see where it ends.
func (t *Table) addRegions(n nixparse.Node) bool {
	r := t.byOffset
	if with, ok := n.(*nixparse.With); ok {
		nixparse.Walk(with.Subject, t.addRegions)
		leave := r.withs.enter(with.Body.Span(), with)
		nixparse.Walk(with.Body, t.addRegions)
		leave()
		return false
	}
	names := declarations(n)
	if len(names) == 0 {
		return true
	}
	// An expression that starts where n does is n or holds it, and so lies outside its scope.
	inside := nixparse.Span{Start: n.Span().Start + 1, End: n.Span().End}
	leaves := make([]func(), len(names))
	for i, decl := range names {
		if r.owners[decl.name] == nil {
			r.owners[decl.name] = new(timeline)
		}
		leaves[len(names)-1-i] = r.owners[decl.name].enter(inside, n)
	}
	nixparse.Walk(n, func(child nixparse.Node) bool { return child == n || t.addRegions(child) })
	for _, leave := range leaves {
		leave()
	}
	return false
}
