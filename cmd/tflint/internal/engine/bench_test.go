package engine

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var smaller = flag.Int("smaller", 5_000, "the smaller of the two sizes in BenchmarkScaling")

// BenchmarkScaling runs each shape at two sizes. The second should take about ten times as long.
func BenchmarkScaling(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		size := *smaller
		// The parser takes 10,000 levels.
		if strings.HasPrefix(name, "nested") {
			size = min(size, 400)
		}
		for _, command := range []string{"check", "fix"} {
			for _, n := range []int{size, 10 * size} {
				b.Run(fmt.Sprintf("%s/%s/%d", name, command, n), func(b *testing.B) {
					job := shapes[name].tree(n).job()
					for b.Loop() {
						if command == "check" {
							mustCheck(b, job)
						} else {
							mustFix(b, job)
						}
					}
				})
			}
		}
	}
}

// BenchmarkCheck reads and checks a tree of packages on disk, one in a hundred of them with CUDA.
func BenchmarkCheck(b *testing.B) {
	files := shapes["files-filled"].tree(2000)
	maps.Copy(files, shape{"cuda<i>.nix": cudaPackage}.tree(20))
	job := files.onDisk(b)
	b.ReportAllocs()
	for b.Loop() {
		if result := mustCheck(b, job); len(result.Reports) != 2020 {
			b.Fatalf("%d files have findings", len(result.Reports))
		}
	}
}

// onDisk writes the tree to a scratch folder, and returns the job for that.
func (files tree) onDisk(tb testing.TB) *Job {
	tb.Helper()
	dir := tb.TempDir() + "/"
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		paths = append(paths, dir+name)
		if err := os.MkdirAll(filepath.Dir(dir+name), 0o700); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(dir+name, []byte(files[name]), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return jobFor(dir, paths)
}
