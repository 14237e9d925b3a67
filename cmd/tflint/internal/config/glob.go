package config

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"tflint/cmd/tflint/internal/abspath"

	"github.com/bmatcuk/doublestar/v4"
)

// glob matches paths as a line of .gitignore does: without an inner slash at any depth, and a
// folder with all that it holds.
type glob struct {
	// up counts the pattern's leading "../".
	up          int
	pattern     string
	anywhere    bool
	foldersOnly bool
}

func parseGlob(text string) (glob, error) {
	if strings.HasPrefix(text, "!") {
		return glob{}, fmt.Errorf("glob %q: negation is not supported; write \\! for a name that begins so", text)
	}
	if text == "" || !doublestar.ValidatePattern(text) {
		return glob{}, fmt.Errorf("%q is not a valid glob", text)
	}
	g := glob{
		pattern:     strings.TrimPrefix(path.Clean(text), "/"),
		anywhere:    !strings.Contains(strings.TrimSuffix(text, "/"), "/"),
		foldersOnly: strings.HasSuffix(text, "/"),
	}
	for strings.HasPrefix(g.pattern, "../") {
		g.up, g.pattern = g.up+1, g.pattern[len("../"):]
	}
	if g.pattern == "." || g.pattern == "" {
		g.pattern = "*"
	}
	return g, nil
}

// matches tries the glob on abs as seen from the first of the bases that holds it.
func (g glob) matches(bases []string, abs string, isDir bool) bool {
	for _, base := range bases {
		for range g.up {
			base = filepath.Dir(base)
		}
		if abs != base && abspath.Holds(base, abs) {
			return g.matchesRelative(abspath.Below(base, abs), isDir)
		}
	}
	return g.anywhere && g.matchesRelative(filepath.Base(abs), isDir)
}

func (g glob) matchesRelative(rel string, isDir bool) bool {
	for {
		parent := strings.LastIndexByte(rel, '/')
		name := rel
		if g.anywhere {
			name = rel[parent+1:]
		}
		// The plain comparison serves names that hold brackets or braces.
		if (isDir || !g.foldersOnly) && (name == g.pattern || doublestar.MatchUnvalidated(g.pattern, name)) {
			return true
		}
		if parent < 0 {
			return false
		}
		rel, isDir = rel[:parent], true
	}
}
