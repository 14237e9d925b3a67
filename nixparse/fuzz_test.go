package nixparse

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func FuzzParse(f *testing.F) {
	for _, c := range treeCases {
		f.Add(c.source)
	}
	for _, c := range errorCases {
		f.Add(c.source)
	}
	f.Add(packageSource(1))
	var reused Parser
	f.Fuzz(func(t *testing.T, source string) {
		file, err := reused.Parse(source)
		if err == nil {
			checkTree(t, file)
			return
		}
		failure, ok := errors.AsType[*Error](err)
		if !ok || failure.Span.Start > failure.Span.End || !spanOf(0, len(source)).Contains(failure.Span) {
			t.Fatalf("bad error %#v", err)
		}
		if failure.Message == "" || strings.ContainsFunc(failure.Message, unicode.IsControl) {
			t.Fatalf("bad message %q", failure.Message)
		}
	})
}

// checkTree holds a tree to all that the package promises of it.
func checkTree(t *testing.T, file *File) {
	t.Helper()
	c := treeCheck{T: t, file: file, comments: file.Comments}
	root := file.Root.Span()
	if outside := c.bare(0, root.Start); outside != "" || file.Root.Parent() != nil {
		t.Fatalf("before the root: %q and the parent %v", outside, file.Root.Parent())
	}
	c.node(file.Root)
	if outside := c.bare(root.End, int32(len(file.Source))); outside != "" && outside[0] != 0 {
		t.Fatalf("after the root: %q", outside)
	}
	if len(c.comments) > 0 || !slices.Equal(c.vars, file.Vars) || !slices.Equal(c.attrs, file.Attrs) {
		t.Fatal("the file's comments, variables or attribute names are not those of its tree")
	}
}

type treeCheck struct {
	*testing.T
	file     *File
	comments []Span // not yet passed
	vars     []*Var
	attrs    []*Attr
}

// bare returns the source between two offsets without spaces and comments.
func (c *treeCheck) bare(from, to int32) string {
	var text []byte
	for from < to {
		if len(c.comments) > 0 && c.comments[0].Start == from && c.comments[0].End <= to {
			from, c.comments = c.comments[0].End, c.comments[1:]
			continue
		}
		if b := c.file.Source[from]; !strings.ContainsRune(" \t\r\n", rune(b)) {
			text = append(text, b)
		}
		from++
	}
	return string(text)
}

// node checks that the children of n lie in order within it, with just n's own punctuation around them.
func (c *treeCheck) node(n Node) {
	switch n := n.(type) {
	case *Literal:
		return
	case *Text:
		if n.Raw == "" || n.Raw != c.file.Text(n) {
			c.Fatalf("the text %q is at %q", n.Raw, c.file.Text(n))
		}
		return
	case *Var:
		c.vars = append(c.vars, n)
	case *Attr:
		c.attrs = append(c.attrs, n)
	case *String:
		n.Constant()
	}
	got, done := "", n.Span().Start
	for _, child := range children(n) {
		if span := child.Span(); child.Parent() != n || span.Start < done || span.Start >= span.End || span.End > n.Span().End {
			c.Fatalf("%T at %v is no proper child of %T at %v", child, span, n, n.Span())
		}
		got += c.bare(done, child.Span().Start) + "§"
		c.node(child)
		done = child.Span().End
	}
	got += c.bare(done, n.Span().End)
	if want := skeleton(n); strings.Replace(got, ",}", "}", 1) != want {
		c.Fatalf("%T at %v reads %q, want %q", n, n.Span(), got, want)
	}
}

// skeleton returns the tokens of n, with a § for each child.
func skeleton(n Node) string {
	each := func(count int, separator string) string {
		return strings.TrimSuffix(strings.Repeat("§"+separator, count), separator)
	}
	either := func(condition bool, yes, no string) string { return map[bool]string{true: yes, false: no}[condition] }
	switch n := n.(type) {
	case *Var:
		return n.Name
	case *Param:
		return n.Name
	case *String:
		quotes := either(n.Indented, "''", `"`)
		return quotes + each(len(n.Parts), "") + quotes
	case *Path:
		return each(len(n.Parts), "")
	case *Interpolation:
		return "${§}"
	case *List:
		return "[" + each(len(n.Items), "") + "]"
	case *Set:
		return either(n.OldLet, "let", either(n.Rec, "rec", "")) + "{" + each(len(n.Bindings), "") + "}"
	case *Let:
		return "let" + each(len(n.Bindings), "") + "in§"
	case *Assign:
		return each(len(n.Path), ".") + "=§;"
	case *Inherit:
		return "inherit" + either(n.From != nil, "§", "") + each(len(n.Names), "") + ";"
	case *Attr:
		return either(n.Expr == nil, n.Name, either(n.Expr != nil && n.Expr.Span() == n.Span(), "§", "${§}"))
	case *Select:
		return "§." + each(len(n.Path), ".") + either(n.Default != nil, "or§", "")
	case *HasAttr:
		return "§?" + each(len(n.Path), ".")
	case *Apply:
		return "§" + each(len(n.Args), "")
	case *Lambda:
		return either(n.Param != nil && n.Formals != nil, "§@§:§", "§:§")
	case *Formals:
		return "{" + each(len(n.Items), ",") + either(n.Ellipsis == Span{}, "", either(n.Items == nil, "...", ",...")) + "}"
	case *Formal:
		return n.Name + either(n.Default != nil, "?§", "")
	case *With:
		return "with§;§"
	case *Assert:
		return "assert§;§"
	case *If:
		return "if§then§else§"
	case *Unary:
		return operatorText[n.Op] + "§"
	case *Operation:
		return each(len(n.Operands), operatorText[n.Op])
	case *Paren:
		return "(§)"
	}
	return "an unknown node"
}
