package nixparse

import "strings"

// str parses a string of either kind.
func (p *parser) str() Expr {
	n, start, opening := p.new.strings.one(), p.start, p.span()
	n.Indented = p.kind == tokIndentedQuote
	list := p.new.partLists.begin()
	for {
		var end int
		if n.Indented {
			end = indentedTextEnd(p.src, p.end)
		} else {
			end = quotedTextEnd(p.src, p.end)
		}
		switch {
		case end >= len(p.src) && n.Indented:
			fail(opening, "the indented string opened by '' is never closed")
		case end >= len(p.src):
			fail(opening, `the string opened by " is never closed`)
		case p.src[end] == 0:
			fail(spanOf(end, end+1), "a string cannot hold a NUL byte")
		}
		p.addText(n, p.end, end)
		if p.src[end] != '$' {
			p.end = end + int(opening.End-opening.Start)
			break
		}
		p.addInterpolation(n, end)
	}
	n.Parts = p.new.partLists.end(list)
	p.next()
	p.finish(&n.node, start)
	return n
}

// quotedTextEnd returns the offset of the first closing quote, interpolation or unescaped NUL from i on.
func quotedTextEnd(src string, i int) int {
	for {
		i = stopsQuoted.find(src, i)
		switch c, following := byteAt(src, i), byteAt(src, i+1); {
		case c == '"', c == 0, c == '$' && following == '{':
			return i
		case c == '\\', c == '$' && following == '$':
			i += 2
		default:
			i++
		}
	}
}

// indentedTextEnd is quotedTextEnd for indented strings.
func indentedTextEnd(src string, i int) int {
	for {
		i = stopsIndented.find(src, i)
		switch c, following := byteAt(src, i), byteAt(src, i+1); {
		case c == 0, c == '$' && following == '{':
			return i
		case c != following:
			i++
		case c == '$':
			i += 2
		default:
			switch escaped := byteAt(src, i+2); {
			case escaped == '\\' && i+3 < len(src):
				i += 4
			case escaped == '$', escaped == '\'':
				i += 3
			default:
				return i
			}
		}
	}
}

func (p *parser) path() Expr {
	n, start := p.new.paths.one(), p.start
	// Nix's lexer cuts a path between two slashes, and its grammar takes just one such cut
	// before the first interpolation, and none without one.
	if _, rest, cut := strings.Cut(p.text(), "//"); cut {
		if !startsInterpolation(p.src, p.end) || strings.Contains("/"+rest, "//") {
			fail(p.span(), "a path cannot hold '//'; for the operator, put spaces around it")
		}
	}
	list := p.new.partLists.begin()
	p.addText(n, start, p.end)
	for startsInterpolation(p.src, p.end) {
		p.addInterpolation(n, p.end)
		end := pathTextEnd(p.src, p.end)
		p.addText(n, p.end, end)
		p.end = end
	}
	if p.src[p.end-1] == '/' {
		fail(spanOf(start, p.end), "the path has a trailing slash")
	}
	n.Parts = p.new.partLists.end(list)
	p.next()
	p.finish(&n.node, start)
	return n
}

func (p *parser) addText(parent Node, start, end int) {
	if start == end {
		return
	}
	n := p.new.texts.one()
	n.span, n.parent, n.Raw = spanOf(start, end), parent, p.src[start:end]
	p.countNode()
	p.new.partLists.add(n)
	// Hashes, URLs and scripts are longer.
	const longestName = 48
	if p.onName != nil && len(n.Raw) <= longestName {
		p.onName(n.Raw)
	}
}

// addInterpolation parses the interpolation at start, and leaves the lexer at its closing brace.
func (p *parser) addInterpolation(parent Node, start int) {
	n := p.new.interpolations.one()
	p.start, p.end = start, start+len("${")
	n.Expr = adopt(n, p.interpolated())
	n.span, n.parent = spanOf(start, p.end), parent
	p.countNode()
	p.new.partLists.add(n)
}

// interpolated parses `${ e }`, and leaves the lexer at the closing brace.
func (p *parser) interpolated() Expr {
	outer := p.open()
	e := p.expr()
	p.close(outer, tokCloseBrace, "'}'")
	return e
}
