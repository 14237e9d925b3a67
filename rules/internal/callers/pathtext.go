package callers

import (
	"path"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

func resolve(file *origin.File, written string) string {
	if path.IsAbs(written) {
		return path.Clean(written)
	}
	return path.Join(path.Dir(file.Path), written)
}

// pathText is the text of a path: what comes before its first computed part, and after its last.
type pathText struct {
	prefix, suffix string
	computed       bool
	// slashes counts those between the first computed part and the last.
	slashes int
	// floating is set if an unknown folder comes before the prefix.
	floating bool
}

func (t *pathText) addComputed() {
	t.slashes += strings.Count(t.suffix, "/")
	t.computed, t.suffix = true, ""
}

func (t *pathText) addText(text string) {
	const longestPath = 4096
	if len(t.prefix)+len(t.suffix) > longestPath {
		return
	}
	if t.computed {
		t.suffix += text
	} else {
		t.prefix += text
	}
}

func (t *pathText) addParts(file *origin.File, parts []nixparse.Part) {
	for _, part := range parts {
		switch part := part.(type) {
		case *nixparse.Text:
			t.addText(part.Raw)
		case *nixparse.Interpolation:
			t.addExpr(file, part.Expr)
		}
	}
}

func (t *pathText) addExpr(file *origin.File, e nixparse.Expr) {
	if value := file.Of(e); value.IsText {
		t.addText(value.Text)
		return
	}
	switch e := nixparse.Unparen(e).(type) {
	case *nixparse.String:
		t.addParts(file, e.Parts)
	case *nixparse.Path:
		t.addParts(file, e.Parts)
	default:
		t.addComputed()
	}
}

// followedBy returns the path with another's text appended.
func (t pathText) followedBy(tail pathText) pathText {
	t.addText(tail.prefix)
	if tail.computed {
		t.addComputed()
		t.slashes += tail.slashes
		t.addText(tail.suffix)
	}
	return t
}

// cleaned returns the path without ./, ../ and doubled slashes in its prefix, which is not relative.
func (t pathText) cleaned() pathText {
	if t.prefix == "" {
		return t
	}
	isFolder := t.computed && strings.HasSuffix(t.prefix, "/")
	if t.prefix = path.Clean(t.prefix); isFolder && t.prefix != "/" {
		t.prefix += "/"
	}
	return t
}

// from returns the path as it stands for a file in a folder.
func (t pathText) from(dir string) pathText {
	if !path.IsAbs(t.prefix) {
		t.prefix = dir + "/" + t.prefix
	}
	return t.cleaned()
}

// mayBe reports whether the path can be a name, if its computed parts can be any text, slashes included.
func (t pathText) mayBe(name string) bool {
	if !t.computed {
		return name == t.prefix || t.floating && strings.HasSuffix(name, t.prefix)
	}
	starts := strings.HasPrefix(name, t.prefix) || t.floating && strings.Contains(name, t.prefix)
	return starts && strings.HasSuffix(name, t.suffix)
}

// isVague reports whether a floating path would fit nearly any file.
func (t pathText) isVague() bool {
	if !t.computed {
		return t.prefix == "/default.nix"
	}
	return len(t.prefix) <= 1 && (t.suffix == "" || t.suffix == ".nix" || t.suffix == "/default.nix")
}
