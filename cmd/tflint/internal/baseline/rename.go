package baseline

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/engine"
)

// renames gives the old path of each added file that shares at least half its lines with one
// that is gone. Git could tell only for files that it tracks, and a plain mv leaves one untracked.
func renames(gone map[string]string, added []engine.Report) map[string]string {
	if len(added) == 0 {
		return nil
	}
	// A line that many files have, such as "}", says nothing, and would make the search quadratic.
	const common = 50
	oldLines := map[string]map[string]bool{}
	holders := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(gone)) {
		oldLines[path] = linesOf(gone[path])
		for line := range oldLines[path] {
			holders[line] = append(holders[line], path)
		}
	}
	var pairs []rename
	for _, report := range added {
		lines := linesOf(report.Source)
		for _, path := range candidates(lines, holders, common) {
			if score := similarity(lines, oldLines[path]); score >= 0.5 {
				pairs = append(pairs, rename{path, report.Path, score})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b rename) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.nameKept(), a.nameKept()))
	})
	// A file is renamed once: the findings of a second copy are new.
	pathOf, taken := map[string]string{}, map[string]bool{}
	for _, pair := range pairs {
		if pathOf[pair.to] == "" && !taken[pair.from] {
			pathOf[pair.to], taken[pair.from] = pair.from, true
		}
	}
	return pathOf
}

type rename struct {
	from, to string
	score    float64
}

func (r rename) nameKept() int {
	if filepath.Base(r.from) == filepath.Base(r.to) {
		return 1
	}
	return 0
}

// candidates returns the files that share a rare line, or else those that have the rarest.
func candidates(lines map[string]bool, holders map[string][]string, common int) []string {
	var rare, rarest []string
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		paths := holders[line]
		if len(paths) <= common {
			rare = append(rare, paths...)
		} else if rarest == nil || len(paths) < len(rarest) {
			rarest = paths
		}
	}
	if len(rare) == 0 {
		return rarest
	}
	slices.Sort(rare)
	return slices.Compact(rare)
}

func linesOf(text string) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines[line] = true
		}
	}
	return lines
}

// similarity is the share of the two texts' bytes that lie in lines of both.
func similarity(a, b map[string]bool) float64 {
	var shared, total int
	for line := range a {
		total += len(line)
		if b[line] {
			shared += len(line)
		}
	}
	for line := range b {
		total += len(line)
	}
	return 2 * float64(shared) / float64(max(total, 1))
}
