package nixparse

type precedence uint8

// The precedences, loosest first.
const (
	precNone precedence = iota // not an infix operator
	precPipe
	precImplies
	precOr
	precAnd
	precEquality
	precComparison
	precUpdate
	precNot
	precSum
	precProduct
	precConcat
	precHasAttr
	precNegate
)

var infix = func() (table [256]precedence) {
	table[tokQuestion] = precHasAttr
	for op, prec := range map[Operator]precedence{
		PipeInto: precPipe, PipeFrom: precPipe, Implies: precImplies, Or: precOr, And: precAnd,
		Equal: precEquality, NotEqual: precEquality,
		Less: precComparison, LessEqual: precComparison, Greater: precComparison, GreaterEqual: precComparison,
		Update: precUpdate, Add: precSum, Subtract: precSum, Multiply: precProduct, Divide: precProduct,
		Concat: precConcat,
	} {
		table[operatorToken(op)] = prec
	}
	return table
}()

// chains reports whether operators of this precedence may follow each other at all.
func (prec precedence) chains() bool { return prec != precEquality && prec != precComparison }

// operation parses operands joined by operators that bind no more loosely than loosest.
func (p *parser) operation(loosest precedence) Expr {
	start, deepestBefore := p.start, p.deepest
	p.deepest = p.depth

	var left Expr
	switch p.kind {
	case operatorToken(Not):
		left = p.unary(Not, precNot)
	case operatorToken(Subtract):
		left = p.unary(Negate, precNegate)
	default:
		left = p.application()
	}

	for last := precNone; infix[p.kind] >= loosest; {
		prec := infix[p.kind]
		if prec == last && (prec == precPipe || !prec.chains()) {
			fail(p.span(), "%s cannot follow the operator before it without parentheses", quote(p.text()))
		}
		if last != precNone && prec >= last {
			// As in a + b - c, all that is parsed so far sinks by a level.
			p.reach(p.deepest + 1)
		}
		if p.kind == tokQuestion {
			left = p.hasAttr(left, start)
		} else {
			left = p.run(left, start)
		}
		last = prec
	}
	p.deepest = max(p.deepest, deepestBefore)
	return left
}

func (p *parser) unary(op Operator, prec precedence) Expr {
	n, start := p.new.unaries.one(), p.start
	p.descend()
	p.next()
	n.Op, n.Operand = op, adopt(n, p.operation(prec))
	p.depth--
	p.finish(&n.node, start)
	return n
}

// run parses the operands that follow first for as long as the operator stays the same.
func (p *parser) run(first Expr, start int) Expr {
	n, operator, prec := p.new.operations.one(), p.kind, infix[p.kind]
	list := p.new.exprLists.begin()
	p.new.exprLists.add(adopt(n, first))
	for more := true; more; more = p.kind == operator && prec.chains() {
		p.next()
		p.new.exprLists.add(adopt(n, p.operation(prec+1)))
	}
	n.Op, n.Operands = Operator(operator-tokOperator), p.new.exprLists.end(list)
	p.finish(&n.node, start)
	return n
}

func (p *parser) hasAttr(subject Expr, start int) Expr {
	n := p.new.hasAttrs.one()
	p.next()
	n.Subject, n.Path = adopt(n, subject), p.attrPath(n)
	p.finish(&n.node, start)
	return n
}
