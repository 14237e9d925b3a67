// Package scan reads a package's sources for evidence of the CUDA components that it needs.
// It runs nothing and writes nothing.
package scan

import (
	"context"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"tflint/rules/catalog"
)

// Options narrow what is read.
type Options struct {
	// Keep, if set, says whether a file or folder belongs to the sources. It gets a relative path with slashes.
	Keep func(file string, isDir bool) bool
}

var (
	includes = regexp.MustCompile(`^\s*#\s*include\s*[<"]([^>"]+)`)
	flags    = regexp.MustCompile(`-l\w[\w-]*|CUDA::\w+`)
)

// Path reads a folder.
func Path(ctx context.Context, root string, options Options) (*catalog.Scan, error) {
	scan := &catalog.Scan{}
	tree := os.DirFS(root)
	err := fs.WalkDir(tree, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || options.Keep != nil && !options.Keep(file, false) || path.Ext(file) == ".nix" {
			return err
		}
		add := func(kind catalog.EvidenceKind, name string, line int) {
			if catalog.IsEvidence(kind, name) {
				scan.Evidence = append(scan.Evidence, catalog.Evidence{Kind: kind, Name: name, File: file, Line: line})
			}
		}
		if path.Ext(file) == ".cu" {
			add(catalog.ByCUDASource, path.Base(file), 0)
		}
		text, err := fs.ReadFile(tree, file)
		for i, line := range strings.Split(string(text), "\n") {
			if match := includes.FindStringSubmatch(line); match != nil {
				add(catalog.ByInclude, match[1], i+1)
			}
			for _, name := range flags.FindAllString(line, -1) {
				if name[0] == '-' {
					add(catalog.ByLinkFlag, name, i+1)
				} else {
					add(catalog.ByBuildName, name, i+1)
				}
			}
		}
		if err != nil {
			return err
		}
		return ctx.Err()
	})
	return scan, err
}
