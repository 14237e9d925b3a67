package scope

// When the definitions of an attribute merge, the first decides whether the whole is rec.
// In `a = rec { b = c; }; a.c = b;` each value sees the other's name, and in
// `a.c = 1; a = rec { b = 1; d = b; };` the rec is lost.

import (
	"slices"

	"tflint/nixparse"
)

// recMerges holds the merges in which a rec set takes part. Hardly any file has one.
type recMerges struct {
	// first maps each set literal to the rec set whose scope it has, or to nil if it has none.
	first map[*nixparse.Set]*nixparse.Set
	// entered maps a name within an attribute path to the rec set that the rest of the path lies in.
	entered map[*nixparse.Attr]*nixparse.Set
	// added holds the names that later definitions add to a rec set.
	added map[nixparse.Node][]declaration
}

var noRecMerges recMerges

func (t *Table) recMerges() *recMerges {
	if t.merged == nil {
		t.merged = findRecMerges(t.file)
	}
	return t.merged
}

func findRecMerges(file *nixparse.File) *recMerges {
	m := &noRecMerges
	for _, names := range file.Merges {
		if !slices.ContainsFunc(names, namesRecSet) {
			continue
		}
		if m == &noRecMerges {
			m = &recMerges{
				first:   map[*nixparse.Set]*nixparse.Set{},
				entered: map[*nixparse.Attr]*nixparse.Set{},
				added:   map[nixparse.Node][]declaration{},
			}
		}
		m.add(names)
	}
	return m
}

func (m *recMerges) add(names []*nixparse.Attr) {
	var first *nixparse.Set
	if namesRecSet(names[0]) {
		first = literal(names[0])
	}
	for _, name := range names {
		set := literal(name)
		if set != nil {
			m.first[set] = first
		}
		switch {
		case first == nil || set == first:
		case set != nil:
			m.added[first] = appendBindings(m.added[first], set.Bindings)
		default:
			m.entered[name] = first
			m.added[first] = appendNames(m.added[first], nextInPath(name))
		}
	}
}

// Only assignments merge, so each name in a merge has an *Assign for its parent.
func assignOf(name *nixparse.Attr) *nixparse.Assign { return name.Parent().(*nixparse.Assign) }

func nextInPath(name *nixparse.Attr) *nixparse.Attr {
	path := assignOf(name).Path
	return path[slices.Index(path, name)+1]
}

// literal returns the set that is assigned to name, or nil if its attribute path goes on.
func literal(name *nixparse.Attr) *nixparse.Set {
	assign := assignOf(name)
	if assign.Path[len(assign.Path)-1] != name {
		return nil
	}
	set, _ := nixparse.Unparen(assign.Value).(*nixparse.Set)
	return set
}

func namesRecSet(name *nixparse.Attr) bool {
	set := literal(name)
	return set != nil && set.Rec
}

// declaredAlong looks for name in the rec sets that a path leads through on its way to child,
// which is one of its own names or the value.
func (t *Table) declaredAlong(path []*nixparse.Attr, child nixparse.Node, name string) *Binding {
	for _, attr := range slices.Backward(path) {
		if set := t.merged.entered[attr]; set != nil && attr.Span().End <= child.Span().Start {
			if binding := t.index(set)[name]; binding != nil {
				return binding
			}
		}
	}
	return nil
}
