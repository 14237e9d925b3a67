// Package target finds out which nixpkgs release the files in a folder are meant for.
package target

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"tflint/cmd/tflint/internal/walk"
	"tflint/rules/catalog"
)

// Found is a release and how it was found.
type Found struct {
	Release catalog.Release
	// Assumed is set when nothing names the release.
	Assumed bool
	// Source is a phrase for the summary, such as "from flake.lock" or "assumed".
	Source string
	// Checkout is the root of the nixpkgs whose own version this is, or "".
	Checkout string
}

// Finder finds targets, and remembers them by folder. It is safe for concurrent use.
type Finder struct {
	// Walker should be the one that found the files: what it has listed is not read again.
	// It may be nil.
	Walker *walk.Walker

	mu      sync.Mutex
	answers map[string]answer
}

type answer struct {
	found Found
	err   error
}

// Find gives the target of dir, an absolute path: the version of the nixpkgs around it, else the
// nearest pin of nixpkgs up to the git root, else the newest release.
func (f *Finder) Find(dir string) (Found, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.answers == nil {
		f.answers = map[string]answer{}
	}
	if f.Walker == nil {
		f.Walker = walk.New()
	}
	return f.find(dir)
}

func (f *Finder) find(dir string) (Found, error) {
	a, known := f.answers[dir]
	if !known {
		a.found, a.err = f.look(dir)
		f.answers[dir] = a
	}
	return a.found, a.err
}

// pinFiles are in order of precedence.
var pinFiles = [...]struct {
	mark walk.Marks
	name string
	read func(text []byte) ([]pin, error)
}{
	{walk.FlakeLock, "flake.lock", flakePins},
	{walk.DevenvLock, "devenv.lock", flakePins},
	{walk.Npins, "npins/sources.json", npinsPins},
	{walk.NixFolder, "nix/sources.json", nivPins},
}

func (f *Finder) look(dir string) (Found, error) {
	marks, parent := f.Walker.Marks(dir), filepath.Dir(dir)
	if marks == 0 && parent != dir {
		return f.find(parent)
	}
	if root := f.Walker.Nixpkgs(dir); root == dir {
		return nixpkgsVersion(root)
	} else if root != "" {
		return f.find(root)
	}
	// A part of a checkout lacks the other signs, but no other project numbers itself as nixpkgs does.
	if found, err := nixpkgsVersion(dir); err == nil && slices.Contains(catalog.Releases(), found.Release) {
		if pkgs, err := os.Stat(filepath.Join(dir, "pkgs")); err == nil && pkgs.IsDir() {
			return found, nil
		}
	}
	assumed := Found{Release: catalog.Newest, Assumed: true, Source: "assumed"}
	pinned := false
	for _, file := range pinFiles {
		if marks&file.mark == 0 {
			continue
		}
		pins, err := readPins(filepath.Join(dir, file.name), file.read)
		if err != nil {
			return Found{}, err
		}
		pins = nixpkgsAmong(pins)
		if release, ok := oldest(pins); ok {
			return Found{Release: release, Source: "from " + file.name}, nil
		}
		if len(pins) > 0 {
			assumed.Source, pinned = "assumed, as "+file.name+" does not tell the release", true
		}
	}
	if !pinned {
		// A flake that is not locked, such as a template, still does not build with the nixpkgs of the one around it.
		pins := nixpkgsAmong(declaredPins(dir))
		if release, ok := oldest(pins); ok {
			return Found{Release: release, Source: "from flake.nix"}, nil
		}
		pinned = len(pins) > 0
	}
	if pinned || marks&walk.Git != 0 || parent == dir {
		return assumed, nil
	}
	return f.find(parent)
}

func readPins(path string, read func([]byte) ([]pin, error)) ([]pin, error) {
	text, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	var pins []pin
	if err == nil {
		pins, err = read([]byte(text))
	}
	if err != nil {
		return nil, unusable(path, err)
	}
	return pins, nil
}

func nixpkgsVersion(root string) (Found, error) {
	const inLib = "lib/.version"
	name := ".version"
	text, err := readText(filepath.Join(root, name))
	// The file is a link since 24.05. A copy without links lacks it, or holds the link's text.
	if strings.TrimSpace(text) == inLib || err != nil && walk.Exists(filepath.Join(root, inLib)) {
		name = inLib
		text, err = readText(filepath.Join(root, name))
	}
	var release catalog.Release
	if err == nil {
		release, err = catalog.ParseRelease(strings.TrimSpace(text))
	}
	if err != nil {
		return Found{}, unusable(filepath.Join(root, name), err)
	}
	return Found{Release: release, Source: "from " + name, Checkout: root}, nil
}

func readText(path string) (string, error) {
	text, err := walk.ReadSmall(path)
	return strings.TrimPrefix(string(text), "\ufeff"), err
}

func unusable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot tell the nixpkgs release from %s: %w; mend the file or pass --nixpkgs", path, err)
}
