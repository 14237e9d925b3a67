package nixparse

import "strings"

// endsArgument reports whether the token from offset i on makes what stands before it a function's argument.
func (p *parser) endsArgument(i int) bool {
	c := p.peekByte(i)
	return c == ':' || c == '@'
}

// opensFormals reports whether the current brace opens an argument list and not a set.
func (p *parser) opensFormals() bool {
	i := p.peek(p.end)
	switch c := byteAt(p.src, i); {
	case c == '}':
		return p.endsArgument(i + 1)
	case identifierStart.has(c):
		end := identifierChar.skip(p.src, i)
		c = p.peekByte(end)
		// Two names in a row are an error either way, and most likely lack a comma.
		return c == ',' || c == '?' || c == '}' || identifierStart.has(c) && p.src[i:end] != "inherit"
	default:
		return strings.HasPrefix(p.src[i:], "...")
	}
}

func (p *parser) lambda() Expr {
	n, start := p.new.lambdas.one(), p.start
	if p.kind == tokIdentifier {
		n.Param = p.param(n)
	} else {
		n.Formals = p.formals(n)
	}
	if p.kind == tokAt {
		p.next()
		if n.Param == nil {
			n.Param = p.param(n)
		} else {
			n.Formals = p.formals(n)
		}
	}
	n.Colon = int32(p.start)
	p.descend()
	p.expect(tokColon, "':' after the function's arguments")
	p.checkFormals(n)
	n.Body = adopt(n, p.expr())
	p.depth--
	p.finish(&n.node, start)
	return n
}

func (p *parser) param(parent *Lambda) *Param {
	n, start := p.new.params.one(), p.start
	n.parent, n.Name = parent, p.text()
	p.expect(tokIdentifier, "a name after '@'")
	p.finish(&n.node, start)
	return n
}

func (p *parser) formals(parent *Lambda) *Formals {
	if p.kind != tokOpenBrace {
		p.unexpected("'{' after '@'")
	}
	n, start := p.new.formalSets.one(), p.start
	outer, list := p.open(), p.new.formalLists.begin()
	wanted := "an argument's name or '}'"
	for {
		if p.kind == tokEllipsis {
			n.Ellipsis, wanted = p.span(), "'}' after '...'"
			p.next()
			break
		}
		if p.kind != tokIdentifier {
			break
		}
		p.new.formalLists.add(p.formal(n))
		if p.kind != tokComma {
			wanted = "',' or '}'"
			break
		}
		p.next()
	}
	p.close(outer, tokCloseBrace, wanted)
	p.next()
	n.parent, n.Items = parent, p.new.formalLists.end(list)
	p.finish(&n.node, start)
	return n
}

func (p *parser) formal(parent *Formals) *Formal {
	n, start := p.new.formals.one(), p.start
	n.parent, n.Name = parent, p.text()
	p.next()
	if p.kind == tokQuestion {
		p.next()
		n.Default = adopt(n, p.expr())
	}
	p.finish(&n.node, start)
	return n
}
