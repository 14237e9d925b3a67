package nixparse

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// Each want is line:column and the start of the message.
var errorCases = []struct{ source, want string }{
	{"", "1:1 the file is empty"},
	{" \n", "1:1 the file is empty"},
	{"# x\n/* y */", "1:1 the file holds only comments"},
	{"\xef\xbb\xbf{ }", "1:1 the file starts with a byte order mark"},
	{"\xff\xfe{\x00}\x00", "1:1 the file is encoded as UTF-16"},
	{"\xfe\xff\x00{\x00}", "1:1 the file is encoded as UTF-16"},
	{"{\x00}\x00", "1:1 the file is encoded as UTF-16"},
	{"l\x00e\x00t\x00", "1:1 the file is encoded as UTF-16"},
	{"\x00{\x00}", "1:1 the file is encoded as UTF-16"},
	{"{\n<<<<<<< ours\nx = 1;\n=======\nx = 2;\n>>>>>>> theirs\n}", "2:1 the file has a merge conflict marker"},
	{"x\r\n=======\r\ny", "2:1 the file has a merge conflict marker"},
	{"[ ''\n<<<<<<< ours\nx''\n=======\ny''\n>>>>>>> theirs\n]", "2:1 the file has a merge conflict marker"},
	{"''\n<<<<<<< a\n=======\n>>>>>>> b\n'' )", "5:4 unexpected ')', expected the end of the file"},

	{"x\u00a0y", "1:2 unexpected character U+00A0"},
	{"x \x1b", "1:3 unexpected character U+001B outside"},
	{"x \xe9", "1:3 unexpected byte 0xE9"},
	{"x & y", "1:3 unexpected character '&'"},
	{"'x'", "1:1 unexpected single quote"},
	{"[ \x00 ]", "1:3 unexpected NUL byte"},
	{"\"x\x00\"", "1:3 a string cannot hold a NUL byte"},
	{"9223372036854775808", "1:1 the integer '9223372036854775808' does not fit"},
	{"2.0e400", "1:1 the float '2.0e400' is out of range"},
	{"2.0e-310", "1:1 the float '2.0e-310' is out of range"},
	{"./x/ y", "1:1 the path has a trailing slash"},
	{"./${x}/", "1:1 the path has a trailing slash"},
	{"./x//y", "1:1 a path cannot hold '//'"},
	{"./x///${y}", "1:1 a path cannot hold '//'"},

	{"x /* y", "1:3 the comment opened by '/*' is never closed"},
	{"x \"y\\", "1:3 the string opened by \" is never closed"},
	{"x ''y'''", "1:3 the indented string opened by '' is never closed"},
	{"{\n  x = [ (y)\n\n", "2:12 unexpected end of file: the '[' at line 2, column 7 is never closed"},
	{"\"${x", "1:5 unexpected end of file: the '${' at line 1, column 2 is never closed"},
	{"(let x = 1; )", "1:13 unexpected ')', expected a binding or 'in' to close the 'let' at line 1, column 2"},
	{"[ (x ]", "1:6 unexpected ']', expected ')' to close the '(' at line 1, column 3"},
	{"{ x = 1\n  y = 2; }", "2:5 unexpected '=', expected ';' after the value of 'x' at line 1, column 3"},
	{"if x then y", "1:12 unexpected end of file, expected 'else' for the 'if' at line 1, column 1"},
	{"{ x, y z }: x", "1:8 unexpected 'z', expected ',' or '}'"},
	{"{ x y, z }: x", "1:5 unexpected 'y', expected ',' or '}'"},
	{"{ ..., x }: x", "1:6 unexpected ',', expected '}' after '...'"},
	{"x @ y: x", "1:5 unexpected 'y', expected '{' after '@'"},
	{"x + if y then z else w", "1:5 unexpected keyword 'if', expected an expression"},
	{"f let in x", "1:3 'let' needs parentheses here"},
	{"x == y != z", "1:8 '!=' cannot follow the operator before it"},
	{"x < y < z", "1:7 '<' cannot follow the operator before it"},
	{"x |> y <| z", "1:8 '<|' cannot follow the operator before it"},

	{"let ${x} = 1; in 1", "1:5 a dynamic attribute name is not allowed in 'let'"},
	{`{ inherit "${x}"; }`, "1:11 a dynamic attribute name is not allowed in 'inherit'"},
	{"{ x = 1;\n  \"x\" = 2; }", "2:3 the attribute 'x' is already defined at line 1, column 3"},
	{"let x.y = 1; x.z = 2; inherit x; in x", "1:31 the attribute 'x' is already defined at line 1, column 5"},
	{"{ x.y.z = 1; x = { y = { z = 2; }; }; }", "1:26 the attribute 'x.y.z' is already defined at line 1, column 7"},
	{"{ x = { } // { }; x.y = 1; }", "1:19 the attribute 'x' is already defined"},
	{"{ x = let { }; x.y = 1; }", "1:16 the attribute 'x' is already defined"},
	{"{ x.a = 1; x.${y} = { z = 1; z = 2; }; }", "1:30 the attribute 'z' is already defined"},
	{`{ "\n" = 1; "\n" = 2; }`, `1:13 the attribute '\n' is already defined`},
	{"{ x = 1;" + repeat(fewNames, " y%d = 1;") + "\n  x = 2; }", "2:3 the attribute 'x' is already defined at line 1, column 3"},
	{"{ x, y, x ? 1 }: x", "1:9 the function argument 'x' is already declared at line 1, column 3"},
	{"x @ { x }: x", "1:7 the function argument 'x' is already declared at line 1, column 1"},
}

func TestErrors(t *testing.T) {
	for _, c := range errorCases {
		file, err := Parse(c.source)
		failure, ok := errors.AsType[*Error](err)
		if !ok || file != nil || errors.Is(err, ErrLimit) {
			t.Errorf("%q: got %v, want a syntax error", c.source, err)
			continue
		}
		at := NewLines(c.source).Position(failure.Span.Start)
		if got := fmt.Sprintf("%d:%d %v", at.Line, at.Column, err); !strings.HasPrefix(got, c.want) {
			t.Errorf("%q:\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	// Each repeat of before and after adds one level.
	for _, c := range []struct{ before, middle, after string }{
		{"(", "f x.y + 1", ")"},
		{"[", "", "]"},
		{"{x=", "1", ";}"},
		{"let x=1;in ", "x", ""},
		{"let x=", "1", ";in x"},
		{"x: ", "x", ""},
		{"{x?", "1", "}:1"},
		{"with x;", "x", ""},
		{"assert x;", "x", ""},
		{"if x then y else ", "z", ""},
		{"!", "x", ""},
		{"- ", "x", ""},
		{"x.y or ", "z", ""},
		{`"${`, "x", `}"`},
		{"x.${", "x", "}"},
		{"", "x?y", "?y"},
	} {
		checkDepthLimit(t, func(depth int) string {
			return strings.Repeat(c.before, depth) + c.middle + strings.Repeat(c.after, depth)
		})
	}
	checkDepthLimit(t, func(depth int) string { return "{" + strings.Repeat("x.", depth-1) + "x=1;}" })
	checkDepthLimit(t, func(depth int) string { return "x" + strings.Repeat(".y", depth) })
	checkDepthLimit(t, func(depth int) string { return "1+1" + strings.Repeat("-1+1", depth)[:2*depth] })
	// A chain sinks what came before it, however deep that is already.
	checkDepthLimit(t, func(depth int) string {
		return strings.Repeat("(", depth-2) + "1" + strings.Repeat(")", depth-2) + "+1-1+1"
	})
}

func checkDepthLimit(t *testing.T, nest func(depth int) string) {
	t.Helper()
	if _, err := Parse(nest(MaxDepth)); err != nil {
		t.Errorf("%s at the limit: %v", nest(3), err)
	}
	if _, err := Parse(nest(MaxDepth + 1)); !errors.Is(err, ErrLimit) {
		t.Errorf("%s past the limit: %v", nest(3), err)
	}
}

func TestSizeLimit(t *testing.T) {
	// The parse ends at the first NUL.
	source := make([]byte, MaxSize+1)
	source[0] = '1'
	text := string(source)
	mustParse(t, text[:MaxSize])
	if _, err := Parse(text); !errors.Is(err, ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func TestNodeLimit(t *testing.T) {
	const source = "[ x /**/ \"y\" ]" // a list, a variable, a comment, a string and its text
	for room, want := range map[int]error{5: nil, 4: ErrLimit} {
		var p parser
		p.reset(source)
		p.nodes = MaxNodes - room
		if _, err := p.parse(); !errors.Is(err, want) {
			t.Errorf("with room for %d nodes: got %v, want %v", room, err, want)
		}
	}
}

func TestRunsAreFlat(t *testing.T) {
	const length = 5 * MaxDepth
	for _, separator := range []string{"+", "++", "//", " -> ", " |> ", " "} {
		file := mustParse(t, "1"+strings.Repeat(separator+"1", length))
		if got := len(children(file.Root)); got != length+1 {
			t.Errorf("%q: the root has %d children, want %d", separator, got, length+1)
		}
	}
}
