package rewrite_test

import (
	"strings"
	"testing"

	"tflint/nixparse"
	"tflint/rewrite"
)

// marked finds the node of a type that starts with the first occurrence of some code outside a comment.
func marked[N nixparse.Node](file *rewrite.File, code string) (found N) {
	done := false
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		if node, ok := n.(N); ok && !done && strings.HasPrefix(file.Text(n), code) {
			found, done = node, true
		}
		return !done
	})
	return found
}

type change func(rewrite.Editor, *rewrite.File)

func TestCommentsAndLayout(t *testing.T) {
	var (
		element   change = func(e rewrite.Editor, f *rewrite.File) { e.Discard(marked[*nixparse.Var](f, "old")) }
		moved     change = func(e rewrite.Editor, f *rewrite.File) { e.Remove(marked[*nixparse.Var](f, "old")) }
		argument  change = func(e rewrite.Editor, f *rewrite.File) { e.Remove(marked[*nixparse.Formal](f, "old")) }
		binding   change = func(e rewrite.Editor, f *rewrite.File) { e.RemoveDefinition(marked[*nixparse.Attr](f, "old")) }
		assertion change = func(e rewrite.Editor, f *rewrite.File) { e.Remove(marked[*nixparse.Assert](f, "assert")) }
		redefine  change = func(e rewrite.Editor, f *rewrite.File) {
			e.Redefine(marked[*nixparse.Attr](f, "old"), "new", "new = 2;")
		}
		merge change = func(e rewrite.Editor, f *rewrite.File) {
			e.RemoveDefinition(marked[*nixparse.Attr](f, "old"))
			e.RemoveDefinition(marked[*nixparse.Attr](f, "other"))
			e.BindAfter(marked[nixparse.Binding](f, "old"), "new", "new = 2;")
		}
		after change = func(e rewrite.Editor, f *rewrite.File) {
			e.BindAfter(marked[nixparse.Binding](f, "old"), "new", "new = [\n  2\n];")
		}
		around change = func(e rewrite.Editor, f *rewrite.File) {
			e.BindAround(marked[*nixparse.List](f, "["), "new", "new = [\n  2\n];")
		}
		simplify change = func(e rewrite.Editor, f *rewrite.File) {
			e.Replace(marked[*nixparse.Apply](f, "old"), "new", rewrite.Simple)
		}
	)
	// A | stands for the end of a line.
	tests := []struct {
		name, before, after string
		change              change
	}{
		{"next has its own", "[|  # for x|  old|  # for y|  b|]", "[|  # for y|  b|]", element},
		{"none follows", "[|  a|  # for x|  old|]", "[|  a|]", element},
		{"blank line follows", "[|  a|  # for x|  old||  b|]", "[|  a||  b|]", element},
		{"names it", "[|  # old is for x|  old|  b|]", "[|  b|]", element},
		{"heading", "[|  # GPU things|  old|  b|]", "[|  # GPU things|  b|]", element},
		{"names both", "[|  # old needs b|  old|  b|]", "[|  # old needs b|  b|]", element},
		{"disabled code", "[|  # a|  old|]", "[|  # a|]", element},
		{"continued remark", "[|  a # this is|    # a long one|  old|]", "[|  a # this is|    # a long one|]", element},
		{"code that lives on", "[|  a|  # for x|  old|]", "[|  a|  # for x|]", moved},
		{"argument after a comma", "{ a|  # for x|, old|}: a", "{ a|}: a", argument},
		{"argument before a comma", "{|  # for x|  old,|  # for y|  a,|}: a", "{|  # for y|  a,|}: a", argument},
		{"heading of arguments", "{ a|# GPU things|, old, b|}: a", "{ a|# GPU things|, b|}: a", argument},
		{"last of a let", "let|  # for x|  old = 1; # old is soon gone|in|2", "2", binding},
		{"inherit", "{|  a = 1;|  # for x|  inherit old;|}", "{|  a = 1;|}", binding},
		{"left by a let", "let|  # a = 1;|  old = 1;|in|2", "# a = 1;|2", binding},
		{"remark on an element", "[|  old # keep sorted|  b|]", "[|  # keep sorted|  b|]", element},
		{"remark that names it", "[|  old # old is for x|  b|]", "[|  b|]", element},
		{"remark that names another too", "b: [|  old # old needs b|  b|]", "b: [|  # old needs b|  b|]", element},
		{"task that names it", "[|  old # TODO: test without old|]", "[|  # TODO: test without old|]", element},
		{"task above", "[|  a|  # TODO: add tests|  old|]", "[|  a|  # TODO: add tests|]", element},
		{"suppression", "[|  old # tflint-nix: ignore a-rule|  b|]", "[|  b|]", element},
		{"suppression for the file", "[|  old # tflint-nix: ignore-file a-rule|  b|]", "[|  # tflint-nix: ignore-file a-rule|  b|]", element},
		{"remark on an argument", "{|  old, # keep sorted|  a,|}: a", "{|  # keep sorted|  a,|}: a", argument},
		{"remark after a leading comma", "{ a|, old # keep sorted|, b|}: a", "{ a|# keep sorted|, b|}: a", argument},
		{"remark on the first argument", "{ old # keep sorted|, a|}: a", "{ # keep sorted|a|}: a", argument},
		{"remark in a default", "{|  old ? /* see docs */ null,|  a,|}: a", "{|  /* see docs */|  a,|}: a", argument},
		{"remark on a binding", "{|  old = 1; # keep sorted|  a = 1;|}", "{|  # keep sorted|  a = 1;|}", binding},
		{"remark on an inherited name", "{|  inherit|    old # keep sorted|    b|    ;|}", "{|  inherit|    # keep sorted|    b|    ;|}", binding},
		{"remark within an inherit", "{|  inherit (a)|    old # keep sorted|    ;|}", "{|  # keep sorted|}", binding},
		{"remarks within a value", "{|  old = [|    1 # first|    # FIXME: ask|  ];|}", "{|    # FIXME: ask|}", binding},
		{"remark on the last of a let", "let|  inherit (a) old; # keep sorted|in|2", "# keep sorted|2", binding},
		{"remark beside let", "let old = 1; # keep sorted|in 2", "# keep sorted|2", binding},
		{"remarks on let and in", "let # one more|  old = 1;|in # two more|2", "# one more|# two more|2", binding},
		{"remark on an assertion", "assert old; # keep sorted|2", "# keep sorted|2", assertion},
		{"remark on an operand", "a|++ old # keep sorted|++ b", "a # keep sorted|++ b", moved},
		{"remark on the first operand", "old # keep sorted|++ b", "# keep sorted|b", moved},
		{"merged", "{|  # above|  old = 1; # first|  other = 1; # second|}", "{|  # above|  new = 2; # first|  # second|}", merge},
		{"within", "{|  old = /* why */ 1; # after|}", "{|  /* why */|  new = 2; # after|}", redefine},
		{"inherited name", "{|  inherit|    old # why|    b|    ;|}", "{|  inherit|    b|    ;|  # why|  new = 2;|}", redefine},
		{"let within a line", "x: let old = 1; in x", "x: let old = 1;|  new = [|    2|  ]; in x", after},
		{"let in a file's function", "x: [|  x|]", "x:|let|  new = [|    2|  ];|in|[|  x|]", around},
		{"let in a binding", "{|  f = x: [|    x|  ];|}", "{|  f = x: let|    new = [|      2|    ];|  in [|    x|  ];|}", around},
		{"parentheses", "(old 1).a", "new.a", simplify},
	}
	for _, test := range tests {
		for _, newline := range []string{"\n", "\r\n"} {
			lines := func(text string) string { return strings.ReplaceAll("with { };|"+text+"|", "|", newline) }
			tree, err := nixparse.Parse(lines(test.before))
			if err != nil {
				t.Fatalf("%s: %v", test.name, err)
			}
			var fix rewrite.Fix
			var batch rewrite.Batch
			file := rewrite.NewFile("a.nix", tree)
			test.change(fix.In(file), file)
			batch.Add(&fix)
			if outcome, err := batch.Apply(file, new(nixparse.Parser)); err != nil {
				t.Errorf("%s: %v", test.name, err)
			} else if got, want := outcome.File.Source, lines(test.after); got != want {
				t.Errorf("%s:\n got %q\nwant %q", test.name, got, want)
			}
		}
	}
}
