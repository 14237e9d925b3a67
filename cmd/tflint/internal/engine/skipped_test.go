package engine

import (
	"testing"
	"unsafe"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules"
)

func TestSkippedOutlivesTheBufferAndMakesNoReport(t *testing.T) {
	buffer := []byte("[\n  cudnn ]")
	source := unsafe.String(unsafe.SliceData(buffer), len(buffer))
	tree, err := nixparse.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	use := rules.Skipped{Span: nixparse.Span{Start: 4, End: 9}, Name: source[4:9], Evidence: source[4:9]}
	var result Result
	outcome{skipped: describeSkipped(rewrite.NewFile("/a.nix", tree), []rules.Skipped{use})}.addTo(&result)
	clear(buffer)
	want := Skipped{
		Path: "/a.nix", Start: nixparse.Position{Line: 2, Column: 3}, End: nixparse.Position{Line: 2, Column: 8},
		Name: "cudnn", Evidence: "cudnn",
	}
	if len(result.Reports) > 0 || len(result.Skipped) != 1 || result.Skipped[0] != want {
		t.Errorf("got %+v, want only %+v", result, want)
	}
}
