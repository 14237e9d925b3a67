package nixparse

// An attribute may be defined several times if every definition is a set: a literal, or the one
// that a longer path implies. The sets then merge, at any depth, and their attributes may clash in
// turn. Whether a literal is the whole value is known only after it, so the check follows the
// parse. It goes from outer sets to inner ones and looks at each name once.

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
)

// A definition is a static name in an attribute path or an inherit.
type definition struct {
	name  *Attr
	next  int32 // how far on the next definition of this name is, or 0
	index int16 // of name in its attribute path
	again bool  // an earlier definition has this name
}

type nameChecker struct {
	definitions []definition // a stack: those of a merged set lie above those of the set around it
	merges      [][]*Attr
	slots       []int32
}

func (c *nameChecker) reset() { c.definitions, c.merges = c.definitions[:0], c.merges[:0] }

func (p *parser) checkAttributes() {
	for _, owner := range p.owners {
		switch owner := owner.(type) {
		case *Let:
			p.names.add(owner.Bindings)
		case *Set:
			if !owner.merged {
				p.names.add(owner.Bindings)
			}
		}
		p.checkDefinitions(0, nil)
	}
}

func (c *nameChecker) add(bindings []Binding) {
	for _, binding := range bindings {
		switch binding := binding.(type) {
		case *Assign:
			c.addName(binding.Path[0], 0)
		case *Inherit:
			for _, name := range binding.Names {
				c.addName(name, 0)
			}
		}
	}
}

func (c *nameChecker) addName(name *Attr, index int16) {
	if !name.Dynamic {
		c.definitions = push(c.definitions, definition{name: name, index: index})
	}
}

// checkDefinitions checks and pops the definitions from base on, which make up the set at the path within.
func (p *parser) checkDefinitions(base int, within []string) {
	c := &p.names
	own := c.definitions[base:]
	c.findRepeats(len(own), func(i int) string { return own[i].name.Name }, func(earlier, later int) {
		own[earlier].next, own[later].again = int32(later-earlier), true
	})
	for i := range own {
		if own[i].next != 0 && !own[i].again {
			within = append(within, own[i].name.Name)
			p.merge(own[i:], within)
			within = within[:len(within)-1]
		}
	}
	c.definitions = c.definitions[:base]
}

// merge joins own[0] with the later definitions of its name.
func (p *parser) merge(own []definition, path []string) {
	c := &p.names
	base, list := len(c.definitions), p.new.attrLists.begin()
	for i, step := 0, 1; step != 0; i += step {
		d := own[i]
		step = int(d.next)
		p.new.attrLists.add(d.name)
		if !c.addMembers(d) {
			first, second := own[0].name.span, own[max(i, int(own[0].next))].name.span
			fail(second, "the attribute %s is already defined at %s", quote(strings.Join(path, ".")), p.place(first))
		}
	}
	c.merges = append(c.merges, p.new.attrLists.end(list))
	p.checkDefinitions(base, path)
}

// addMembers adds the definitions within d, or reports that d is no set.
func (c *nameChecker) addMembers(d definition) (isSet bool) {
	assign, ok := d.name.parent.(*Assign)
	if !ok {
		return false
	}
	if next := d.index + 1; int(next) < len(assign.Path) {
		c.addName(assign.Path[next], next)
		return true
	}
	set, ok := Unparen(assign.Value).(*Set)
	if !ok || set.OldLet {
		return false
	}
	set.merged = true
	c.add(set.Bindings)
	return true
}

func (p *parser) checkFormals(function *Lambda) {
	if function.Formals == nil {
		return
	}
	clash := func(name string, first, second Span) {
		if first.Start > second.Start {
			first, second = second, first
		}
		second.End = second.Start + int32(len(name))
		fail(second, "the function argument %s is already declared at %s", quote(name), p.place(first))
	}
	items := function.Formals.Items
	p.names.findRepeats(len(items), func(i int) string { return items[i].Name }, func(earlier, later int) {
		clash(items[later].Name, items[earlier].span, items[later].span)
	})
	if param := function.Param; param != nil {
		if i := slices.IndexFunc(items, func(f *Formal) bool { return f.Name == param.Name }); i >= 0 {
			clash(param.Name, items[i].span, param.span)
		}
	}
}

var nameSeed = maphash.MakeSeed()

// findRepeats calls repeat for each of n names that has come before, with the latest place where it did.
func (c *nameChecker) findRepeats(n int, name func(int) string, repeat func(earlier, later int)) {
	if n <= fewNames {
		findRepeatsAmongFew(n, name, repeat)
		return
	}
	// An open hash table of indexes plus one, at most half full. Unlike a map, it costs
	// no more to empty than the set at hand is large.
	size := 2 << bits.Len(uint(n))
	c.slots = append(c.slots[:0], make([]int32, size)...)
	for i := range n {
		text := name(i)
		slot := int(maphash.String(nameSeed, text)) & (size - 1)
		for ; c.slots[slot] != 0; slot = (slot + 1) & (size - 1) {
			if earlier := int(c.slots[slot]) - 1; name(earlier) == text {
				repeat(earlier, i)
				break
			}
		}
		c.slots[slot] = int32(i + 1)
	}
}

// fewNames is the most names that are compared with each other without a table. Most sets have no more.
const fewNames = 24

func findRepeatsAmongFew(n int, name func(int) string, repeat func(earlier, later int)) {
	// A name whose length and last byte are new needs no comparison.
	var seen [256]bool
	for later := range n {
		text := name(later)
		mark := byte(len(text))*29 + byteAt(text, len(text)-1)
		for earlier := later - 1; seen[mark] && earlier >= 0; earlier-- {
			if name(earlier) == text {
				repeat(earlier, later)
				break
			}
		}
		seen[mark] = true
	}
}
