package nixparse

// Span is a half-open range of byte offsets into the source.
type Span struct{ Start, End int32 }

// Contains reports whether inner lies wholly within s.
func (s Span) Contains(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

// Node is any part of the syntax tree. A node's span holds the spans of its children.
type Node interface {
	Span() Span
	// Parent is nil for the root expression.
	Parent() Node
	base() *node
}

// Expr is a node that has a value.
type Expr interface {
	Node
	isExpr()
}

// Binding is an *Assign or an *Inherit.
type Binding interface {
	Node
	// Declares returns the names that the binding adds to its let or set, dynamic ones included.
	Declares() []*Attr
}

// Part is a *Text or an *Interpolation, within a string or a path.
type Part interface {
	Node
	isPart()
}

type node struct {
	span   Span
	parent Node
}

func (n *node) Span() Span   { return n.span }
func (n *node) Parent() Node { return n.parent }
func (n *node) base() *node  { return n }

type expr struct{ node }

func (*expr) isExpr() {}

// Var is a variable, `true`, `false` and `null` included.
type Var struct {
	expr
	Name string
}

// LiteralKind tells the literals without parts from each other.
type LiteralKind uint8

// The kinds of Literal.
const (
	Int        LiteralKind = iota
	Float                  // 1.5
	URI                    // https://nixos.org
	SearchPath             // <nixpkgs>
	CurPos                 // __curPos
)

// Literal is a one-token value; its text is in the source.
type Literal struct {
	expr
	Kind LiteralKind
}

// String is a double-quoted or an indented string. Text parts are never empty or adjacent.
type String struct {
	expr
	Indented bool
	Parts    []Part
}

// Path is a path literal such as ./a or ./a/${b}.nix. Its first part is a *Text.
type Path struct {
	expr
	Parts []Part
}

// Text is a run of literal source in a string or path, with escapes and indentation as written.
type Text struct {
	node
	Raw string
}

// Interpolation is `${Expr}`.
type Interpolation struct {
	node
	Expr Expr
}

func (*Text) isPart()          {}
func (*Interpolation) isPart() {}

// List is `[ Items ]`.
type List struct {
	expr
	Items []Expr
}

// Set is `{ Bindings }`, `rec { Bindings }` or the old `let { Bindings }`, which is also Rec.
type Set struct {
	expr
	Rec      bool
	OldLet   bool
	merged   bool  // its names were checked with those of another definition
	Open     int32 // offset of the opening brace
	Bindings []Binding
}

// Let is `let Bindings in Body`.
type Let struct {
	expr
	Bindings []Binding
	In       int32 // offset of the keyword
	Body     Expr
}

// Assign is `Path = Value;`, the semicolon included.
type Assign struct {
	node
	Path  []*Attr
	Value Expr
}

// Inherit is `inherit Names;` or `inherit (From) Names;`, the semicolon included.
type Inherit struct {
	node
	From  *Paren // nil in the first form
	Names []*Attr
}

// Declares returns the first name of the path.
func (a *Assign) Declares() []*Attr { return a.Path[:1] }

// Declares returns all the names.
func (i *Inherit) Declares() []*Attr { return i.Names }

// Attr is one attribute name: a, "a" or ${e}.
type Attr struct {
	node
	// Name is the decoded name, unless it is Dynamic.
	Name    string
	Dynamic bool
	// Expr is the quoted string or the expression inside ${ }; nil for a plain identifier.
	Expr Expr
}

// Select is `Subject.Path`, or `Subject.Path or Default`.
type Select struct {
	expr
	Subject Expr
	Path    []*Attr
	Default Expr
}

// HasAttr is `Subject ? Path`.
type HasAttr struct {
	expr
	Subject Expr
	Path    []*Attr
}

// Apply is `Func Args[0] Args[1] …`.
type Apply struct {
	expr
	Func Expr
	Args []Expr
}

// Lambda is `Param: Body`, `Formals: Body`, or both joined by an @.
type Lambda struct {
	expr
	Param   *Param
	Formals *Formals
	Colon   int32 // offset of the colon
	Body    Expr
}

// Param is the name of a function's whole argument.
type Param struct {
	node
	Name string
}

// Formals is an argument list, `{ a, b ? 1, ... }`, braces included.
type Formals struct {
	node
	Items    []*Formal
	Ellipsis Span // empty if there is none
}

// Formal is `Name` or `Name ? Default`, without a comma.
type Formal struct {
	node
	Name    string
	Default Expr
}

// With is `with Subject; Body`.
type With struct {
	expr
	Subject Expr
	Body    Expr
}

// Assert is `assert Cond; Body`.
type Assert struct {
	expr
	Cond Expr
	Body Expr
}

// If is `if Cond then Then else Else`.
type If struct {
	expr
	Cond, Then, Else Expr
}

// Operator is a unary or binary operator.
type Operator uint8

// The operators.
const (
	PipeInto     Operator = iota // |>
	PipeFrom                     // <|
	Implies                      // ->
	Or                           // ||
	And                          // &&
	Equal                        // ==
	NotEqual                     // !=
	Less                         // <
	LessEqual                    // <=
	Greater                      // >
	GreaterEqual                 // >=
	Update                       // //
	Not                          // !
	Add                          // +
	Subtract                     // -
	Multiply                     // *
	Divide                       // /
	Concat                       // ++
	Negate                       // unary -
)

// Unary is `!Operand` or `-Operand`.
type Unary struct {
	expr
	Op      Operator
	Operand Expr
}

// Operation is a run of one binary operator, `a ++ b ++ c`. Keeping the run flat keeps the tree
// shallow however long it is; the operator's associativity says how it groups.
type Operation struct {
	expr
	Op       Operator
	Operands []Expr
}

// Paren is `(Expr)`.
type Paren struct {
	expr
	Expr Expr
}
