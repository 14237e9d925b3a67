package scan

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tflint/corpus/testenv"
	"tflint/rules/catalog"
)

var (
	sources = flag.String("sources", "", "a folder with the sources of each listed package, under its attribute")
	lists   = flag.String("lists", "", "a table of packages and their components (default ../shared/components/packages.tsv)")
)

// Nearly every package needs these, so finding them proves little.
var basics = []string{"cuda_nvcc", "cuda_cudart", "cccl", "cuda_crt"}

func needSources(tb testing.TB) {
	tb.Helper()
	if *sources == "" {
		tb.Skip("pass -sources DIR; docs/figures.md says what it holds")
	}
}

func without(names []string, unwanted ...[]string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(slices.Concat(unwanted...), name) })
}

func TestFindsWhatMaintainersList(t *testing.T) {
	needSources(t)
	if *lists == "" {
		*lists = testenv.Shared(t, "components/packages.tsv")
	}
	table, err := os.ReadFile(*lists)
	must(t, err)
	var listed, named, both, missedInComplete int
	for _, row := range strings.Split(strings.TrimRight(string(table), "\n"), "\n")[1:] {
		cells := strings.Split(row, "\t")
		attribute, unused := cells[0], strings.Fields(cells[5])
		scan := scanOf(t, filepath.Join(*sources, attribute))
		want, got := without(strings.Fields(cells[4]), basics, unused), without(componentsOf(scan), basics, unused)
		missed := without(want, got)
		t.Logf("%s: complete %t, missed %v, besides %v", attribute, scan.Complete(), missed, without(got, want))
		listed, named, both = listed+len(want), named+len(got), both+len(want)-len(missed)
		if scan.Complete() {
			missedInComplete += len(missed)
		}
	}
	t.Logf("%d listed, %d named, %d both; %d missed where the list is called complete", listed, named, both, missedInComplete)
	if both*100 < listed*90 || both*100 < named*75 || listed == 0 {
		t.Error("want 90% of the listed components found, and 75% of those named listed")
	}
}

func componentsOf(scan *catalog.Scan) (names []string) {
	for _, need := range catalog.BuiltIn(catalog.Newest).Needs(scan.Evidence, catalog.Version{Major: 12, Minor: 9, HasMinor: true}) {
		names = append(names, need.Name)
	}
	return names
}

func BenchmarkSources(b *testing.B) {
	needSources(b)
	for b.Loop() {
		scan, err := Path(b.Context(), *sources, Options{})
		must(b, err)
		componentsOf(scan)
	}
}
