package scope_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tflint/nixparse"
	"tflint/nixparse/scope"
)

func parse(tb testing.TB, source string) (*nixparse.File, *scope.Table) {
	tb.Helper()
	file, err := nixparse.Parse(source)
	if err != nil {
		tb.Fatalf("%.80q: %v", source, err)
	}
	return file, scope.New(file)
}

// nodeAt returns the innermost node of type N that starts where text first occurs.
func nodeAt[N nixparse.Node](t *testing.T, file *nixparse.File, text string) (found N) {
	t.Helper()
	seen := false
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		if typed, ok := n.(N); ok && int(n.Span().Start) == strings.Index(file.Source, text) {
			found, seen = typed, true
		}
		return true
	})
	if !seen {
		t.Fatalf("no %T at %q", found, text)
	}
	return found
}

// In these, ? marks a reference and ! the declaration or the with that it resolves to.
// Without a !, it is undefined.
var resolveCases = []string{
	"?x",
	"x: !x: ?x",
	"{ a ^ ?x, !x }: 1",
	"{ a ^ ?x }@!x: 1",
	"{ ... }: ?x",
	"let a = ?x; !x = 1; in a",
	`let !"x".a = 1; x.b = 2; in ?x`,
	`let !${"x"} = 1; in ?x`,
	"let { !x = 1; body = ?x; }",
	"{ x = 1; a = ?x; }",
	"rec { a.x = 1; a.b = ?x; }",
	`rec { "${"x"}" = 1; a = ?x; }`,
	"rec { !x = 1; ${?x} = 2; }",
	"!true: ?true",
	"!x: [ (x: let x.a = 1; x.b = 1; in 1) ?x (x: 1) ]",
	"!x: rec { x = 1; }.${?x}",
	"!with { }; [ (with { }; 1) ?x ]",

	"!x: let inherit ?x; in 1",
	"!x: rec { inherit ?x; }",
	"x: let inherit !x; in ?x",
	"x: rec { !x = 1; a = { inherit ?x; }; }",
	"x: let inherit (?x) !x; in 1",
	"!x: { inherit (?x) x; }",
	"!with { }; let inherit ?x; in 1",

	"!x: with { }; ?x",
	"with { }; !with { }; ?x",
	"!with { }; with ?x; 1",
	"with ?x; 1",

	"{ a = rec { !x = 1; }; a.b = ?x; }",
	"x: { a = (rec { b = ?x; }); a.!x = 1; }",
	"x: { a = rec { b = ?x; }; a = { inherit !x; }; }",
	"!x: { a = rec { }; a = { inherit ?x; }; }",
	"{ a = rec { }; a = { b = ?x; }; a = { !x = 1; }; }",
	"{ a = rec { !x = 1; }; a.${?x} = 1; }",
	"{ a = rec { !x = 1; }; a.b.c = { d = ?x; }; }",
	"{ a = rec { x = 1; b = rec { !x = 2; }; }; a.b.c = ?x; }",
	"{ a = rec { !x = 1; b = rec { }; }; a.b.c = ?x; }",
	"{ a = { b = rec { !x = 1; }; }; a = { b.c = ?x; }; }",
	"let a = rec { !x = 1; }; a.b = ?x; in 1",
	"{ a.b = 1; a = rec { x = 1; c = ?x; }; }",
	"{ a = { }; a = rec { x = 1; }; a.c = ?x; }",
	"{ a = rec { x = 1; }; a.b = 1; c = ?x; }",
	"{ a = rec { x = 1; }; ${toString 1}.a.b = ?x; }",
}

func TestResolve(t *testing.T) {
	// Large scopes are indexed and long climbs are cut short, so each case is also tried with those.
	variants := []*strings.Replacer{
		strings.NewReplacer(),
		strings.NewReplacer("let {", "let {", "rec {", "rec {"+repeat(100, "p%d=1;"), "let ", "let "+repeat(100, "p%d=1;"),
			"{ a ^", "{"+repeat(100, "p%d,")+" a ^"),
		strings.NewReplacer("inherit ?x", "inherit ?x", "?x", repeat(300, "(p: ")+"?x"+repeat(300, ")")),
	}
	for _, marked := range resolveCases {
		for i, variant := range variants {
			source := variant.Replace(marked)
			ref := strings.Index(strings.ReplaceAll(source, "!", ""), "?")
			want := strings.Index(strings.ReplaceAll(source, "?", ""), "!")
			_, table := parse(t, strings.NewReplacer("?", "", "!", "", "^", "?").Replace(source))
			got := -2
			for _, each := range table.References() {
				if resolution := table.Resolve(each); int(each.Span().Start) == ref {
					got = target(resolution)
				}
			}
			if got != want {
				t.Errorf("%s (variant %d): resolves to offset %d, want %d", marked, i, got, want)
			}
		}
	}
}

func target(r scope.Resolution) int {
	switch {
	case r.Undefined():
		return -1
	case r.With != nil:
		return int(r.With.Span().Start)
	case r.Binding != nil:
		return int(r.Binding.Decl.Span().Start)
	}
	return -3
}

func TestGlobalsBeatWith(t *testing.T) {
	file, table := parse(t, "with { }; 1")
	with := file.Root.(*nixparse.With)
	for name, global := range map[string]bool{
		"null": true, "toString": true, "__foldl'": true, "fetchurl": false, "__map": false, "__curPos": false,
	} {
		if got := table.Lookup(with.Body, name); got.Global != global || (got.With == with) == global {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestLookupAtABinding(t *testing.T) {
	file, table := parse(t, "x: let a = 1; inherit x; in { s = rec { y = 1; }; s.b = 2; }")
	let := nodeAt[*nixparse.Let](t, file, "let")
	for _, binding := range let.Bindings {
		if got := table.Lookup(binding, "x").Binding; got == nil || got != table.Declared(let, "x") {
			t.Errorf("%s sees %+v", file.Text(binding), got)
		}
	}
	if got := table.Lookup(let, "x").Binding; got == nil || got.Owner != file.Root {
		t.Errorf("the let sees %+v", got)
	}
	got := table.Lookup(nodeAt[*nixparse.Assign](t, file, "s.b"), "y").Binding
	if got == nil || got.Owner != nodeAt[*nixparse.Set](t, file, "rec") {
		t.Errorf("s.b sees %+v", got)
	}
}

func TestDefinitions(t *testing.T) {
	for _, source := range []string{
		"rec { x.a = 1; y = 1; x = { }; x.b = 1; }",
		"rec { x.a = 1; y = 1; x = { }; x.b = 1;" + repeat(100, "p%d=1;") + "}",
		"{ s = rec { x.a = 1; y = 1; }; s.x = { }; s = { x.b = 1; }; }",
	} {
		file, table := parse(t, source)
		set := nodeAt[*nixparse.Set](t, file, "rec")
		want := scope.Binding{Name: "x", Owner: set, Decl: nodeAt[*nixparse.Attr](t, file, "x.a"), Definitions: 3}
		if x, y := table.Declared(set, "x"), table.Declared(set, "y"); *x != want || y.Definitions != 1 || table.Declared(set, "a") != nil {
			t.Errorf("%.60s: x is %+v and y is %+v", source, x, y)
		}
	}
}

func TestEnclosingWith(t *testing.T) {
	file, table := parse(t, "with a; [ (with b; c) ]")
	outer, inner := nodeAt[*nixparse.With](t, file, "with a"), nodeAt[*nixparse.With](t, file, "with b")
	for at, want := range map[nixparse.Node]*nixparse.With{
		inner.Body: inner, inner.Subject: outer, inner: outer, outer.Subject: nil, outer: nil,
	} {
		if table.EnclosingWith(at) != want {
			t.Errorf("wrong with around %s", file.Text(at))
		}
	}
}

func TestReferences(t *testing.T) {
	file, table := parse(t, "x: [ x { inherit y x; inherit (z) w; } (x: x.v) ]")
	check := func(refs []nixparse.Node, want ...string) {
		t.Helper()
		var got []string
		for _, ref := range refs {
			got = append(got, fmt.Sprint(scope.Name(ref), ref.Span().Start))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	check(table.References(), "x5", "y17", "x19", "z31", "x43")
	check(table.Uses(table.Declared(file.Root, "x")), "x5", "x19")
	for i := range 20 { // past the point where Named builds an index
		check(table.Named("x"), "x5", "x19", "x43")
		check(table.Named(fmt.Sprint("absent", i)))
	}
	check(table.Named("z"), "z31")
	check(table.Named("w"))
}

// repeat joins count copies of pattern, each with its number for any %d.
func repeat(count int, pattern string) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(pattern, "%d", fmt.Sprint(i)))
	}
	return out.String()
}

// BenchmarkResolve resolves every reference of a file with a new table.
func BenchmarkResolve(b *testing.B) {
	run := func(name, source string) {
		b.Run(name, func(b *testing.B) {
			file, _ := parse(b, source)
			b.ReportAllocs()
			for b.Loop() {
				table := scope.New(file)
				for _, ref := range table.References() {
					table.Resolve(ref)
				}
			}
		})
	}
	run("package", "{ stdenv, "+repeat(10, "input%d, ")+"}: stdenv.mkDerivation rec { "+repeat(10, "attr%d = true; ")+
		"src = [ attr1 attr2 "+repeat(10, "input%d ")+"]; meta = with stdenv.lib; { license = licenses.mit; }; }")
	for _, n := range []int{5_000, 50_000} {
		run(fmt.Sprint("bindings/", n), "x: let "+repeat(n, "a%d = [ x b%d ]; b%d = 1;")+" in 1")
		run(fmt.Sprint("formals/", n), "{"+repeat(n, "a%d,")+"}: ["+repeat(n, "a%d ")+"]")
	}
	for _, n := range []int{999, 9_990} {
		run(fmt.Sprint("deep/", n), "x: with x; "+repeat(n, "let a%d = [ x y true ]; in ")+"1")
		run(fmt.Sprint("deep and wide/", n), "{"+repeat(n, "a%d,")+"}: "+repeat(n, "let b = 1; in ")+"["+repeat(n, "a%d ")+"]")
	}
}
