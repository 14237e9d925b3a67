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
	type score struct{ listed, named, both, missedInComplete int }
	// The lists are for the first version. The second is what a run with no flags answers for.
	versions := []catalog.Version{cuda12, catalog.BuiltIn(catalog.Newest).CUDA.Default}
	scores := make([]score, len(versions))
	for _, row := range strings.Split(strings.TrimRight(string(table), "\n"), "\n")[1:] {
		cells := strings.Split(row, "\t")
		attribute, unused := cells[0], strings.Fields(cells[5])
		scan := scanOf(t, filepath.Join(*sources, attribute))
		for i, cuda := range versions {
			want, got := without(strings.Fields(cells[4]), basics, unused), without(componentsOf(scan, cuda), basics, unused)
			missed, s := without(want, got), &scores[i]
			s.listed, s.named, s.both = s.listed+len(want), s.named+len(got), s.both+len(want)-len(missed)
			if scan.Complete() {
				s.missedInComplete += len(missed)
			}
			if cuda == cuda12 {
				t.Logf("%s: complete %t, missed %v, besides %v", attribute, scan.Complete(), missed, without(got, want))
			}
		}
	}
	for i, s := range scores {
		t.Logf("CUDA %v: %+v", versions[i], s)
		if s.both*100 < s.listed*90 || s.both*100 < s.named*75 || s.listed == 0 {
			t.Error("want 90% of the listed components found, and 75% of those named listed")
		}
	}
}

var cuda12 = catalog.Version{Major: 12, Minor: 9, HasMinor: true}

func componentsOf(scan *catalog.Scan, cuda catalog.Version) (names []string) {
	for _, need := range catalog.BuiltIn(catalog.Newest).Needs(scan.Evidence, cuda) {
		names = append(names, need.Name)
	}
	return names
}

func BenchmarkSources(b *testing.B) {
	needSources(b)
	for b.Loop() {
		scan, err := Path(b.Context(), *sources, Options{})
		must(b, err)
		componentsOf(scan, cuda12)
	}
}
