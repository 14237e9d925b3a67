package nixparse

import (
	"slices"
	"sync"
)

// A slab hands out zeroed values from chunks. Those of a small tree double in size, so that little
// of its memory is unused. A large tree takes whole blocks, which parsers hand on to each other:
// in a run over nixpkgs, a few large trees would otherwise be a quarter of all garbage.
type slab[T any] struct {
	chunk []T
	used  int
	// blocks are those that the tree has taken from the pool. The chunk may be one of them.
	blocks []*block[T]
}

const (
	firstChunk = 4
	blockSize  = 128
)

type block[T any] [blockSize]T

// spareBlocks maps a nil *T to the *sync.Pool of its zeroed blocks.
var spareBlocks sync.Map

func spareBlocksOf[T any]() *sync.Pool {
	pool, known := spareBlocks.Load((*T)(nil))
	if !known {
		pool, _ = spareBlocks.LoadOrStore((*T)(nil), &sync.Pool{New: func() any { return new(block[T]) }})
	}
	return pool.(*sync.Pool)
}

func (s *slab[T]) one() *T {
	if s.used == len(s.chunk) {
		s.grow(1)
	}
	s.used++
	return &s.chunk[s.used-1]
}

func (s *slab[T]) grow(need int) {
	if size := max(firstChunk, 2*len(s.chunk)); size < blockSize || need > blockSize {
		// Unlike make, Grow tells how far the allocator has rounded the size up.
		s.chunk = slices.Grow([]T(nil), max(need, min(size, blockSize)))
		s.chunk = s.chunk[:cap(s.chunk)]
	} else {
		next := spareBlocksOf[T]().Get().(*block[T])
		s.chunk, s.blocks = next[:], append(s.blocks, next)
	}
	s.used = 0
}

// reset keeps the latest chunk, which after a few files is big enough for most.
func (s *slab[T]) reset() {
	if len(s.blocks) > 0 {
		s.giveBack()
	}
	clear(s.chunk[:s.used])
	s.used = 0
}

// giveBack hands on all blocks but the chunk.
func (s *slab[T]) giveBack() {
	for _, b := range s.blocks {
		if &b[0] != &s.chunk[0] {
			*b = block[T]{}
			spareBlocksOf[T]().Put(b)
		}
	}
	s.blocks = nil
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
