package nixparse

func (p *parser) set() Expr {
	n, start := p.new.sets.one(), p.start
	p.owners = push[Expr](p.owners, n)
	if p.kind != tokOpenBrace {
		keyword := p.span()
		n.Rec, n.OldLet = true, p.kind == tokLet
		p.next()
		if p.kind != tokOpenBrace && n.OldLet {
			fail(keyword, "'let' needs parentheses here, or a ';' is missing before it")
		} else if p.kind != tokOpenBrace {
			p.unexpected("'{' after 'rec'")
		}
	}
	n.Open = int32(p.start)
	outer := p.open()
	n.Bindings = p.bindings(n)
	p.close(outer, tokCloseBrace, "an attribute name or '}'")
	p.next()
	p.finish(&n.node, start)
	return n
}

func (p *parser) let() Expr {
	n, start := p.new.lets.one(), p.start
	p.owners = push[Expr](p.owners, n)
	outer := p.open()
	n.Bindings = p.bindings(n)
	p.close(outer, tokIn, "a binding or 'in'")
	for _, binding := range n.Bindings {
		if assign, ok := binding.(*Assign); ok && assign.Path[0].Dynamic {
			fail(assign.Path[0].span, "a dynamic attribute name is not allowed in 'let'")
		}
	}
	n.In = int32(p.start)
	p.descend()
	p.next()
	n.Body = adopt(n, p.expr())
	p.depth--
	p.finish(&n.node, start)
	return n
}

func (k tokenKind) beginsAttr() bool {
	return k == tokIdentifier || k == tokQuote || k == tokInterpolate || k == tokOr
}

func (p *parser) bindings(parent Node) []Binding {
	list := p.new.bindingLists.begin()
	for {
		switch {
		case p.kind.beginsAttr():
			p.new.bindingLists.add(p.assign(parent))
		case p.kind == tokInherit:
			p.new.bindingLists.add(p.inherit(parent))
		default:
			return p.new.bindingLists.end(list)
		}
	}
}

func (p *parser) assign(parent Node) Binding {
	n, start := p.new.assigns.one(), p.start
	n.parent, n.Path = parent, p.attrPath(n)
	// Each further name stands for a set around the value.
	implied := len(n.Path) - 1
	p.depth += implied
	p.reach(p.depth)
	p.expect(tokAssign, "'=' after the attribute name")
	n.Value = adopt(n, p.expr())
	p.depth -= implied
	if p.kind != tokSemicolon {
		path := Span{int32(start), n.Path[implied].span.End}
		p.unexpected("';' after the value of " + p.describe(path))
	}
	p.next()
	p.finish(&n.node, start)
	return n
}

func (p *parser) inherit(parent Node) Binding {
	n, start := p.new.inherits.one(), p.start
	p.next()
	if p.kind == tokOpenParen {
		n.From = p.paren()
		n.From.parent = n
	}
	list := p.new.attrLists.begin()
	for p.kind.beginsAttr() {
		name := p.attr(n)
		if name.Dynamic {
			fail(name.span, "a dynamic attribute name is not allowed in 'inherit'")
		}
		p.new.attrLists.add(name)
	}
	n.parent, n.Names = parent, p.new.attrLists.end(list)
	p.expect(tokSemicolon, "a name or ';' in 'inherit'")
	p.finish(&n.node, start)
	return n
}

func (p *parser) attrPath(parent Node) []*Attr {
	list := p.new.attrLists.begin()
	for length := 1; ; length++ {
		if length > MaxDepth {
			p.failTooDeep()
		}
		p.new.attrLists.add(p.attr(parent))
		if p.kind != tokDot {
			return p.new.attrLists.end(list)
		}
		p.next()
	}
}

func (p *parser) attr(parent Node) *Attr {
	n, start := p.new.attrs.one(), p.start
	n.parent = parent
	p.attrs = push(p.attrs, n)
	switch p.kind {
	case tokIdentifier, tokOr:
		n.Name = p.text()
		p.next()
	case tokQuote:
		n.Expr = adopt(n, p.str())
	case tokInterpolate:
		n.Expr = adopt(n, p.interpolated())
		p.next()
	default:
		p.unexpected("an attribute name")
	}
	if n.Expr != nil {
		name, static := p.staticName(n.Expr)
		n.Name, n.Dynamic = name, !static
	}
	p.finish(&n.node, start)
	return n
}

// staticName returns the value of e if Nix's parser takes e for one piece of text.
// Only such a name binds a variable or clashes with another.
func (p *parser) staticName(e Expr) (name string, static bool) {
	switch e := Unparen(e).(type) {
	case *Literal:
		if e.Kind == URI {
			return p.src[e.span.Start:e.span.End], true
		}
	case *String:
		if !e.Indented {
			return e.Constant()
		}
		count, only := 0, piece{}
		for each := range e.stripped() {
			count, only = count+1, each
		}
		if count == 1 && only.expr != nil {
			return p.staticName(only.expr)
		} else if count <= 1 {
			return only.text, true
		}
	}
	return "", false
}
