package nixparse

// Walk calls visit for n and then, unless that returns false, walks n's children in source order.
// It does nothing if n is nil.
func Walk(n Node, visit func(Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	switch n := n.(type) {
	case *String:
		walkEach(visit, n.Parts...)
	case *Path:
		walkEach(visit, n.Parts...)
	case *Interpolation:
		Walk(n.Expr, visit)
	case *List:
		walkEach(visit, n.Items...)
	case *Set:
		walkEach(visit, n.Bindings...)
	case *Let:
		walkEach(visit, n.Bindings...)
		Walk(n.Body, visit)
	case *Assign:
		walkEach(visit, n.Path...)
		Walk(n.Value, visit)
	case *Inherit:
		if n.From != nil {
			Walk(n.From, visit)
		}
		walkEach(visit, n.Names...)
	case *Attr:
		Walk(n.Expr, visit)
	case *Select:
		Walk(n.Subject, visit)
		walkEach(visit, n.Path...)
		Walk(n.Default, visit)
	case *HasAttr:
		Walk(n.Subject, visit)
		walkEach(visit, n.Path...)
	case *Apply:
		Walk(n.Func, visit)
		walkEach(visit, n.Args...)
	case *Lambda:
		walkLambda(n, visit)
	case *Formals:
		walkEach(visit, n.Items...)
	case *Formal:
		Walk(n.Default, visit)
	case *With:
		walkEach(visit, n.Subject, n.Body)
	case *Assert:
		walkEach(visit, n.Cond, n.Body)
	case *If:
		walkEach(visit, n.Cond, n.Then, n.Else)
	case *Unary:
		Walk(n.Operand, visit)
	case *Operation:
		walkEach(visit, n.Operands...)
	case *Paren:
		Walk(n.Expr, visit)
	}
}

func walkEach[N Node](visit func(Node) bool, nodes ...N) {
	for _, n := range nodes {
		Walk(n, visit)
	}
}

func walkLambda(n *Lambda, visit func(Node) bool) {
	switch {
	case n.Formals == nil:
		walkEach[Node](visit, n.Param, n.Body)
	case n.Param == nil:
		walkEach[Node](visit, n.Formals, n.Body)
	case n.Param.span.Start < n.Formals.span.Start:
		walkEach[Node](visit, n.Param, n.Formals, n.Body)
	default:
		walkEach[Node](visit, n.Formals, n.Param, n.Body)
	}
}

// Unparen returns e without the parentheses around it.
func Unparen(e Expr) Expr {
	for {
		paren, ok := e.(*Paren)
		if !ok {
			return e
		}
		e = paren.Expr
	}
}

// Outermost climbs from e for as long as the parent is a T, and returns where it stops.
// Outermost[*Paren] is the reverse of Unparen, and Outermost[*Lambda] gives the curried function of a body.
func Outermost[T Expr](e Expr) Expr {
	for {
		parent, ok := e.Parent().(T)
		if !ok {
			return e
		}
		e = parent
	}
}
