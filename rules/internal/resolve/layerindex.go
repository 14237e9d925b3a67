package resolve

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// layerIndex spares a lookup from trying each of thousands of overlays. It holds their positions in a stack, ascending.
type layerIndex struct {
	// byName holds the overlays whose body is a plain set, by the names in it, and others holds the rest.
	byName map[string][]int
	others []int
	byBody map[bodyKey]int
	// firstUnread is the lowest overlay whose code is out of view, or -1.
	firstUnread int
}

// bodyKey is the place of a layer's body, in any copy of its file.
type bodyKey struct {
	path  string
	start int
}

func (l layer) key() bodyKey {
	if l.body.File == nil {
		return bodyKey{}
	}
	return bodyKey{l.body.File.Path, int(l.body.Node.Span().Start)}
}

// indexLayers returns nil for so few layers that an index would not pay.
func indexLayers(layers []layer) *layerIndex {
	const few = 8
	if len(layers) <= few {
		return nil
	}
	index := &layerIndex{byName: map[string][]int{}, byBody: map[bodyKey]int{}, firstUnread: slices.IndexFunc(layers, layer.isUnread)}
	for i, l := range layers {
		if _, known := index.byBody[l.key()]; !known {
			index.byBody[l.key()] = i
		}
		names, isPlain := l.plainNames()
		if !isPlain {
			index.others = append(index.others, i)
		}
		for _, name := range names {
			index.byName[name] = append(index.byName[name], i)
		}
	}
	return index
}

// plainNames returns what an overlay defines, if its body is a set with no computed name.
func (l layer) plainNames() (names []string, isPlain bool) {
	body, _ := l.body.Node.(nixparse.Expr)
	set, ok := origin.Result(body).(*nixparse.Set)
	if !ok || l.overlay == nil {
		return nil, false
	}
	for _, binding := range set.Bindings {
		for _, attr := range binding.Declares() {
			if attr.Dynamic {
				return nil, false
			}
			names = append(names, attr.Name)
		}
	}
	return names, true
}

// layersFor returns the layers that may define a name, from the bottom up.
func (st *stack) layersFor(name string) []layer {
	layers := st.listedFor(name)
	for _, own := range st.running {
		if at := slices.IndexFunc(layers, own.isSame); at >= 0 {
			layers = slices.Clone(layers)
			layers[at] = own
		}
	}
	return layers
}

func (st *stack) listedFor(name string) []layer {
	if st.index == nil {
		return st.layers
	}
	positions := slices.Concat(st.index.byName[name], st.index.others)
	slices.Sort(positions)
	var layers []layer
	for _, at := range slices.Compact(positions) {
		// The part of a stack below an overlay has the index of the whole.
		if at < len(st.layers) {
			layers = append(layers, st.layers[at])
		}
	}
	return layers
}

// position returns where a layer lies in the stack, or -1.
func (st *stack) position(l layer) int {
	if st.index == nil {
		return slices.IndexFunc(st.layers, l.isSame)
	}
	if at, ok := st.index.byBody[l.key()]; ok && at < len(st.layers) {
		return at
	}
	return -1
}
