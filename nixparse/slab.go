package nixparse

import "slices"

// A slab hands out zeroed values from chunks that double in size. It keeps only the latest chunk,
// which after a few files is big enough for most.
type slab[T any] struct {
	chunk []T
	used  int
	// isReused is set from the second file on.
	isReused bool
}

const (
	firstChunk   = 4
	largestChunk = 1 << 14
	// A parser's first tree is often its only one, and is kept. Small chunks leave little of its memory unused.
	largestChunkOfFirstTree = 1 << 6
)

func (s *slab[T]) one() *T {
	if s.used == len(s.chunk) {
		s.grow(1)
	}
	s.used++
	return &s.chunk[s.used-1]
}

func (s *slab[T]) grow(need int) {
	largest := largestChunkOfFirstTree
	if s.isReused {
		largest = largestChunk
	}
	// Unlike make, Grow tells how far the allocator has rounded the size up.
	chunk := slices.Grow([]T(nil), max(need, firstChunk, min(2*len(s.chunk), largest)))
	s.chunk, s.used = chunk[:cap(chunk)], 0
}

func (s *slab[T]) reset() {
	s.isReused = s.chunk != nil
	clear(s.chunk[:s.used])
	s.used = 0
}

// A listSlab builds slices whose length is not known in advance. Those under way nest,
// so they share a stack.
type listSlab[T any] struct {
	slab[T]
	stack []T
}

// begin starts a list; its result is for end.
func (s *listSlab[T]) begin() int { return len(s.stack) }

func (s *listSlab[T]) add(item T) { s.stack = push(s.stack, item) }

func (s *listSlab[T]) end(begin int) []T {
	items := s.stack[begin:]
	if len(items) == 0 {
		return nil
	}
	if len(items) > len(s.chunk)-s.used {
		s.grow(len(items))
	}
	list := s.chunk[s.used:][:len(items):len(items)]
	if len(items) == 1 { // most lists, for which copy is slow
		list[0] = items[0]
	} else {
		copy(list, items)
	}
	s.used += len(items)
	s.stack = s.stack[:begin]
	return list
}

func (s *listSlab[T]) reset() {
	s.slab.reset()
	s.stack = s.stack[:0]
}

// push is append for a slice that may get huge. It doubles, where append would add a quarter at a
// time and leave four times the final size as garbage.
func push[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list)+firstChunk)
	}
	return append(list, item)
}

// slabs is the memory of a tree.
type slabs struct {
	vars           slab[Var]
	literals       slab[Literal]
	strings        slab[String]
	paths          slab[Path]
	texts          slab[Text]
	interpolations slab[Interpolation]
	lists          slab[List]
	sets           slab[Set]
	lets           slab[Let]
	assigns        slab[Assign]
	inherits       slab[Inherit]
	attrs          slab[Attr]
	selects        slab[Select]
	hasAttrs       slab[HasAttr]
	applies        slab[Apply]
	lambdas        slab[Lambda]
	params         slab[Param]
	formalSets     slab[Formals]
	formals        slab[Formal]
	withs          slab[With]
	asserts        slab[Assert]
	ifs            slab[If]
	unaries        slab[Unary]
	operations     slab[Operation]
	parens         slab[Paren]

	exprLists    listSlab[Expr]
	partLists    listSlab[Part]
	bindingLists listSlab[Binding]
	attrLists    listSlab[*Attr]
	formalLists  listSlab[*Formal]
}

func (s *slabs) reset() {
	for _, each := range [...]interface{ reset() }{
		&s.vars, &s.literals, &s.strings, &s.paths, &s.texts, &s.interpolations, &s.lists, &s.sets,
		&s.lets, &s.assigns, &s.inherits, &s.attrs, &s.selects, &s.hasAttrs, &s.applies, &s.lambdas,
		&s.params, &s.formalSets, &s.formals, &s.withs, &s.asserts, &s.ifs, &s.unaries, &s.operations,
		&s.parens, &s.exprLists, &s.partLists, &s.bindingLists, &s.attrLists, &s.formalLists,
	} {
		each.reset()
	}
}
