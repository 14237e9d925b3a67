package baseline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"tflint/cmd/tflint/internal/engine"
	"tflint/nixparse"
)

// reportOn gives a report with a finding at each "OLD" in the source.
func reportOn(source string) engine.Report {
	report, lines := engine.Report{Source: source}, nixparse.NewLines(source)
	for i := range len(source) {
		if strings.HasPrefix(source[i:], "OLD") {
			span := nixparse.Span{Start: int32(i), End: int32(i + len("OLD"))}
			report.Findings = append(report.Findings, engine.Finding{Span: span, Start: lines.Position(span.Start)})
		}
	}
	return report
}

func TestUnmatched(t *testing.T) {
	const old = "{\n  a = OLD.id 1;\n  x = 1;\n  y = 2;\n  b = OLD.id 2;\n}\n"
	for name, c := range map[string]struct {
		now      string
		newLines []int
	}{
		"unchanged":         {old, nil},
		"shifted":           {"# note\n\n" + old, nil},
		"swapped":           {"{\n  b = OLD.id 2;\n  x = 1;\n  a = OLD.id 1;\n}\n", nil},
		"reindented, CRLF":  {strings.NewReplacer("  ", "\t", "\n", "\r\n").Replace(old), nil},
		"on one line":       {strings.ReplaceAll(old, "\n", " "), nil},
		"edited in place":   {strings.Replace(old, "id 1", "id 3", 1), nil},
		"added":             {"{\n  c = OLD.id 3;\n" + old[2:], []int{2}},
		"copied above":      {"{\n  b = OLD.id 2;\n" + old[2:], []int{2}},
		"second on a line":  {strings.Replace(old, "id 1", "id OLD", 1), []int{2}},
		"one gone, one new": {"{\n  x = 1;\n  c = OLD.id 3;\n  y = 2;\n  b = OLD.id 2;\n}\n", []int{3}},
	} {
		var got []int
		for _, finding := range unmatched(reportOn(old), reportOn(c.now)) {
			got = append(got, finding.Start.Line)
		}
		if !slices.Equal(got, c.newLines) {
			t.Errorf("%s: new on lines %v, want %v", name, got, c.newLines)
		}
	}
}

func TestRenames(t *testing.T) {
	const frame = "{ stdenv }:\n{\n%s}\n"
	text := func(name string) string {
		return fmt.Sprintf(frame, "  pname = \""+name+"\";\n  src = ./src/of/"+name+";\n")
	}
	gone := map[string]string{"a.nix": text("a"), "b.nix": text("b")}
	got := renames(gone, []engine.Report{
		{Path: "copy.nix", Source: text("a")},
		{Path: "new/a.nix", Source: text("a")},
		{Path: "edited.nix", Source: "# moved\n" + text("b")},
		{Path: "other.nix", Source: text("other")},
	})
	if want := map[string]string{"new/a.nix": "a.nix", "edited.nix": "b.nix"}; !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
