package verify

import (
	"context"
	"slices"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/verify/deadpath"
)

// DeadPath is a path into a CUDA component that leads nowhere.
type DeadPath struct {
	deadpath.Path
	Status Status `json:"status"`
}

// pathKey tells dead paths apart, however many attributes share their derivation.
type pathKey struct {
	derivation, variable, path string
	status                     Status
}

func (p DeadPath) key() pathKey { return pathKey{p.Derivation, p.Variable, p.Path.Path, p.Status} }

// Status is what the changes do to a dead path.
type Status string

// The statuses.
const (
	Mended  Status = "mended"  // there before only
	Left    Status = "left"    // there on both sides
	Brought Status = "brought" // there after only
)

// examine reads in the derivations of each result what they do with CUDA.
func (v *verification) examine(ctx context.Context, results []Result) error {
	graph := deadpath.New(v.nix.Store())
	// A derivation that has a result of its own is reported there.
	evaluated := map[string]bool{}
	for _, r := range results {
		evaluated[r.DrvBefore], evaluated[r.DrvAfter] = true, true
	}
	find := func(own string, causes []string) ([]deadpath.Path, error) {
		if own == "" {
			return nil, nil
		}
		skip := func(drvPath string) bool { return drvPath == "" || evaluated[drvPath] }
		return graph.Find(slices.Concat([]string{own}, slices.DeleteFunc(causes, skip)), skip)
	}
	for i := range results {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		r := &results[i]
		// Whatever the fixes change is the project's, however deep it lies.
		var olds, news []string
		for _, cause := range r.Causes {
			olds, news = append(olds, cause.Before), append(news, cause.After)
		}
		before, err := find(r.DrvBefore, olds)
		if err != nil {
			return err
		}
		after, err := find(r.DrvAfter, news)
		if err != nil {
			return err
		}
		r.DeadPaths = v.pairPaths(r.Outcome, before, after)
		if r.NewCUDAPackage, err = newCUDAPackage(graph, *r); err != nil {
			return err
		}
	}
	return nil
}

// pairPaths tells what became of each dead path. One that the changes only point into another package is still the same fault.
func (v *verification) pairPaths(outcome Outcome, before, after []deadpath.Path) []DeadPath {
	var paths []DeadPath
	for i, p := range after {
		paths = append(paths, DeadPath{p, Brought})
		// With no derivation to compare with, a path is the changes' if they edit a use of its package.
		editsUse := func(c engine.Change) bool {
			removes, writes := editsOfWord(c, p.Package)
			return removes || writes
		}
		if outcome == Repaired && !slices.ContainsFunc(v.changes, editsUse) {
			paths[i].Status = Left
		}
	}
	for _, anyPackage := range []bool{false, true} {
		for i, p := range paths {
			at := slices.IndexFunc(before, func(old deadpath.Path) bool {
				return old.Variable == p.Variable && old.File == p.File && (anyPackage || old.Package == p.Package)
			})
			if at >= 0 && p.Status == Brought {
				paths[i].Status, before = Left, slices.Delete(before, at, at+1)
			}
		}
	}
	for _, p := range before {
		if outcome == Broken {
			paths = append(paths, DeadPath{p, Left})
		} else {
			paths = append(paths, DeadPath{p, Mended})
		}
	}
	return paths
}

// newCUDAPackage returns a CUDA package that a derivation of a result takes after the changes, if it took none before.
func newCUDAPackage(graph *deadpath.Graph, r Result) (string, error) {
	for _, cause := range r.Causes {
		if cause.After == "" {
			continue
		}
		had, err := graph.CUDAPackage(cause.Before)
		if err != nil {
			return "", err
		}
		if has, err := graph.CUDAPackage(cause.After); err != nil || had == "" && has != "" {
			return has, err
		}
	}
	return "", nil
}
