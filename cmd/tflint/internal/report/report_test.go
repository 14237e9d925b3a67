package report

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"tflint/cmd/tflint/internal/engine"
	"tflint/nixparse"
	"tflint/rules"
	"tflint/rules/catalog"
)

// runOf gives a run with a finding at each "MARK" in the source.
func runOf(path, source, message string) *Run {
	rule, _ := rules.Named("stdenv-lib")
	report, lines := engine.Report{Path: path, Source: source}, nixparse.NewLines(source)
	for from := 0; strings.Contains(source[from:], "MARK"); {
		from += strings.Index(source[from:], "MARK") + len("MARK")
		span := nixparse.Span{Start: int32(from - len("MARK")), End: int32(from)}
		report.Findings = append(report.Findings, engine.Finding{
			Rule: rule, Severity: rules.Error, Message: message, Help: message, Declined: message,
			Span: span, Start: lines.Position(span.Start), End: lines.Position(span.End),
		})
	}
	return &Run{
		Reports: []engine.Report{report}, Files: 1, Targets: []Target{{Release: 2505, Source: "from " + path}},
		Display:   func(path string) string { return path },
		FromRoot:  func(path string) string { return path },
		ReleaseOf: func(string) catalog.Release { return 2505 },
	}
}

func printed(screen Screen, do func(*Printer)) string {
	var out strings.Builder
	p := New(&out, screen)
	do(p)
	_ = p.Flush() // a Builder does not fail
	return out.String()
}

func TestFrame(t *testing.T) {
	long := strings.Repeat("x", 100)
	for source, want := range map[string]string{
		"a = MARK;\r\nb":      "    1 | a = MARK;\n      |     ^^^^\n",
		"\ta =\tMARK":         "    1 |     a =    MARK\n      |            ^^^^\n",
		"\"日本\" MARK":         "    1 | \"日本\" MARK\n      |        ^^^^\n",
		"e\u0301 \xe9 MARK":   "    1 | e\u0301 \\xe9 MARK\n      |        ^^^^\n",
		"\x1b\u202e MARK":     "    1 | \\x1b\\u202e MARK\n      |            ^^^^\n",
		"    a MARK " + long:  "    1 | a MARK " + long[:21] + "...\n      |   ^^^^\n",
		long + " MARK":        "    1 | ..." + long[:23] + " MARK\n      | " + strings.Repeat(" ", 27) + "^^^^\n",
		long + "MARK" + long:  "    1 | ..." + long[:11] + "MARK" + long[:10] + "...\n      | " + strings.Repeat(" ", 14) + "^^^^\n",
		"\n\n  MARK\n" + long: "    3 |   MARK\n      |   ^^^^\n",
	} {
		finding := &runOf("a.nix", source, "").Reports[0].Findings[0]
		if got := printed(Screen{Columns: 40}, func(p *Printer) { p.frame(source, finding) }); got != want {
			t.Errorf("%q gives\n%swant\n%s", source, got, want)
		}
	}
}

func TestClipFitsAndKeepsTheSpan(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", " ", "\t", "日", "é", "\xe9", "\x1b", "\n", "\r\n", "🙂", strings.Repeat("b", 30), strings.Repeat("語", 40)})
	for seed := range 1000 {
		text := func(n int) string { return strings.Join(rapid.SliceOfN(piece, 0, 40).Example(3*seed+n), "") }
		before, span, after := text(0), "M"+text(1), text(2)
		room := 25 + seed%60
		b, m, a := clip(before+span+after, len(before), len(before+span), room)
		if columns(b+m+a) > room || !strings.HasPrefix(m, "M") || !utf8.ValidString(b+m+a) {
			t.Fatalf("%q, %q, %q in %d columns gives %q, %q, %q", before, span, after, room, b, m, a)
		}
	}
}

func TestWrapKeepsCodeAndFlagsWhole(t *testing.T) {
	got := printed(Screen{Columns: 40}, func(p *Printer) {
		p.wrap(nil, "help: ", "      ", "to move this pin along, pass --cuda default, or write `inherit (cudaPackages) cudnn`. An odd ` is text.")
	})
	want := "help: to move this pin along, pass\n      --cuda default, or write\n      `inherit (cudaPackages) cudnn`. An\n      odd ` is text.\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

const hostile = "\x1b]0;t\a\x7f\u009b\x9b\u202e\u2066\u200f\u2028\b\x00"

func TestNoControlCharacterGetsThrough(t *testing.T) {
	run := runOf("a\r\n"+hostile+".nix", "# "+hostile+" MARK "+hostile, "say\r\n"+hostile)
	change := engine.Change{Path: hostile, Added: []string{hostile}, Notes: []string{hostile}}
	for name, do := range map[string]func(*Printer){
		"text":    func(p *Printer) { p.Text(run); p.CheckSummary(run) },
		"line":    func(p *Printer) { p.Lines(run) },
		"json":    func(p *Printer) { p.JSON(run, true) },
		"github":  func(p *Printer) { p.GitHub(run) },
		"sarif":   func(p *Printer) { p.SARIF(run, "1") },
		"diff":    func(p *Printer) { p.Diff("@@ -1 +1 @@\n-a\r" + hostile + "\r\n") },
		"source":  func(p *Printer) { p.Source("a\r" + hostile + "\r\n") },
		"summary": func(p *Printer) { p.FixSummary(run, Fixes{Units: []engine.Unit{{change, change}}, ApplyIn: hostile}) },
	} {
		out := printed(Screen{Terminal: true}, do)
		if out == "" || !utf8.ValidString(out) || strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && isControl(r) }) {
			t.Errorf("%s prints %q", name, out)
		}
	}
}

func TestPipedDiffIsExact(t *testing.T) {
	diff := "@@ -1 +1 @@\n-a" + hostile + "\r\n"
	if got := printed(Screen{}, func(p *Printer) { p.Diff(diff) }); got != diff {
		t.Errorf("got %q", got)
	}
}

func TestJSONKeepsText(t *testing.T) {
	const text = "a \"b\"\\\n\u009b\u202e é <&>.nix"
	var got struct{ Findings []jsonFinding }
	out := printed(Screen{}, func(p *Printer) { p.JSON(runOf(text, "MARK MARK", text), false) })
	if err := json.Unmarshal([]byte(out), &got); err != nil || len(got.Findings) != 2 || got.Findings[1].Path != text || got.Findings[1].Message != text {
		t.Errorf("%s gives %+v, %v", out, got, err)
	}
}

func TestGitHubEscapes(t *testing.T) {
	got := printed(Screen{}, func(p *Printer) { p.GitHub(runOf("a,b:c%\n.nix", "é🙂 MARK", "50%\n::error::x")) })
	const message = "50%25%0A::error::x"
	want := "::error file=a%2Cb%3Ac%25%0A.nix,line=1,col=5,endColumn=9,endLine=1,title=tflint-nix (stdenv-lib)::" + message + "%0Ahelp: " + message + "\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestCrowdsAreAbridgedAndRareChangesStay(t *testing.T) {
	var unit engine.Unit
	for range 3000 {
		unit = append(unit, engine.Change{Path: "many.nix", Added: []string{"lib"}})
	}
	unit = append(unit, engine.Change{Path: "rare.nix", Added: []string{"cudaPackages"}, Dropped: []string{"cudnn", "nccl"}})
	got := printed(Screen{}, func(p *Printer) { p.FixSummary(runOf("", "", ""), Fixes{Units: []engine.Unit{unit}}) })
	want := "  In 3000 files: added lib\n" + strings.Repeat("    - many.nix\n", 5) + "    and 2995 more\n  rare.nix: added cudaPackages; dropped cudnn, nccl\n"
	if !strings.Contains(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestSummaryOwnsUpOnlyToWhatNixWasNotAsked(t *testing.T) {
	for _, c := range []struct {
		target                 Target
		verified               bool
		provisional, unchecked bool
	}{
		{Target{Release: catalog.Newest}, false, true, true},
		{Target{Release: catalog.Newest}, true, true, false},
		{Target{Release: catalog.Newest, FromNix: true}, false, false, false},
		{Target{Release: 2505}, false, false, true},
	} {
		run := runOf("", "", "")
		run.Targets[0] = c.target
		got := printed(Screen{}, func(p *Printer) { p.FixSummary(run, Fixes{Verified: c.verified}) })
		if strings.Contains(got, "provisional") != c.provisional || strings.Contains(got, "Not checked") != c.unchecked {
			t.Errorf("%+v: got\n%s", c, got)
		}
	}
}

// BenchmarkOneLine prints 50,000 findings that share a line.
func BenchmarkOneLine(b *testing.B) {
	run := runOf("a.nix", strings.Repeat("é MARK ", 50_000), "this is what is wrong, and this is what to do")
	for name, do := range map[string]func(*Printer, *Run){
		"text": (*Printer).Text, "line": (*Printer).Lines, "github": (*Printer).GitHub,
		"json":  func(p *Printer, run *Run) { p.JSON(run, false) },
		"sarif": func(p *Printer, run *Run) { p.SARIF(run, "1") },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				do(New(io.Discard, Screen{}), run)
			}
		})
	}
}
