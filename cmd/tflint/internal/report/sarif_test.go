package report

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	_ "github.com/owenrumney/go-sarif/v3/pkg/report/utils" // Keeps the module that holds the schema in go.mod.
	"github.com/santhosh-tekuri/jsonschema/v5"

	"tflint/cmd/tflint/internal/engine"
	"tflint/corpus/testenv"
	"tflint/nixparse"
	"tflint/rules"
)

// officialSchema returns OASIS' schema, which go-sarif holds in an unexported constant. That
// library's own Validate would check its re-encoding of a log, and not our bytes. It also needs
// net/http, which adds a fifth to what a fresh machine must compile and lint.
func officialSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	dir, err := exec.Command(testenv.Program(t, "go"), "list", "-m", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3").Output()
	if err != nil {
		t.Fatal(err)
	}
	code, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "pkg/report/v210/sarif/schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(code), "`")
	text = text[:strings.LastIndexByte(text, '`')]
	if !strings.Contains(text, `"id": "`+sarifSchema+`"`) {
		t.Fatal("go-sarif holds another schema than our logs name")
	}
	schema, err := jsonschema.CompileString(sarifSchema, text)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSARIF(t *testing.T) {
	const before = "{ stdenv }:\r\n{ \"é🙂\" = stdenv.lib.id 1; }\r\n"
	job := jobOn(before, engine.Settings{Target: rules.Target{Release: 2505}, Rules: rules.All()})
	job.QuickFixes = func(string, nixparse.Span) bool { return true }
	run := runOf("", "", "")
	run.Reports, run.FromRoot = check(t, job), func(string) string { return "c:d/é #1.nix" }
	log := printed(Screen{}, func(p *Printer) { p.SARIF(run, "1.0") })
	empty := printed(Screen{}, func(p *Printer) { p.SARIF(runOf("", "", ""), "1.0") })

	schema := officialSchema(t)
	for text, want := range map[string]bool{log: true, empty: true, strings.ReplaceAll(log, `"startLine"`, `"line"`): false} {
		var document any // The validator takes any JSON value.
		if err := json.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(document); (err == nil) != want {
			t.Fatalf("want valid to be %v: %v\n%s", want, err, text)
		}
	}

	var got struct {
		Runs []struct{ Results []sarifResult }
	}
	if err := json.Unmarshal([]byte(log), &got); err != nil {
		t.Fatal(err)
	}
	result := got.Runs[0].Results[0]
	place := result.Locations[0].PhysicalLocation
	if place.ArtifactLocation.URI != "./c:d/%C3%A9%20%231.nix" || place.Region != (region{2, 11, 2, 21}) {
		t.Errorf("the place is %+v", place)
	}
	if after := replaced(before, result.Fixes[0].ArtifactChanges[0].Replacements); after != fixedBy(t, job) {
		t.Errorf("the fix gives %q", after)
	}
}

func fixedBy(t *testing.T, job *engine.Job) string {
	t.Helper()
	plan, err := engine.Fix(t.Context(), job)
	if err != nil || len(plan.Units) != 1 {
		t.Fatal(err, plan)
	}
	return plan.Units[0][0].After
}

// replaced applies a fix as a SARIF viewer would.
func replaced(text string, replacements []sarifReplacement) string {
	lines := strings.SplitAfter(text, "\n")
	offset := func(line, column int) int {
		return len(utf16.Encode([]rune(strings.Join(lines[:line-1], "")))) + column - 1
	}
	units := utf16.Encode([]rune(text))
	for _, r := range slices.Backward(replacements) {
		at := r.DeletedRegion
		units = slices.Replace(units, offset(at.StartLine, at.StartColumn), offset(at.EndLine, at.EndColumn), utf16.Encode([]rune(r.InsertedContent.Text))...)
	}
	return string(utf16.Decode(units))
}
