// Package sources finds the sources of the packages that fixes ask about, and has each scanned once.
package sources

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/cmd/tflint/internal/git"
	"tflint/cmd/tflint/internal/scan"
	"tflint/rules"
	"tflint/rules/catalog"
)

// Finder answers rules.Sources for one run. It is safe for concurrent use.
type Finder struct {
	// Given is the path of --source, or "". It stands for the sources of the one package that asks.
	Given string
	// Fetch, if not nil, has Nix fetch a source's Expression, and returns where the files are. It is called for one at a time.
	Fetch func(context.Context, rules.Source) ([]string, error)
	// Display spells a path for a message.
	Display func(path string) string

	fetching sync.Mutex

	mu    sync.Mutex
	scans map[string]func() (*catalog.Scan, error)
	// takers holds the packages that got Given, each as a message names it.
	takers map[string]bool
}

// Scan is ScanSource of rules.Sources.
func (f *Finder) Scan(ctx context.Context, source rules.Source) (*catalog.Scan, error) {
	return f.scanOf(ctx, source)()
}

func (f *Finder) scanOf(ctx context.Context, source rules.Source) func() (*catalog.Scan, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.scans == nil {
		f.scans, f.takers = map[string]func() (*catalog.Scan, error){}, map[string]bool{}
	}
	if f.Given != "" && !source.IsExtra {
		f.takers[strings.TrimPrefix(source.Package+" in "+f.Display(source.File), " in ")] = true
		source = rules.Source{Path: f.Given}
	}
	if source.Path != "" {
		source.File, source.Package = "", ""
	}
	key := fmt.Sprintf("%#v", source)
	if f.scans[key] == nil {
		f.scans[key] = sync.OnceValues(func() (*catalog.Scan, error) { return f.read(ctx, source) })
	}
	return f.scans[key]
}

// Takers names the packages that have got the Given sources, in order.
func (f *Finder) Takers() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Keys(f.takers))
}

func (f *Finder) read(ctx context.Context, source rules.Source) (*catalog.Scan, error) {
	switch {
	case source.Path != "":
		return f.readPath(ctx, source)
	case source.Expression == "":
		return nil, fmt.Errorf("%w; pass `--source PATH`", rules.ErrNoSource)
	case f.Fetch == nil:
		return nil, fmt.Errorf("%w; pass `--source PATH`, or `--pkgs` and `--fetch-sources`", rules.ErrNoSource)
	}
	f.fetching.Lock()
	paths, err := f.Fetch(ctx, source)
	f.fetching.Unlock()
	if err != nil {
		return nil, fmt.Errorf("cannot fetch the sources: %w", err)
	}
	all := &catalog.Scan{}
	for _, path := range paths {
		found, err := f.readPath(ctx, rules.Source{Path: path})
		if err != nil {
			return nil, err
		}
		all.Evidence, all.Unseen = append(all.Evidence, found.Evidence...), append(all.Unseen, found.Unseen...)
	}
	return all, nil
}

func (f *Finder) readPath(ctx context.Context, source rules.Source) (*catalog.Scan, error) {
	left := map[string]bool{}
	for _, path := range source.Except {
		left[path] = true
	}
	if source.SkipsIgnored {
		// Outside a repository git fails, and nothing is ignored.
		ignored, _ := git.Client{Dir: source.Path}.Run(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
		for name := range strings.SplitSeq(ignored, "\x00") {
			left[filepath.Join(source.Path, name)] = name != ""
		}
	}
	keep := func(file string, isDir bool) bool {
		path := filepath.Join(source.Path, file)
		isPart := func(part string) bool { return abspath.Holds(part, path) || isDir && abspath.Holds(path, part) }
		return !left[path] && (len(source.Only) == 0 || slices.ContainsFunc(source.Only, isPart))
	}
	found, err := scan.Path(ctx, source.Path, scan.Options{Keep: keep, IsExtra: source.IsExtra})
	if err != nil {
		return nil, fmt.Errorf("cannot read the sources: %w", err)
	}
	return found, nil
}
