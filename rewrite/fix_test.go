package rewrite

import (
	"strings"
	"testing"

	"tflint/nixparse"
)

// bench is a file, and a fix in the making. Its methods find code by its text.
type bench struct {
	Editor
	t *testing.T
}

func parsed(t *testing.T, source string) *File {
	t.Helper()
	tree, err := nixparse.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return NewFile("a.nix", tree)
}

func planned(t *testing.T, file *File, plan func(bench)) *Fix {
	t.Helper()
	fix := new(Fix)
	plan(bench{fix.In(file), t})
	return fix
}

// first returns the first node of a type whose text starts with prefix.
func first[N nixparse.Node](b bench, prefix string) (found N) {
	done := false
	nixparse.Walk(b.file.Root, func(n nixparse.Node) bool {
		if candidate, ok := n.(N); ok && !done && strings.HasPrefix(b.file.Text(n), prefix) {
			found, done = candidate, true
		}
		return !done
	})
	if !done {
		b.t.Fatalf("%q has no %T %q", b.file.Source, found, prefix)
	}
	return found
}

func (b bench) expr(prefix string) nixparse.Expr       { return first[nixparse.Expr](b, prefix) }
func (b bench) x() nixparse.Expr                       { return first[*nixparse.Var](b, "x") }
func (b bench) binding(prefix string) nixparse.Binding { return first[nixparse.Binding](b, prefix) }

func applied(t *testing.T, source string, plan func(bench)) (string, error) {
	t.Helper()
	file := parsed(t, source)
	var batch Batch
	batch.Add(planned(t, file, plan))
	outcome, err := batch.Apply(file, new(nixparse.Parser))
	if err != nil {
		return "", err
	}
	return outcome.File.Source, nil
}

// wantEdits holds a plan to pairs of before and after, each with CRLF too.
func wantEdits(t *testing.T, plan func(bench), cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		for _, newline := range []string{"\n", "\r\n"} {
			source, want := strings.ReplaceAll(c[0], "\n", newline), strings.ReplaceAll(c[1], "\n", newline)
			if got, err := applied(t, source, plan); got != want {
				t.Errorf("%q\n got %q %v\nwant %q", source, got, err, want)
			}
		}
	}
}

// arguments drops and adds the arguments that it is given as "-a +b". New ones follow the first.
func arguments(changes string) func(bench) {
	return func(b bench) {
		list := first[*nixparse.Formals](b, "")
		for change := range strings.FieldsSeq(changes) {
			switch name := change[1:]; {
			case change[0] == '-':
				b.Remove(first[*nixparse.Formal](b, name))
			case len(list.Items) > 0:
				b.AddArgument(list, name, "", list.Items[0])
			default:
				b.AddArgument(list, name, "", nil)
			}
		}
	}
}

func TestAddArgument(t *testing.T) {
	wantEdits(t, arguments("+n"), [][2]string{
		{"{ }: 1", "{ n }: 1"},
		{"{}: 1", "{ n }: 1"},
		{"{ ... }: 1", "{ n, ... }: 1"},
		{"{ a }: 1", "{ a, n }: 1"},
		{"{ a, b }: 1", "{ a, n, b }: 1"},
		{"{a,b,...}: 1", "{a,n,b,...}: 1"},
		{"{ a ? 1, b }@args: 1", "{ a ? 1, n, b }@args: 1"},
		{"{ a\n, b\n}: 1", "{ a\n, n\n, b\n}: 1"},
		{"{ a # why\n, b\n}: 1", "{ a # why\n, n\n, b\n}: 1"},
		{"{ a\n}: 1", "{ a\n, n\n}: 1"},
		{"{\n  a,\n  b,\n}: 1", "{\n  a,\n  n,\n  b,\n}: 1"},
		{"{\n\ta, # why\n\tb\n}: 1", "{\n\ta, # why\n\tn,\n\tb\n}: 1"},
		{"{\n  a\n}: 1", "{\n  a,\n  n\n}: 1"},
		{"{ a,\n  b }: 1", "{ a,\n  n,\n  b }: 1"},
	})
	wantEdits(t, arguments("+m +n"), [][2]string{
		{"{ a }: 1", "{ a, m, n }: 1"},
		{"{\n  a,\n}: 1", "{\n  a,\n  m,\n  n,\n}: 1"},
	})
}

func TestDropArgument(t *testing.T) {
	wantEdits(t, arguments("-x"), [][2]string{
		{"{ x }: 1", "{ }: 1"},
		{"{ x, a }: 1", "{ a }: 1"},
		{"{ a, x }: 1", "{ a }: 1"},
		{"{ a, x ? null, ... }: 1", "{ a, ... }: 1"},
		{"{a,x,b}: 1", "{a,b}: 1"},
		{"{ x\n, a\n}: 1", "{ a\n}: 1"},
		{"{ a\n, x # why x\n, b\n}: 1", "{ a\n, b\n}: 1"},
		{"{ a\n, x, b\n}: 1", "{ a\n, b\n}: 1"},
		{"{\n  x,\n  a,\n}: 1", "{\n  a,\n}: 1"},
		{"{\n\ta,\n\tx\n}: 1", "{\n\ta,\n}: 1"},
	})
	wantEdits(t, arguments("-x -y"), [][2]string{
		{"{ x, y }: 1", "{ }: 1"},
		{"{ x, a, y }: 1", "{ a }: 1"},
		{"{ x\n, y\n, a\n}: 1", "{ a\n}: 1"},
	})
}

func TestReplaceArguments(t *testing.T) {
	wantEdits(t, arguments("-x -y +n"), [][2]string{
		{"{ a, x, y }: 1", "{ a, n }: 1"},
		{"{ x ? null, a, y, ... }: 1", "{ n, a, ... }: 1"},
		{"{ a\n, x\n, y\n}: 1", "{ a\n, n\n}: 1"},
		{"{\n  x,\n  a,\n  y,\n}: 1", "{\n  n,\n  a,\n}: 1"},
	})
	wantEdits(t, arguments("-x +m +n"), [][2]string{{"{ a, x }: 1", "{ a, n, m }: 1"}})
}

func TestBind(t *testing.T) {
	wantEdits(t, func(b bench) { b.BindBefore(b.binding("a"), "n", "n = 0;") }, [][2]string{
		{"{ a = 1; }", "{ n = 0; a = 1; }"},
		{"{\n  # About a.\n  a = 1;\n}", "{\n  n = 0;\n  # About a.\n  a = 1;\n}"},
		{"let a = 1;\nin a", "let n = 0;\n    a = 1;\nin a"},
	})
	wantEdits(t, func(b bench) { b.BindAfter(b.binding("a"), "n", "n = [\n  0\n];") }, [][2]string{
		{"{\n  a = 1; # why\n}", "{\n  a = 1; # why\n\n  n = [\n    0\n  ];\n}"},
		{"{\n\ta = 1;\n}", "{\n\ta = 1;\n\n\tn = [\n\t\t0\n\t];\n}"},
	})
	wantEdits(t, func(b bench) { b.BindIn(first[*nixparse.Set](b, ""), "n", "n = 0;") }, [][2]string{
		{"{}", "{ n = 0; }"},
		{"{ a = 1; }", "{ a = 1; n = 0; }"},
	})
	wantEdits(t, func(b bench) { b.BindAround(b.expr("[ 1"), "n", "n = 0;") }, [][2]string{
		{"a: [ 1 ]", "a: let n = 0; in [ 1 ]"},
		{"a:[ 1 ]", "a: let n = 0; in [ 1 ]"},
		{"a: a [ 1 ]", "a: a (let n = 0; in [ 1 ])"},
		{"a:\n[ 1 ]", "a:\nlet\n  n = 0;\nin\n[ 1 ]"},
	})
	wantEdits(t, func(b bench) { b.Remove(b.binding("a")); b.BindBefore(b.binding("a"), "n", "n = 0;") }, [][2]string{
		{"let a = 1; in 2", "let n = 0; in 2"},
	})
}

func TestRemove(t *testing.T) {
	wantEdits(t, func(b bench) { b.RemoveDefinition(first[*nixparse.Attr](b, "x")) }, [][2]string{
		{"{ a = 1; x = 2; }", "{ a = 1; }"},
		{"{\n  x = 2; # why x\n  a = 1;\n}", "{\n  a = 1;\n}"},
		{"{\n  a = 1;\n\n  x = 2;\n\n  b = 3;\n}", "{\n  a = 1;\n\n  b = 3;\n}"},
		{"{ inherit a x b; }", "{ inherit a b; }"},
		{"{ inherit (a) x; }", "{ }"},
		{"let x = 1; in 2", "2"},
		{"let\n  # Stays.\n\n  x = 1;\nin\n2", "# Stays.\n\n2"},
	})
	wantEdits(t, func(b bench) { b.Remove(first[*nixparse.String](b, "")) }, [][2]string{
		{`[ a "x" b ]`, "[ a b ]"},
		{`["x" b]`, "[b]"},
		{`[a"x"b]`, "[a b]"},
		{"[\n\ta\n\t\"x\"\n]", "[\n\ta\n]"},
		{`a + "x" + b`, "a + b"},
		{`"x" + b`, "b"},
		{`f (a + "x") b`, "f a b"},
		{`if c then a+"x"else b`, "if c then a else b"},
	})
	wantEdits(t, func(b bench) { b.Remove(b.expr("assert")) }, [][2]string{{"a:\nassert a;\n1", "a:\n1"}})
}

func TestReplace(t *testing.T) {
	wantEdits(t, func(b bench) { b.Replace(b.x(), "toString 1", Call) }, [][2]string{
		{"{ a = x; }", "{ a = toString 1; }"},
		{"[ x ]", "[ (toString 1) ]"},
		{"x.a", "(toString 1).a"},
		{"f x", "f (toString 1)"},
	})
	wantEdits(t, func(b bench) { b.Replace(b.expr("["), "null", Simple) }, [][2]string{
		{"if c then[ ]else 1", "if c then null else 1"},
		{"a:[ ]", "a: null"},
		{"[ /* why */ ]", "/* why */ null"},
	})
}

func TestNameCheck(t *testing.T) {
	for _, c := range []struct {
		source string
		plan   func(bench)
		want   string
	}{
		{"{ x }: x", arguments("-x"), "`x` on line 1 would change its meaning"},
		{"n: { a }: n", arguments("+n"), "`n` on line 1 would change its meaning"},
		{"{ a }: with a; n", arguments("+n"), "`n` on line 1 would change its meaning"},
		{"{ a }: map", arguments("+map"), "`map` on line 1 would change its meaning"},
		{"{ n }: 1", arguments("+n"), "would not parse"},
		{"x: x", func(b bench) { b.Replace(b.x(), "y", Simple) }, "`y` would be unbound"},
		{"x: [ 1 x ]", func(b bench) { b.Splice(at(b.x().Span().Start), "x") }, "no longer be read"},
		{"a: x: x", func(b bench) { b.Wrap(b.x(), "let x = a; in ", "", Open) }, "would change its meaning"},
		{"{ x }: x", func(b bench) { b.Rebind("x"); arguments("-x")(b) }, "would change its meaning"},
		{"x: x", func(b bench) { b.Replace(b.x(), "1", Simple); b.Replace(b.x(), "2", Simple) }, "overlap"},
	} {
		if got, err := applied(t, c.source, c.plan); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %q %v, want an error with %q", c.source, got, err, c.want)
		}
	}
	wantEdits(t, func(b bench) { b.Rebind("n"); arguments("+n")(b) }, [][2]string{{"n: { a }: n", "n: { a, n }: n"}})
}

func TestBatch(t *testing.T) {
	const source = "{ a, b }: let inherit (b) c; d = 1; in [ a ]"
	replace := func(prefix, code string) func(bench) {
		return func(b bench) { b.Replace(b.expr(prefix), code, Simple) }
	}
	bind := func(code string) func(bench) { return func(b bench) { b.BindAfter(b.binding("d"), "n", code) } }
	keep := func(b bench) { b.Keep(b.expr("[")) }
	removeC := func(b bench) { b.Remove(first[*nixparse.Attr](b, "c")) }
	for name, c := range map[string]struct {
		one, other func(bench)
		fit        bool
	}{
		"apart":                     {replace("a", "2"), replace("1", "2"), true},
		"the same edit":             {replace("a", "2"), replace("a", "2"), true},
		"one place":                 {replace("a", "2"), replace("a", "3"), false},
		"nested":                    {replace("[", "2"), replace("a", "3"), false},
		"both rely":                 {keep, keep, true},
		"one relies":                {keep, replace("a", "2"), false},
		"two arguments":             {arguments("+m"), arguments("+n"), true},
		"one name, one meaning":     {bind("n = 1;"), bind("n = 1;"), true},
		"one name, two meanings":    {bind("n = 1;"), bind("n = 2;"), false},
		"a binding in a let to go":  {bind("n = 1;"), replace("let", "2"), false},
		"the source of a name gone": {removeC, replace("b", "a"), false},
	} {
		for _, order := range [][2]func(bench){{c.one, c.other}, {c.other, c.one}} {
			file := parsed(t, source)
			var batch Batch
			if !batch.Add(planned(t, file, order[0])) || batch.Add(planned(t, file, order[1])) != c.fit {
				t.Errorf("%s: want the second fix to fit: %t", name, c.fit)
			}
			if _, err := batch.Apply(file, new(nixparse.Parser)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
