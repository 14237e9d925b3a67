package nixparse

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// outline writes a tree as Type(children), and leaves as their source.
func outline(file *File, n Node) string {
	label := strings.TrimPrefix(fmt.Sprintf("%T", n), "*nixparse.")
	var parts []string
	for _, child := range children(n) {
		parts = append(parts, outline(file, child))
	}
	switch n := n.(type) {
	case *Var, *Param:
		return file.Text(n)
	case *Text:
		return "«" + n.Raw + "»"
	case *Literal:
		label, parts = []string{"Int", "Float", "URI", "SearchPath", "CurPos"}[n.Kind], []string{file.Text(n)}
	case *Attr:
		if !n.Dynamic {
			return "." + n.Name
		}
	case *Formal:
		label = n.Name
	case *Unary:
		label = operatorText[n.Op]
	case *Operation:
		label = operatorText[n.Op]
	}
	return label + "(" + strings.Join(parts, " ") + ")"
}

var operatorText = strings.Fields("|> <| -> || && == != < <= > >= // ! + - * / ++ -")

func children(n Node) (nodes []Node) {
	Walk(n, func(each Node) bool {
		if each != n {
			nodes = append(nodes, each)
		}
		return each == n
	})
	return nodes
}

var treeCases = []struct{ source, want string }{
	// The longest token wins.
	{"8/4", "Path(«8/4»)"},
	{"8/ 4", "/(Int(8) Int(4))"},
	{"8 /4", "Apply(Int(8) Path(«/4»))"},
	{"x.y+z/w", "Path(«x.y+z/w»)"},
	{"x'/y", "Apply(x' Path(«/y»))"},
	{"x//y", "//(x y)"},
	{"x/*c*/y", "Apply(x y)"},
	{"~/x", "Path(«~/x»)"},
	{"x/${y}.z/${w}", "Path(«x/» Interpolation(y) «.z/» Interpolation(w))"},
	{"./x//${y}", "Path(«./x//» Interpolation(y))"},
	{"f<x/y>z", "Apply(f SearchPath(<x/y>) z)"},
	{"x<y", "<(x y)"},
	{"p->q", ">(p- q)"},
	{"f:g", "URI(f:g)"},
	{"f_:g", "Lambda(f_ g)"},
	{"x_+y:z", "+(x_ URI(y:z))"},
	{"[ 2. .25 2.e-1 02.5 2e1 ]", "List(Float(2.) Float(.25) Float(2.e-1) Int(02) Float(.5) Int(2) e1)"},
	{"[ 0.0e-999 9223372036854775807 ]", "List(Float(0.0e-999) Int(9223372036854775807))"},
	{"x # c\ry", "Apply(x y)"},
	{"x\x00 ) (", "x"},
	{"__curPos.__curPos", "Select(CurPos(__curPos) .__curPos)"},

	// Strings.
	{`""`, "String()"},
	{`"$${x}\${y}$$${z}$"`, `String(«$${x}\${y}$$» Interpolation(z) «$»)`},
	{`"${ { } /* } */ }${"${x}"}"`, "String(Interpolation(Set()) Interpolation(String(Interpolation(x))))"},
	{"''\n ''${x}'''${y}''\\${z}''", "String(«\n ''${x}'''» Interpolation(y) «''\\${z}»)"},
	{"'''${x}'$''", "String(«'» Interpolation(x) «'$»)"},

	// Operators.
	{"x ++ y ++ z", "++(x y z)"},
	{"x + y + z - w + v", "+(-(+(x y z) w) v)"},
	{"x -> y || z && w == v < u // t", "->(x ||(y &&(z ==(w <(v //(u t))))))"},
	{"x ++ y * z + w // v", "//(+(*(++(x y) z) w) v)"},
	{"!x + y // z", "//(!(+(x y)) z)"},
	{"x * !y + z", "*(x !(+(y z)))"},
	{"-f x ? y ? z.w", "HasAttr(HasAttr(-(Apply(f x)) .y) .z .w)"},
	{"x |> f y |> g", "|>(x Apply(f y) g)"},
	{"f <| g <| x -> y", "<|(f g ->(x y))"},
	{"s.x or f y", "Apply(Select(s .x f) y)"},
	{"f g or", "Apply(f Apply(g or))"},

	// Functions and the other keywords.
	{"{}: {}", "Lambda(Formals() Set())"},
	{"all @ { x, y ? z: z, ... }: x", "Lambda(all Formals(x() y(Lambda(z z))) x)"},
	{"{ /**/ x /**/ } # c\n @ all : x", "Lambda(Formals(x()) all x)"},
	{"with x; assert y; if z then w else (v)", "With(x Assert(y If(z w Paren(v))))"},
	{"let x.or = y; inherit (z) w; in v", "Let(Assign(.x .or y) Inherit(Paren(z) .w) v)"},
	{"[ let { body = x; } rec { } ]", "List(Set(Assign(.body x)) Set())"},

	// Static and dynamic names.
	{`x."\ty".${("z")}.${u:v}.${''w''}.${''  ${"t"}''}`, "Select(x .\ty .z .u:v .w .t)"},
	{`x."${"y"}".${z}`, "Select(x Attr(String(Interpolation(String(«y»)))) Attr(z))"},
	{"x.${''y''$''}", "Select(x Attr(String(«y''$»)))"},
}

func mustParse(tb testing.TB, source string) *File {
	tb.Helper()
	file, err := Parse(source)
	if err != nil {
		tb.Fatalf("%.80q: %v", source, err)
	}
	return file
}

func TestTrees(t *testing.T) {
	for _, c := range treeCases {
		file := mustParse(t, c.source)
		if got := outline(file, file.Root); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestOffsetsAndComments(t *testing.T) {
	file := mustParse(t, "{ ... } : # one\r\nlet in rec /* two */ { } #")
	function := file.Root.(*Lambda)
	let := function.Body.(*Let)
	if set := let.Body.(*Set); function.Formals.Ellipsis != (Span{2, 5}) || function.Colon != 8 || let.In != 21 || set.Open != 38 {
		t.Errorf("ellipsis %v, colon %d, in %d, brace %d", function.Formals.Ellipsis, function.Colon, let.In, set.Open)
	}
	if want := []Span{{10, 15}, {28, 37}, {42, 43}}; !slices.Equal(file.Comments, want) {
		t.Errorf("comments are %v, want %v", file.Comments, want)
	}
}

func TestMerges(t *testing.T) {
	file := mustParse(t, "{ a.b.c = 1; x = 1; a = ({ b.d = 2; e = 3; }); }")
	var got [][]int32
	for _, names := range file.Merges {
		var starts []int32
		for _, name := range names {
			starts = append(starts, name.Span().Start)
		}
		got = append(got, starts)
	}
	if want := [][]int32{{2, 20}, {4, 27}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReusedParser(t *testing.T) {
	var parser Parser
	for i, c := range treeCases {
		if _, err := parser.Parse(errorCases[i%len(errorCases)].source); err == nil {
			t.Fatalf("%q was parsed", errorCases[i%len(errorCases)].source)
		}
		file, err := parser.Parse(c.source)
		if err != nil || outline(file, file.Root) != c.want {
			t.Fatalf("%q: a reused parser gives another result; error: %v", c.source, err)
		}
		checkTree(t, file)
	}
}

func TestReusedParserAllocatesOnlyTheFile(t *testing.T) {
	var parser Parser
	source := packageSource(1)
	allocations := testing.AllocsPerRun(100, func() {
		if _, err := parser.Parse(source); err != nil {
			t.Fatal(err)
		}
	})
	// The race detector keeps the compiler from saving two more.
	if allocations > 4 {
		t.Errorf("%v allocations for each file", allocations)
	}
}

func TestConstant(t *testing.T) {
	for source, want := range map[string]string{
		`""`:                           "",
		`"\n\r\t\x\"\\\${$$"`:          "\n\r\tx\"\\${$$",
		"\"1\r2\r\n3\\\r\n\"":          "1\n2\n3\r\n",
		"''  \n  x\n\n    y\n      ''": "x\n\n  y\n",
		"'' x\n  y''":                  "x\n y",
		"''\t\n  x''":                  "\t\n  x",
		"''\r\n  x\r\n''":              "\r\n  x\r\n",
		"''\n    x\n  ''\\ty\n''":      "  x\n\ty\n",
		"''\n  x''\\n   y''":           "x\n y",
		`''''${x}'''\n$$''`:            `${x}''\n$$`,
		"''$'x'$y''":                   "$'x'$y",
		"''   ''":                      "",
	} {
		if got, ok := mustParse(t, source).Root.(*String).Constant(); !ok || got != want {
			t.Errorf("%q: got %q, %v; want %q", source, got, ok, want)
		}
	}
	for _, source := range []string{`"${"x"}"`, `''x${y}''`} {
		if got, ok := mustParse(t, source).Root.(*String).Constant(); ok {
			t.Errorf("%q has the constant value %q", source, got)
		}
	}
}

func TestIsIdentifier(t *testing.T) {
	for name, want := range map[string]bool{
		"x": true, "_": true, "x-1'": true, "true": true, "inherits": true,
		"": false, "1x": false, "-x": false, "x.y": false, "é": false, "or": false, "in": false, "__curPos": false,
	} {
		if IsIdentifier(name) != want {
			t.Errorf("IsIdentifier(%q) is %v", name, !want)
		}
	}
}

func TestLines(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		text := "é\tx" + end + end + "yz" + end
		lines := NewLines(text)
		for offset, want := range map[int]Position{
			0: {1, 1}, 3: {1, 4}, 4: {1, 5}, 4 + len(end): {2, 1}, strings.Index(text, "z"): {3, 2}, len(text): {4, 1},
		} {
			if got := lines.Position(int32(offset)); got != want {
				t.Errorf("%q at %d: got %v, want %v", text, offset, got, want)
			}
		}
		for i, want := range []string{"é\tx", "", "yz", "", ""} {
			if line := lines.Line(i + 1); text[line.Start:line.End] != want {
				t.Errorf("%q: line %d is %v, want %q", text, i+1, line, want)
			}
		}
	}
	file := mustParse(t, "\n\n  x")
	if got := file.Position(file.Root.Span().Start); got != (Position{3, 3}) {
		t.Errorf("the root is at %v", got)
	}
}
