package target

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tflint/rules/catalog"
)

// Locks answers for single inputs of flakes, and reads each lock file once. It is safe for concurrent use.
type Locks struct {
	mu   sync.Mutex
	pins map[string][]pin
}

// InputRelease returns the nixpkgs release to which the flake.nix at a path has an input locked,
// or without a lock file the one that it asks for. There is none if the input is not nixpkgs, or if the lock file is damaged.
func (l *Locks) InputRelease(flake, input string) (catalog.Release, bool) {
	for _, p := range l.pinsBeside(flake) {
		if p.name == input {
			return oldest(nixpkgsAmong([]pin{p}))
		}
	}
	return 0, false
}

func (l *Locks) pinsBeside(flake string) []pin {
	l.mu.Lock()
	defer l.mu.Unlock()
	pins, known := l.pins[flake]
	if !known {
		// Finder reports a damaged lock file, where the target depends on it.
		var err error
		if pins, err = readPins(filepath.Join(filepath.Dir(flake), "flake.lock"), flakePins); err == nil && pins == nil {
			pins = declaredPins(filepath.Dir(flake))
		}
		if l.pins == nil {
			l.pins = map[string][]pin{}
		}
		l.pins[flake] = pins
	}
	return pins
}

// LockedInput returns the attributes to which the flake in a folder has an input locked, as JSON.
func LockedInput(dir, input string) (json.RawMessage, error) {
	path := filepath.Join(dir, "flake.lock")
	text, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the flake in %s has no flake.lock to look for an input in; run `nix flake lock`", dir)
	}
	var lock flakeLock
	var whole struct {
		Nodes map[string]struct{ Locked json.RawMessage }
	}
	if err == nil {
		err = cmp.Or(decode([]byte(text), &lock), decode([]byte(text), &whole))
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, err)
	}
	inputs, steps := lock.Nodes[lock.Root].Inputs, maxFollows
	if locked := whole.Nodes[lock.resolve(inputs[input], &steps)].Locked; locked != nil {
		return locked, nil
	}
	return nil, fmt.Errorf("%s locks no such input; it has %s", path, cmp.Or(strings.Join(slices.Sorted(maps.Keys(inputs)), ", "), "none"))
}
