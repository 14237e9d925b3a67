package nixparse

// Parse parses src. An error is always an *Error.
func Parse(src string) (*File, error) { return new(Parser).Parse(src) }

// Parser parses one file after another in the same memory. The zero value is ready for use.
type Parser struct {
	// OnName, if not nil, is called with each identifier, and with each run of text in a string
	// that is short enough to serve as a name.
	OnName func(name string)

	state parser
}

// Parse is like the function Parse, but it invalidates the File that it returned before,
// with all its nodes.
func (p *Parser) Parse(src string) (*File, error) {
	p.state.reset(src)
	p.state.onName = p.OnName
	return p.state.parse()
}

// Release invalidates the File that Parse returned last, so that other parsers can use its memory.
func (p *Parser) Release() { p.state.reset("") }

// parser is a recursive descent. Each method starts at the first token of what it parses and
// leaves the lexer at the token after it.
type parser struct {
	lexer
	new  slabs
	file *File

	opener  Span // the innermost bracket or let that is still open
	depth   int  // the levels of nesting around the current token
	deepest int  // the greatest depth within the operation under way

	vars   []*Var
	attrs  []*Attr
	owners []Expr // each *Set and *Let, outer before inner
	names  nameChecker
}

func (p *parser) reset(src string) {
	// The memory of one huge file should not stay claimed for the rest of a run.
	const mostNodesKept = 1 << 20
	if p.nodes > mostNodesKept {
		*p = parser{}
	}
	p.lexer = lexer{src: src, comments: p.comments[:0]}
	p.new.reset()
	p.opener, p.depth, p.deepest = Span{}, 0, 0
	p.vars, p.attrs, p.owners = p.vars[:0], p.attrs[:0], p.owners[:0]
	p.names.reset()
}

func (p *parser) parse() (file *File, err error) {
	defer func() {
		cause := recover()
		if failure, ok := cause.(*Error); ok {
			err = rootCause(p.src, p.start, failure)
		} else if cause != nil {
			panic(cause)
		}
	}()
	if len(p.src) > MaxSize {
		failLimit(Span{}, "the file is larger than %d MiB, which is the limit", MaxSize>>20)
	}
	p.next()
	root := p.expr()
	// In UTF-16, `let …` would pass for the variable l and a NUL that ends the file.
	if _, isVar := root.(*Var); p.kind != tokEOF || isVar && isUTF16(p.src) {
		p.unexpected("the end of the file")
	}
	p.checkAttributes()
	if p.file == nil {
		p.file = new(File)
	}
	*p.file = File{Source: p.src, Root: root, Comments: p.comments, Vars: p.vars, Attrs: p.attrs, Merges: p.names.merges}
	return p.file, nil
}

// finish gives a node its span, from start to the end of the last token taken.
func (p *parser) finish(n *node, start int) {
	n.span = spanOf(start, p.lastEnd)
	p.countNode()
}

// adopt makes e a child of parent.
func adopt(parent Node, e Expr) Expr {
	e.base().parent = parent
	return e
}

func (p *parser) expect(kind tokenKind, wanted string) {
	if p.kind != kind {
		p.unexpected(wanted)
	}
	p.next()
}

// descend enters a level of nesting. The caller leaves it by lowering depth.
func (p *parser) descend() {
	p.depth++
	p.reach(p.depth)
}

func (p *parser) reach(depth int) {
	p.deepest = max(p.deepest, depth)
	if depth > MaxDepth {
		p.failTooDeep()
	}
}

func (p *parser) failTooDeep() {
	failLimit(p.span(), "the code is nested more than %d levels deep, which is the limit", MaxDepth)
}

// open takes an opening token and returns the one around it, for close.
func (p *parser) open() (outer Span) {
	outer, p.opener = p.opener, p.span()
	p.descend()
	p.next()
	return outer
}

// close checks that the current token is the closing one, but does not take it: in a string,
// what follows is no token.
func (p *parser) close(outer Span, kind tokenKind, wanted string) {
	if p.kind != kind {
		p.unexpected(wanted + " to close the " + p.describe(p.opener))
	}
	p.opener = outer
	p.depth--
}

// expr parses any expression.
func (p *parser) expr() Expr {
	switch p.kind {
	case tokIdentifier:
		if p.endsArgument(p.end) {
			return p.lambda()
		}
	case tokOpenBrace:
		if p.opensFormals() {
			return p.lambda()
		}
	case tokLet:
		if p.peekByte(p.end) != '{' {
			return p.let()
		}
	case tokWith:
		n := p.new.withs.one()
		n.Subject, n.Body = p.prefixed(n, "';' after the subject of 'with'")
		return n
	case tokAssert:
		n := p.new.asserts.one()
		n.Cond, n.Body = p.prefixed(n, "';' after the condition of 'assert'")
		return n
	case tokIf:
		return p.conditional()
	default:
	}
	return p.operation(precPipe)
}

// prefixed parses `keyword head; body`.
func (p *parser) prefixed(n Expr, semicolon string) (head, body Expr) {
	start := p.start
	p.descend()
	p.next()
	head = adopt(n, p.expr())
	p.expect(tokSemicolon, semicolon)
	body = adopt(n, p.expr())
	p.depth--
	p.finish(n.base(), start)
	return head, body
}

func (p *parser) conditional() Expr {
	n, start, keyword := p.new.ifs.one(), p.start, p.span()
	branch := func(kind tokenKind, wanted string) Expr {
		if p.kind != kind {
			p.unexpected(wanted + " for the " + p.describe(keyword))
		}
		p.next()
		return adopt(n, p.expr())
	}
	p.descend()
	p.next()
	n.Cond = adopt(n, p.expr())
	n.Then = branch(tokThen, "'then'")
	n.Else = branch(tokElse, "'else'")
	p.depth--
	p.finish(&n.node, start)
	return n
}

// application parses an operand and the arguments that follow it.
func (p *parser) application() Expr {
	start := p.start
	function := p.selection()
	if !p.kind.beginsOperand() {
		return function
	}
	n := p.new.applies.one()
	n.Func, n.Args = adopt(n, function), p.selections(n)
	p.finish(&n.node, start)
	return n
}

func (p *parser) selections(parent Node) []Expr {
	list := p.new.exprLists.begin()
	for p.kind.beginsOperand() {
		p.new.exprLists.add(adopt(parent, p.selection()))
	}
	return p.new.exprLists.end(list)
}

// selection parses what can be a list element or an argument.
func (p *parser) selection() Expr {
	start := p.start
	subject := p.simple()
	switch p.kind {
	case tokDot:
		n := p.new.selects.one()
		p.next()
		n.Subject, n.Path = adopt(n, subject), p.attrPath(n)
		if p.kind == tokOr {
			p.descend()
			p.next()
			n.Default = adopt(n, p.selection())
			p.depth--
		}
		p.finish(&n.node, start)
		return n
	case tokOr: // `f or` calls f with a variable named or
		n := p.new.applies.one()
		n.Func, n.Args = adopt(n, subject), []Expr{adopt(n, p.variable())}
		p.finish(&n.node, start)
		return n
	default:
		return subject
	}
}

func (p *parser) simple() Expr {
	switch p.kind {
	case tokIdentifier:
		if p.text() == curPos {
			return p.literal(CurPos)
		}
		return p.variable()
	case tokInt:
		return p.literal(Int)
	case tokFloat:
		return p.literal(Float)
	case tokURI:
		return p.literal(URI)
	case tokSearchPath:
		return p.literal(SearchPath)
	case tokPath:
		return p.path()
	case tokQuote, tokIndentedQuote:
		return p.str()
	case tokOpenParen:
		return p.paren()
	case tokOpenBracket:
		return p.list()
	case tokOpenBrace, tokRec, tokLet:
		return p.set()
	default:
		p.unexpected("an expression")
		return nil
	}
}

func (p *parser) variable() Expr {
	n, start := p.new.vars.one(), p.start
	n.Name = p.text()
	p.vars = push(p.vars, n)
	p.next()
	p.finish(&n.node, start)
	return n
}

func (p *parser) literal(kind LiteralKind) Expr {
	n, start := p.new.literals.one(), p.start
	n.Kind = kind
	p.next()
	p.finish(&n.node, start)
	return n
}

func (p *parser) paren() *Paren {
	n, start := p.new.parens.one(), p.start
	outer := p.open()
	n.Expr = adopt(n, p.expr())
	p.close(outer, tokCloseParen, "')'")
	p.next()
	p.finish(&n.node, start)
	return n
}

func (p *parser) list() Expr {
	n, start := p.new.lists.one(), p.start
	outer := p.open()
	n.Items = p.selections(n)
	p.close(outer, tokCloseBracket, "']'")
	p.next()
	p.finish(&n.node, start)
	return n
}
