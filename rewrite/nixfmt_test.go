package rewrite_test

import (
	"strings"
	"testing"

	"tflint/nixparse"
	"tflint/rewrite"
)

func TestListsAreLaidOutAsNixfmtDoes(t *testing.T) {
	long := strings.Repeat("long", 22)
	// A | stands for the end of a line. The first list of each binding gets `++ f [ new ]`.
	for name, test := range map[string]struct{ before, after string }{
		"fits":              {"a = [ x ];", "a = [ x ] ++ f [ new ];"},
		"list first":        {"a = [|    x|    y # why|  ];", "a = [|    x|    y # why|  ]|  ++ f [ new ];"},
		"too long":          {"a = [ " + long + " ];", "a = [|    " + long + "|  ]|  ++ f [ new ];"},
		"with":              {"a = with p; [|    # why|    x||    y|  ];", "a =|    with p;|    [|      # why|      x||      y|    ]|    ++ f [ new ];"},
		"among operands":    {"a = [|    x|  ]|  # why|  ++ y;", "a = [|    x|  ]|  ++ f [ new ]|  # why|  ++ y;"},
		"name first":        {"a = x ++ [|    y|  ];", "a =|    x|    ++ [|      y|    ]|    ++ f [ new ];"},
		"argument":          {"a = g [|    x|  ];", "a = g (|    [|      x|    ]|    ++ f [ new ]|  );"},
		"long element":      {"a = with p; [|    (g {|      x = 1;|    })|  ];", "a =|    with p;|    [|      (g {|        x = 1;|      })|    ]|    ++ f [ new ];"},
		"a string stays":    {"a = with p; [|    \"x|    y\"|  ];", "a = with p; [|    \"x|    y\"|  ] ++ f [ new ];"},
		"no blanks":         {"a = [|    x|  ];|  b = [x];", "a = [|    x|  ] ++ f [ new ];|  b = [x];"},
		"another formatter": {"a = [|    x|  ];|  b = [ x y ];", "a = [|    x|  ] ++ f [ new ];|  b = [ x y ];"},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			whole := func(binding string) string {
				return strings.ReplaceAll("with { };|{|  "+binding+"|}|", "|", newline)
			}
			tree, err := new(nixparse.Parser).Parse(whole(test.before))
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			file := rewrite.NewFile("default.nix", tree)
			var fix rewrite.Fix
			fix.In(file).Wrap(marked[*nixparse.List](file, "["), "", " ++ f [ new ]", rewrite.Operation)
			var batch rewrite.Batch
			batch.Add(&fix)
			outcome, err := batch.Apply(file, new(nixparse.Parser))
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if got, want := outcome.File.Source, whole(test.after); got != want {
				t.Errorf("%s:\n got %q\nwant %q", name, got, want)
			}
		}
	}
}
